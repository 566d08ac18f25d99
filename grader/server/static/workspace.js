"use strict";
// The assignment's page. If Ace did not load, this stops at once and the plain form stays.
if (window.ace) {
  const byId = (id) => document.getElementById(id);
  const settings = JSON.parse(byId("editor-settings").textContent);
  const { urls, key, words } = JSON.parse(byId("page-settings").textContent);
  const asObject = Object.fromEntries;
  const isWide = () => matchMedia("(min-width: 60rem)").matches;
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

  byId("your-work").remove();
  byId("code").hidden = byId("panels").hidden = false;
  document.body.classList.add("has-editor");

  const editor = makeEditor(settings, changed);
  editor.fill(Object.entries(settings.draft.texts));
  if (settings.handed_in) editor.take(Object.entries(settings.handed_in));
  const inUse = () => JSON.stringify([...editor.inUse()]);
  const atFirst = settings.is_unsent ? null : inUse();
  const draft = keepDraft(byId("code").querySelector(".draft"), settings.draft, {
    read: () => asObject(editor.all()),
    write(texts, { isRecovered } = {}) {
      const show = () => editor.fill(Object.entries(texts));
      if (isRecovered) show(), remind();
      else replace(show);
    },
  });
  let checked;
  remind();

  function changed() {
    draft.changed();
    remind();
  }

  function remind() {
    byId("unsent").hidden = inUse() === atFirst;
    byId("outdated").hidden = !checked || checked === inUse();
  }

  function tell(problem = "") {
    byId("problem").textContent = problem.replaceAll("`", "");
    byId("problem").hidden = !problem;
  }

  // Whatever replaces the files can be taken back. Undo goes round all that was replaced, so it loses nothing itself.
  const replaced = [];
  function undo() {
    const before = replaced.pop();
    replace(() => editor.fill(before));
    replaced.unshift(replaced.pop());
  }

  function replace(change) {
    replaced.push([...editor.all()]);
    change();
    byId("replaced").hidden = false;
    byId("newer")?.remove();
    changed();
  }

  // Gives the answer, or says what went wrong and gives nothing. A question to the student counts as an answer.
  async function ask(url, body, lost = words.offline) {
    const headers = { "X-Visitor": settings.draft.tag };
    const sent = body instanceof FormData ? body : JSON.stringify(body);
    const response = await fetch(url, { method: body ? "POST" : "GET", headers, body: sent }).catch(() => null);
    const answer = await response?.json().catch(() => null);
    if (answer && (response.ok || response.status === 409)) return answer;
    tell(response?.status === 401 ? words.signedOut : answer?.message ?? lost);
  }

  // Not `disabled`, which would take the focus from whoever pressed it.
  async function busy(button, work) {
    if (button.getAttribute("aria-busy") === "true") return;
    button.setAttribute("aria-busy", true);
    tell();
    return work().finally(() => button.removeAttribute("aria-busy"));
  }

  // On a wide screen, one panel at a time stands beside the code. On a narrow one, all stand below each other.
  function showPanel(name) {
    for (const tab of byId("panels").children) {
      tab.setAttribute("aria-pressed", tab.value === name);
      byId(tab.value).classList.toggle("away", tab.value !== name);
    }
    if (name !== "replay") editor.follow();
    loadReplay();
  }

  function offerPanel(name, isOffered) {
    byId(name).hidden = byId("panels").querySelector(`[value=${name}]`).hidden = !isOffered;
    if (!isOffered && !byId(name).classList.contains("away")) showPanel("task");
  }

  // A replay measures what it draws, so it loads only once it can be seen. A new frame adds nothing to the history.
  let replay;
  function loadReplay() {
    if (!replay || !byId("replay").offsetParent || byId("replay").dataset.url === replay.url) return;
    const frame = Object.assign(document.createElement("iframe"), { title: words.replay, src: replay.url });
    const { code } = replay;
    frame.addEventListener("load", () => {
      const panel = frame.contentDocument?.getElementById("follow");
      if (!panel) return;
      const follow = () => {
        const line = panel.querySelector(".now");
        if (line && code === inUse()) editor.follow(panel.querySelector(".label").textContent, [...line.parentNode.children].indexOf(line) + 1);
        else editor.follow();
      };
      new MutationObserver(follow).observe(panel, { subtree: true, attributeFilter: ["class"] });
      follow();
    });
    byId("replay").dataset.url = replay.url;
    byId("replay").replaceChildren(frame);
  }

  // The verdict is shown as soon as it is there, and again with its hints. Only the newest request is followed.
  let newest;
  async function check(ownInput) {
    const texts = editor.inUse(), code = inUse(), mine = (newest = {});
    const show = (answer) => {
      byId("answer").innerHTML = answer.html;
      byId("hint-note").hidden = answer.state !== "scored";
      checked = code;
      replay = answer.replay && { url: answer.replay, code };
      offerPanel("result", true);
      offerPanel("replay", Boolean(replay));
      editor.mark(answer.marks, texts);
      loadReplay();
      remind();
    };
    let answer = await ask(urls.check, { texts: asObject(texts), own_input: ownInput });
    const { url, caution } = answer ?? {};
    const next = async (seen) => {
      for (let wait = 150; mine === newest; wait = Math.min(wait * 1.5, 3000)) {
        await pause(wait);
        const news = await ask(`${url}?seen=${seen}`);
        if (news?.state !== seen) return mine === newest ? news : undefined;
      }
    };
    if (answer?.state === "waiting") answer = await next("waiting");
    if (!answer || mine !== newest) return;
    if (answer.problem) return tell(answer.problem);
    if (caution) tell(caution);
    show(answer);
    showPanel("result");
    byId("result").scrollTop = 0;
    if (!isWide()) byId("result").scrollIntoView();
    byId("announcement").textContent = [...byId("answer").querySelectorAll(".verdict, .finding h2")].slice(0, 2).map((part) => part.textContent).join(" ");
    if (answer.state === "scored") next("scored").then((hinted) => hinted?.html && show(hinted));
  }

  async function handIn(accepted = {}) {
    const hasRival = await Promise.race([draft.compare(), pause(500)]); // a slow save must not make the work late
    if (hasRival && !accepted.sure && !(await confirmed(words.otherVersion))) return;
    const answer = await ask(urls.handIn, { texts: asObject(editor.inUse()), key, ...accepted }, words.noReceipt);
    if (answer?.url) return location.assign(answer.url);
    if (answer && (await confirmed(answer.message))) await handIn({ days_late: answer.days_late, sure: true });
  }

  function confirmed(cautions) {
    byId("cautions").replaceChildren(...cautions.split("\n").map((text) => Object.assign(document.createElement("li"), { textContent: text.replaceAll("`", "") })));
    return chosenIn("confirm");
  }

  // Gives the value of the button that closed the dialog.
  function chosenIn(id) {
    const dialog = byId(id);
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
  }

  async function startFrom(choice) {
    const files = choice === "stub" ? Object.entries(settings.stubs[editor.language()]) : choice && (await ask(choice, {}))?.texts;
    if (files) replace(() => editor.take(files));
  }

  async function upload(files) {
    const form = new FormData();
    for (const file of files) form.append("files", file);
    form.append("texts", JSON.stringify(asObject(editor.inUse())));
    await draft.save();
    const answer = await ask(urls.upload, form);
    if (answer) replace(() => editor.take(answer.texts, { merge: settings.is_project }));
    byId("upload").value = "";
    return Boolean(answer);
  }

  // A button that is pressed during an upload is meant for the new files, so it does nothing if they are refused.
  let uploading;
  const on = (id, name, listener) => byId(id)?.addEventListener(name, listener);
  const press = (id, work) => on(id, "click", () => busy(byId(id), async () => (await (uploading ?? true)) && work()));
  const startUpload = (files) => (uploading ??= busy(byId("upload").parentElement, () => upload([...files])).finally(() => (uploading = null)));
  press("check", () => check());
  press("run", () => check(byId("own-input").value));
  press("hand-in", () => handIn());
  press("start-again", async () => startFrom(await chosenIn("starts")));
  press("open-newer", () => startFrom(byId("open-newer").value));
  press("add-file", async () => {
    if (!(await chosenIn("new-file"))) return;
    if (editor.isInUse(byId("file-name").value)) editor.add(byId("file-name").value), changed();
    else tell(words.otherLanguage);
  });
  on("remove-file", "click", () => replace(editor.remove));
  on("undo", "click", undo);
  on("keep", "click", () => (byId("replaced").hidden = true));
  on("language", "change", ({ target }) => (editor.chooseLanguage(target.value), changed()));
  on("upload", "change", ({ target }) => target.files.length && startUpload(target.files));
  on("panels", "click", ({ target }) => target.value && showPanel(target.value));
  on("answer", "click", ({ target }) => {
    const { file, line, panel } = target.closest("button")?.dataset ?? {};
    if (line) editor.goTo(file, Number(line));
    if (panel) showPanel(panel), byId(panel).scrollIntoView({ block: "nearest" }), byId(panel).firstElementChild.focus();
  });
  on("own-input", "keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && byId("run").click());
  // A browser would leave the page to show a file that is dropped on it.
  for (const name of ["dragover", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      if (name === "drop") startUpload(event.dataTransfer.files);
    }, true);
  }
  addEventListener("resize", loadReplay);
  editor.view.commands.addCommands([
    { name: "check", bindKey: { win: "Ctrl-Enter", mac: "Command-Enter" }, exec: () => byId("check").click(), readOnly: true },
    { name: "save", bindKey: { win: "Ctrl-S", mac: "Command-S" }, exec: draft.save, readOnly: true },
  ]);
  showPanel("task");
}
