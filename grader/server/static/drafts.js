"use strict";
// Keeps what is typed: on the server, and in this browser for as long as the server does not have it.
// `box` is what the macro `draft_status` made. `read` gives the texts, and `write` shows others in their place.
window.keepDraft ??= (box, settings, { read, write }) => {
  const PAUSE = 1000, LONGEST_WAIT = 5000, RETRY = 3000, TIMEOUT = 20000, ANCESTORS = 10;
  const { topic, tag } = settings;
  const part = (name) => box.querySelector(`[data-part=${name}]`);
  const random = (length) => crypto.getRandomValues(new Uint8Array(length));
  const toHex = (bytes) => [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const fromHex = (hex) => Uint8Array.from(hex.match(/../g), (pair) => parseInt(pair, 16));
  const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

  // Each visit to the page is a writer, and counts its changes. A version is "writer.count", followed by the versions
  // that it grew from. So neither a save whose answer was lost nor an old copy is taken for someone else's work.
  const writer = toHex(random(8));
  let ancestors = settings.version, count = 0, counted, base = settings.version, stored = read();
  let timer, since, saving, rival, renew = false, isKept = true, copying = Promise.resolve();
  const rivals = [];
  const isSaved = () => same(read(), stored);
  const steps = (version) => version.split(" ").filter(Boolean);

  function versionOf(texts) {
    if (!same(texts, counted)) [count, counted] = [count + 1, texts];
    return [`${writer}.${count}`, ...new Set(steps(ancestors))].slice(0, 1 + ANCESTORS).join(" ");
  }

  function grewFrom(version, older) {
    const [theirs, number] = older.split(/[. ]/);
    return steps(version).map((step) => step.split(".")).some((step) => step[0] === theirs && Number(step[1]) >= Number(number));
  }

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
      const texts = read(), copy = { texts, base, version: versionOf(texts), time: Date.now() };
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
    const texts = read(), version = versionOf(texts);
    const body = JSON.stringify({ topic, version, base, texts, renew });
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
    if (response?.status === 409 && answer?.version) {
      if (grewFrom(version, answer.version)) return (base = answer.version), send();
      return offer(answer), false;
    }
    if (response?.status === 403 && answer?.message) leaveVisit(); // a firewall's 403 says nothing about the visit
    renew ||= response?.status === 401;
    await keepCopy();
    show("failed", response?.status === 401 ? box.dataset.signedOut : answer?.message ?? box.dataset.offline);
    later(RETRY);
    return false;
  }

  // A tab that was left open must not pass off its old texts as the saved ones. Tells whether there is a choice to make.
  async function compare() {
    if ((await save()) && !document.hidden) {
      const options = { headers: { "X-Visitor": tag }, signal: AbortSignal.timeout(TIMEOUT) };
      const response = await fetch(`${box.dataset.url}?${new URLSearchParams({ topic, base })}`, options).catch(() => null);
      const other = await response?.json().catch(() => null);
      if (other?.version && !rival && !saving) {
        if (same(other.texts, read())) continueFrom(other);
        else if (grewFrom(versionOf(read()), other.version)) (stored = null), changed(); // as after a restore from a backup
        else offer(other);
      }
    }
    return Boolean(rival);
  }

  // Only a copy has a `name`.
  function continueFrom({ version, texts, name }) {
    [ancestors, counted] = [`${version} ${ancestors}`, null];
    if (!name) [base, stored] = [version, texts];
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
    const { texts, name } = rival;
    continueFrom(rival);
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
      const isNews = !same(copy.texts, read()) && !grewFrom(ancestors, copy.version);
      if (isNews && !isSaved()) {
        rivals.push(copy);
        continue;
      }
      if (isNews) {
        [base, ancestors] = [copy.base, copy.version];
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
  document.addEventListener("visibilitychange", compare);
  addEventListener("focus", compare);
  addEventListener("beforeunload", (event) => isSaved() || isKept || event.preventDefault());
  // Signing out or changing the language waits for the save, since the student may never use this computer again.
  (window.unsavedDrafts ??= []).push(() => save().finally(() => copying));
  if (settings.version) show("saved");
  recover().catch(() => {}); // a frame in another site may have no storage
  return { changed, save, compare, isSaved };
};
