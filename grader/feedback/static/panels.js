// The panels of the replay. Each is made for one replay, and returns the function that draws it for a state.
const byId = (id) => document.getElementById(id);
const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function svg(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

// Only the calls of a project with several files have one.
const fileLabel = ({ file }) => (file ? [element("small", { className: "muted", textContent: file })] : []);

// Scrolls the panel alone: the page must stay where it is.
function reveal(panel, item) {
  const offset = item.offsetTop - panel.scrollTop;
  if (offset < 0 || offset + item.offsetHeight > panel.clientHeight) panel.scrollTop = item.offsetTop - panel.clientHeight / 2;
}

// Shows the file that the step is in. A step's line is its number in that file plus the file's offset.
function codePanel({ timeline, hasEvidence }) {
  const files = [...document.querySelectorAll("ol[data-file]")].map((listing) => {
    const code = listing.cloneNode(true);
    for (const name of ["id", "data-file", "data-offset"]) code.removeAttribute(name);
    const blamed = new Set(code.querySelectorAll(".blamed"));
    code.querySelectorAll(".blamed, .now").forEach((line) => line.removeAttribute("class"));
    code.tabIndex = 0;
    return { code, blamed, path: listing.dataset.file, offset: +listing.dataset.offset };
  });
  const fileOf = (number) => files.find(({ code, offset }) => code.children[number - offset - 1]);
  const start = timeline.flatMap(({ line, next }) => [line, next]).find(fileOf);
  const label = element("p", { className: "label", hidden: !document.querySelector("details.file") });
  return ({ step, position, isWrong }) => {
    for (const { code } of files) code.querySelectorAll(".now, .soon").forEach((line) => line.removeAttribute("class"));
    // While code that is not listed runs, the panel stays where the student's code last ran.
    const number = [step.line, step.next].find(fileOf) ?? timeline.slice(0, position).findLast(({ line }) => fileOf(line))?.line ?? start;
    const { code, blamed, path, offset } = fileOf(number) ?? files[0];
    label.textContent = path;
    if (!code.isConnected) byId("follow").replaceChildren(label, code);
    const line = code.children[number - offset - 1];
    if (!line) return;
    code.children[step.next - offset - 1]?.classList.add("soon");
    // A run may first differ on a sound line, such as the one before a missing statement.
    if (step.line === number) line.className = isWrong && (!hasEvidence || blamed.has(line)) ? "now blamed" : "now";
    reveal(code, line);
  };
}

// A turtle's marks appear as they are made. The last step has them all, even of a run that is shown only in part.
function screenPanel(screen, { timeline }) {
  const marks = [...screen.querySelectorAll("[data-mark]")];
  return ({ step, position }) => {
    const drawn = position === timeline.length ? Infinity : (step.drawn ?? 0);
    for (const mark of marks) mark.toggleAttribute("hidden", +mark.dataset.mark > drawn);
  };
}

function boardPanel(board) {
  const { size, columns = size, other, piece } = board.dataset;
  const classes = JSON.parse(board.dataset.classes);
  const cells = [...board.querySelectorAll("[data-index]")].map((cell) => [cell, cell.className, cell.textContent]);
  // A negative index counts from the far end.
  const landing = (index) => index.split(",").map((n, axis) => (n < 0 ? +n + +[size, columns][axis] : n)).join(",");
  return ({ step, stack, left, done }) => {
    const writes = done.filter(({ what }) => what === "write");
    const written = new Map(writes.map(({ index, text }) => [landing(index), text.replace(/^(['"])(.*)\1$/, "$2")]));
    const waiting = new Set(stack.map((call) => call.index));
    const focus = step.index ?? (left ?? stack.at(-1))?.index;
    for (const [cell, className, text] of cells) {
      const { index } = cell.dataset;
      const value = written.get(index);
      const changed = value !== undefined && !("values" in board.dataset && value === text);
      cell.className = changed ? (classes[value] ?? other) : className;
      if ("values" in board.dataset) cell.textContent = value ?? text;
      if (piece) cell.textContent = waiting.has(index) || index === focus ? piece : "";
      cell.toggleAttribute("data-waiting", "values" in board.dataset && waiting.has(index));
      cell.toggleAttribute("data-current", index === focus);
    }
    board.toggleAttribute("data-outside", Boolean(focus) && !cells.some(([cell]) => cell.dataset.index === focus));
  };
}

function structurePanel({ steps, lines }, words) {
  const drawn = ({ what, text }) => (what === "call" ? structures.ofCall(text) : what === "return" ? structures.ofValue(text) : []);
  // Beside the variables, only trees and linked lists are worth a picture of their own.
  const addsToVariables = (picture) => picture.matches("svg") || picture.querySelectorAll(".link").length > 1;
  byId("picture").hidden = !steps.some((step) => drawn(step).some((picture) => !lines.length || addsToVariables(picture)));
  const labelled = (textContent, pictures) => (pictures.length ? [element("p", { className: "label", textContent }), ...pictures] : []);
  return ({ step, stack, left }) => {
    const call = left ?? stack.at(-1) ?? steps[0] ?? {};
    const parts = [...labelled(words.given, drawn(call)), ...labelled(words.returned, left ? drawn(left.end) : [])];
    byId("picture").replaceChildren(element("div", { className: "structures" }, ...parts));
  };
}

function outputPanel({ timeline }) {
  byId("printed").hidden = !timeline.some(({ printed }) => printed);
  return ({ step, position, done }) => {
    // Lines and calls each have all of the text, in pieces of their own.
    const pieces = step.frames ? timeline.slice(0, position).filter(({ frames }) => frames) : done;
    const earlier = pieces.filter((piece) => piece !== step).map(({ printed }) => printed);
    byId("output").replaceChildren(earlier.join(""), element("mark", { textContent: step.printed ?? "" }));
    byId("output").scrollTop = byId("output").scrollHeight;
  };
}

function stackPanel({ last_stack, lines }, words) {
  if (lines.length) return () => {};
  const SHOWN = 40;
  const item = (call, className) => element("li", { className }, shorten(call.text, 100), ...fileLabel(call));
  return ({ step, stack, left }) => {
    const calls = (step.what === "stop" && last_stack?.map((text) => ({ text }))) || stack;
    const items = calls.slice(-SHOWN).reverse().map((call, n) => item(call, n ? "" : "top"));
    if (left) items.unshift(item({ ...left, text: [shorten(left.text, 60), step.what === "raise" ? "✗" : step.text].filter(Boolean).join(" → ") }, "left"));
    if (calls.length > SHOWN) items.push(item({ text: fill(words.more, { count: calls.length - SHOWN }) }, "muted"));
    byId("stack").replaceChildren(...items);
  };
}

// A flat list of rows, because a browser gives up on elements nested a thousand deep.
function treePanel({ steps, lines, wrong_call, expected, right_calls = [] }, words, goToCall) {
  const INDENTS = 24;
  const right = new Set(right_calls);
  const calls = steps.filter(({ what }) => what === "call");
  const parents = new Set(calls.map((call) => call.parent));
  const folded = new Set(calls.filter((call) => right.has(call.number)));
  const rows = new Map(calls.map((call) => [call, row(call)]));
  let current = null;

  function row(call) {
    const result = call.end?.what === "raise" ? "✗" : call.end?.text;
    const answer = result ? ` → ${shorten(result, 40)}` : "";
    const object = call.receiver ? ` ${fill(words.on, { object: shorten(call.receiver, 30) })}` : "";
    const label = element("button", { textContent: shorten(call.text, 60) + object + answer, tabIndex: -1, onclick: () => goToCall(call.number) });
    const toggle = element("button", { className: "fold", ariaLabel: words.fold, disabled: !parents.has(call) });
    toggle.onclick = () => {
      if (!folded.delete(call)) folded.add(call);
      fold();
    };
    const item = element("li", { className: call.number === wrong_call ? "wrong" : "" }, toggle, label);
    if (call.file !== call.parent?.file) item.append(...fileLabel(call));
    item.style.paddingLeft = `${Math.min(call.depth, INDENTS) * 0.7}rem`;
    if (right.has(call.number)) item.append(element("span", { className: "right", textContent: "✓", title: words.checked }));
    if (call.number in expected) item.append(element("span", { className: "should", textContent: fill(words.should, { text: shorten(expected[call.number], 60) }) }));
    return item;
  }

  function fold() {
    for (const [call, item] of rows) {
      item.hidden = Boolean(call.parent) && (folded.has(call.parent) || rows.get(call.parent).hidden);
      if (parents.has(call)) item.firstChild.ariaExpanded = !folded.has(call);
    }
    markCurrent();
  }

  function markCurrent() {
    let shown = current;
    while (shown && rows.get(shown).hidden) shown = shown.parent;
    byId("tree").querySelector(".now")?.classList.remove("now");
    rows.get(shown)?.classList.add("now");
    return rows.get(shown);
  }

  byId("tree").replaceChildren(...rows.values());
  byId("calls").hidden = calls.length < (lines.length ? 2 : 1);
  byId("waiting").hidden = !calls.length || lines.length > 0;
  // Tab comes to one call, and the arrows go on to the others.
  rows.get(calls[0])?.children[1].removeAttribute("tabindex");
  byId("tree").onkeydown = (event) => {
    const shown = [...rows.values()].filter((item) => !item.hidden);
    const move = { ArrowUp: -1, ArrowDown: 1 }[event.code];
    if (!move) return;
    event.preventDefault();
    shown[shown.indexOf(event.target.closest("li")) + move]?.children[1].focus();
  };
  fold();
  return ({ position, done, stack, left }) => {
    current = left ?? stack.at(-1);
    for (const [call, item] of rows) item.classList.toggle("later", position > 0 && call.number > done.length);
    const item = markCurrent() ?? byId("tree").querySelector(".wrong");
    if (item) reveal(byId("tree"), item);
  };
}
