"use strict";
// Keeps what is typed: on the server, and in this browser for as long as the server does not have it.
// `box` is what the macro `draft_status` made. `read` gives the texts, and `write` shows others in their place.
window.keepDraft ??= (box, settings, { read, write }) => {
  const PAUSE = 1000, LONGEST_WAIT = 5000, RETRY = 3000, TIMEOUT = 20000;
  const { topic, tag } = settings;
  const part = (name) => box.querySelector(`[data-part=${name}]`);
  const random = (length) => crypto.getRandomValues(new Uint8Array(length));
  const toHex = (bytes) => [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const fromHex = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

  // A version is named "writer.count". `ancestors` has the last count that these texts contain of each writer, so a
  // save whose answer was lost is not taken for someone else's.
  const writer = toHex(random(8));
  let ancestors = {}, count = 0, base = settings.version, stored = read();
  let timer, since, saving, rival, renew = false, isKept = true, copying = Promise.resolve();
  const rivals = [];
  const isSaved = () => same(read(), stored);

  // Whoever uses this browser next lacks the key. Plain HTTP has no encryption, so there the copy ends with the tab.
  const prefix = `draft ${tag} ${topic} `;
  const storage = () => (crypto.subtle ? localStorage : sessionStorage);
  const key = crypto.subtle?.importKey("raw", fromHex(settings.key), "AES-GCM", false, ["encrypt", "decrypt"]);
  async function sealed(value) {
    if (!key) return JSON.stringify(value);
    const iv = random(12), plain = new TextEncoder().encode(JSON.stringify(value));
    const bytes = new Uint8Array(await crypto.subtle.encrypt({ name: "AES-GCM", iv }, await key, plain));
    return toHex(iv) + btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  }
  async function unsealed(text) {
    if (!key) return JSON.parse(text);
    const bytes = Uint8Array.from(atob(text.slice(24)), (character) => character.charCodeAt(0));
    const plain = await crypto.subtle.decrypt({ name: "AES-GCM", iv: fromHex(text.slice(0, 24)) }, await key, bytes);
    return JSON.parse(new TextDecoder().decode(plain));
  }

  function keepCopy() {
    isKept = false;
    const mine = (copying = copying.then(async () => {
      if (mine !== copying) return;
      const copy = { texts: read(), base, ancestors: { ...ancestors, [writer]: count + 1 }, time: Date.now() };
      try {
        if (isSaved()) storage().removeItem(prefix + writer);
        else storage().setItem(prefix + writer, await sealed(copy));
        isKept = mine === copying;
      } catch {
        // The storage is full or forbidden, and the status says so.
      }
    }));
    return mine;
  }

  function show(state, reason = "") {
    box.dataset.state = state;
    const where = state === "failed" ? box.dataset[isKept ? "kept" : "unkept"] : box.dataset[state];
    part("status").textContent = `${where} ${reason}`.trim();
  }

  function changed() {
    keepCopy();
    if (rival) return;
    if (box.dataset.state !== "failed") show(isSaved() && !saving ? "saved" : "saving");
    since ??= Date.now();
    later(Math.min(PAUSE, since + LONGEST_WAIT - Date.now()));
  }

  function later(milliseconds) {
    clearTimeout(timer);
    timer = setTimeout(save, milliseconds);
  }

  // Tells whether the server has all that was typed when it was called.
  async function save() {
    while (saving) await saving;
    clearTimeout(timer);
    since = undefined;
    if (rival) return false;
    if (isSaved()) return box.dataset.state && show("saved"), true;
    saving = send().finally(() => (saving = null));
    return saving;
  }

  async function send() {
    const texts = read(), version = `${writer}.${++count}`;
    const body = JSON.stringify({ topic, version, base, texts, renew });
    ancestors[writer] = count;
    stored = null; // the server may take it, even if no answer comes
    const headers = { "X-Visitor": tag, "Content-Type": "application/json" };
    const options = { method: "POST", headers, body, keepalive: body.length < 20000, signal: AbortSignal.timeout(TIMEOUT) };
    const response = await fetch(box.dataset.url, options).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (response?.ok && answer) {
      [base, stored, renew] = [version, texts, false];
      if (answer.csrf_token) for (const field of document.getElementsByName("csrf_token")) field.value = answer.csrf_token;
      keepCopy();
      show(isSaved() ? "saved" : "saving");
      return true;
    }
    if (response?.status === 409) {
      const [theirs, number] = answer.version.split(".");
      if (Number(number) <= ancestors[theirs]) return (base = answer.version), send();
      return offer(answer), false;
    }
    if (response?.status === 403) leaveVisit();
    renew ||= response?.status === 401;
    await keepCopy();
    show("failed", response?.status === 401 ? box.dataset.signedOut : answer?.message ?? box.dataset.offline);
    later(RETRY);
    return false;
  }

  // `other` is the server's draft, or a copy that another tab left here.
  function offer(other) {
    rival = other;
    part("conflict").hidden = !other;
    if (!other) return;
    const differing = Object.entries(other.texts).filter(([name, text]) => text !== read()[name] && text[0] !== "\0");
    part("other").textContent = differing.map(([name, text]) => `${name}:\n${text}`).join("\n\n");
    show("conflict");
  }

  function choose(takesOther) {
    const { version, texts, name } = rival;
    if (version) [base, stored] = [version, texts];
    if (takesOther) write(texts);
    offer(rivals.shift());
    changed();
    if (name) copying.then(() => storage().removeItem(name));
  }

  async function recover() {
    const copies = [];
    for (const name of Object.keys(storage()).filter((name) => name.slice(0, -writer.length) === prefix)) {
      await unsealed(storage().getItem(name)).then((copy) => copies.push({ ...copy, name }), () => {});
    }
    copies.sort((one, other) => other.time - one.time);
    for (const copy of copies) {
      if (!same(copy.texts, read()) && !isSaved()) {
        rivals.push(copy);
        continue;
      }
      if (!same(copy.texts, read())) {
        ({ base, ancestors } = copy);
        write(copy.texts, { isRecovered: true });
        await keepCopy();
      }
      storage().removeItem(copy.name);
    }
    if (rivals.length) offer(rivals.shift());
    else if (!isSaved()) await save();
  }

  part("mine").addEventListener("click", () => choose(false));
  part("theirs").addEventListener("click", () => choose(true));
  addEventListener("online", save);
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", save);
  addEventListener("beforeunload", (event) => isSaved() || isKept || event.preventDefault());
  // Signing out or changing the language waits for the save, since the student may never use this computer again.
  (window.unsavedDrafts ??= []).push(save);
  if (settings.version) show("saved");
  recover().catch(() => {}); // a frame in another site may have no storage
  return { changed, save, isSaved };
};
