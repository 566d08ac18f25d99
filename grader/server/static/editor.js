"use strict";
// The student's files in Ace, with a tab for each. `texts` keeps the work in every language that was tried, and that of
// its first source file is in use.
function makeEditor({ stubs, given, suffixes, modes }, onChange) {
  const byId = (id) => document.getElementById(id);
  const suffixOf = (path) => path.match(/\.\w+$/)?.[0];
  const languageOf = (path) => suffixes[suffixOf(path)];
  const isAttached = (text) => text[0] === "\0";
  // Tabs and spaces look the same, and Python refuses a mix of them.
  const indentAlike = (session, text) => session.setUseSoftTabs(text.match(/^([\t ])[\t ]*\S/m)?.[1] !== "\t");
  const { Range } = ace.require("ace/range");
  const sessions = new Map();
  let texts = new Map(), current, marks = [], followed, isFilling = false;

  const view = ace.edit(byId("editor"), { showPrintMargin: false, showFoldWidgets: false, fontSize: "inherit", scrollPastEnd: 0.3 });
  view.renderer.setScrollMargin(6, 6);
  // These would fetch parts of Ace that we do not serve.
  view.commands.removeCommands(["showSettingsMenu", "openCommandPallete", "modeSelect", "gotoline"]);
  const field = view.textInput.getElement();
  field.setAttribute("aria-describedby", "editor-keys");

  // Tab indents, but moves on after Escape, and for whoever has only just arrived by Tab.
  let tabLeaves = false, lastKey;
  addEventListener("keydown", (event) => {
    lastKey = event.key;
    if (event.target !== field || event.key === "Shift") return;
    if (event.key === "Tab" && (tabLeaves || view.getReadOnly())) event.stopPropagation();
    else tabLeaves = event.key === "Escape";
  }, true);
  addEventListener("pointerdown", () => (lastKey = tabLeaves = false), true);
  field.addEventListener("focus", () => (tabLeaves = lastKey === "Tab"));

  // Ace ends a Python block after a bare `return`, but not after one with a value, so the next line could never run.
  view.commands.on("afterExec", ({ command, args }) => {
    const { session } = view, { row } = view.getCursorPosition();
    if (command.name !== "insertstring" || args !== "\n" || !row || session.getMode().$id !== "ace/mode/python") return;
    const words = session.getTokens(row - 1).filter(({ type, value }) => value.trim() && type !== "comment");
    const brackets = (side) => words.filter(({ type }) => type === `paren.${side}`).map(({ value }) => value).join("").length;
    const isWhole = brackets("lparen") === brackets("rparen") && session.getState(row - 1) === "start" && !session.getLine(row - 1).endsWith("\\");
    const endsBlock = words.length > 1 && words[0].type === "keyword" && ["return", "raise"].includes(words[0].value);
    if (endsBlock && isWhole && !session.getLine(row).trim()) view.blockOutdent();
  });

  const language = () => [...texts.keys()].map(languageOf).find(Boolean) ?? Object.keys(stubs)[0];
  const isInUse = (path) => [undefined, language()].includes(languageOf(path));
  const inUse = () => new Map([...texts].filter(([path]) => isInUse(path)));
  const textOf = (path) => texts.get(path) ?? given[path];

  function sessionOf(path) {
    if (!sessions.has(path)) {
      const session = ace.createEditSession(isAttached(textOf(path)) ? "" : textOf(path));
      session.setOptions({ useWorker: false, tabSize: 4, mode: `ace/mode/${modes[suffixOf(path)] ?? "text"}` });
      session.on("change", () => {
        if (isFilling) return;
        texts.set(path, session.getValue().replace(/\p{Surrogate}/gu, "\uFFFD")); // Ace can cut an emoji in half
        indentAlike(session, texts.get(path));
        onChange();
      });
      sessions.set(path, session);
    }
    return sessions.get(path);
  }

  function open(path) {
    const isOwn = texts.has(path), text = textOf(path);
    current = path;
    view.setSession(sessionOf(path));
    indentAlike(view.session, text);
    view.setReadOnly(!isOwn || isAttached(text));
    field.setAttribute("aria-label", `${byId("editor").dataset.label}: ${path}`);
    byId("given-note").hidden = isOwn || isAttached(text);
    byId("attached-note").hidden = !isAttached(text);
    byId("remove-file").hidden = !isOwn || path in stubs[language()] || path === inUse().keys().next().value;
    for (const tab of byId("files").children) tab.setAttribute("aria-pressed", tab.value === path);
  }

  function drawTabs() {
    const paths = [...new Set([...texts.keys(), ...Object.keys(given)])].filter(isInUse);
    byId("files").replaceChildren(...paths.map((path) => {
      const tab = Object.assign(document.createElement("button"), { type: "button", value: path, textContent: path });
      if (!texts.has(path)) tab.append(byId("given-label").content.cloneNode(true));
      tab.addEventListener("click", () => open(path));
      return tab;
    }));
    if (byId("language")) byId("language").value = language();
    open(paths.includes(current) ? current : paths[0]);
  }

  // Each file keeps its history, so this too can be undone.
  function fill(files) {
    clearMarks();
    texts = new Map(files);
    if (![...texts.keys()].some(languageOf)) texts = new Map([...Object.entries(stubs[language()]), ...texts]);
    isFilling = true;
    for (const [path, session] of sessions) {
      const text = textOf(path);
      if (text === undefined || isAttached(text)) sessions.delete(path);
      else if (text !== session.getValue()) {
        session.markUndoGroup();
        session.doc.setValue(text);
        session.selection.moveTo(0, 0);
      }
    }
    isFilling = false;
    drawTabs();
  }

  // `files` take the place of the work in their language or, to `merge`, only of the files with their paths.
  function take(files, { merge = false } = {}) {
    const theirs = files.map(([path]) => languageOf(path)).find(Boolean);
    const stays = (path) => ![undefined, theirs].includes(languageOf(path)) || (merge && !/\.(ipynb|zip)$/i.test(path));
    const kept = [...texts].filter(([path]) => stays(path));
    const first = merge ? kept.filter(([path]) => languageOf(path) === theirs) : [];
    current = files[0][0];
    fill([...first, ...files, ...kept, ...files]);
  }

  function chooseLanguage(name) {
    const own = [...texts].filter(([path]) => languageOf(path) === name);
    fill([...(own.length ? own : Object.entries(stubs[name])), ...texts]);
  }

  // A submission may have a file in another folder than the editor has.
  function pathOf(file) {
    const paths = [...inUse().keys()], name = (path) => path.split("/").pop();
    return paths.find((path) => path === file) ?? paths.find((path) => name(path) === name(file)) ?? paths.find(languageOf);
  }

  function clearMarks() {
    for (const { session, id, range } of marks) {
      session.removeMarker(id);
      session.clearAnnotations();
      range.start.detach();
      range.end.detach();
    }
    marks = [];
    follow();
    for (const tab of byId("files").children) tab.classList.remove("marked");
  }

  // `checked` has the texts that the findings are about. In a file that has changed since, the old marks follow the lines.
  function mark(findings, checked) {
    if ([...checked].some(([path, text]) => texts.get(path) !== text)) return;
    clearMarks();
    for (const { file, line, text } of findings) {
      const session = sessionOf(pathOf(file)), row = Math.min(line, session.getLength()) - 1, range = new Range();
      range.start = session.doc.createAnchor(row, 0);
      range.end = session.doc.createAnchor(row, Math.max(session.getLine(row).length, 1));
      marks.push({ session, range, id: session.addMarker(range, "marked-line", "fullLine") });
      session.setAnnotations([...session.getAnnotations(), { row, text, type: "error" }]);
      [...byId("files").children].find((tab) => tab.value === pathOf(file)).classList.add("marked");
    }
    if (findings.length) reveal(findings[0].file, findings[0].line);
  }

  function reveal(file, line) {
    if (pathOf(file) !== current) open(pathOf(file));
    view.renderer.scrollCursorIntoView({ row: line - 1, column: 0 }, 0.5);
  }

  // Shows the line that the replay has reached, or none.
  function follow(file, line) {
    followed?.session.removeMarker(followed.id);
    followed = null;
    if (!line) return;
    reveal(file, line);
    followed = { session: view.session, id: view.session.addMarker(new Range(line - 1, 0, line - 1, 1), "replayed-line", "fullLine") };
  }

  function goTo(file, line) {
    open(pathOf(file));
    view.gotoLine(line, view.session.getLine(line - 1).search(/\S|$/));
    view.focus();
    byId("editor").scrollIntoView({ block: "nearest" });
  }

  function add(path) {
    current = path;
    if (textOf(path) === undefined) fill([...texts, [path, ""]]);
    drawTabs();
  }

  new ResizeObserver(() => view.resize()).observe(byId("editor"));
  return {
    all: () => texts, inUse, isInUse, language, fill, take, chooseLanguage, mark, follow, goTo, add, view,
    remove: () => fill([...texts].filter(([path]) => path !== current)),
  };
}
