// The panels of the replay. Each is made for one replay, and returns the function that draws it for a state.
const byId = (id) => document.getElementById(id);
const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
const shorten = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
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
function codePanel({ steps }) {
  const files = [...document.querySelectorAll("ol[data-file]")].map((listing) => {
    const code = listing.cloneNode(true);
    for (const name of ["id", "data-file", "data-offset"]) code.removeAttribute(name);
    code.querySelectorAll(".blamed, .now").forEach((line) => line.removeAttribute("class"));
    return { code, path: listing.dataset.file, offset: +listing.dataset.offset };
  });
  const fileOf = (number) => files.find(({ code, offset }) => code.children[number - offset - 1]);
  const start = steps.find(({ line }) => fileOf(line))?.line;
  const label = element("p", { className: "label", hidden: !document.querySelector("details.file") });
  return ({ step, isWrong, done }) => {
    for (const { code } of files) code.querySelector(".now")?.removeAttribute("class");
    // While code that is not listed runs, the panel stays where the student's code last ran.
    const number = done.findLast(({ line }) => fileOf(line))?.line ?? start;
    const { code, path, offset } = fileOf(number) ?? files[0];
    label.textContent = path;
    if (!code.isConnected) byId("follow").replaceChildren(label, code);
    const line = code.children[number - offset - 1];
    if (!line) return;
    if (step.line === number) line.className = isWrong ? "now blamed" : "now";
    reveal(code, line);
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

function structurePanel({ steps }, words) {
  const drawn = ({ what, text }) => (what === "call" ? structures.ofCall(text) : what === "return" ? structures.ofValue(text) : []);
  byId("picture").hidden = !steps.some((step) => drawn(step).length);
  const labelled = (textContent, pictures) => (pictures.length ? [element("p", { className: "label", textContent }), ...pictures] : []);
  return ({ step, stack, left }) => {
    const call = left ?? stack.at(-1) ?? steps[0];
    const parts = [...labelled(words.given, drawn(call)), ...labelled(words.returned, left ? drawn(step) : [])];
    byId("picture").replaceChildren(element("div", { className: "structures" }, ...parts));
  };
}

function outputPanel({ steps }) {
  byId("printed").hidden = !steps.some(({ what }) => what === "print");
  return ({ step, done }) => {
    const earlier = done.filter((each) => each.what === "print" && each !== step).map(({ text }) => text);
    byId("output").replaceChildren(earlier.join(""), element("mark", { textContent: step.what === "print" ? step.text : "" }));
    byId("output").scrollTop = byId("output").scrollHeight;
  };
}

function stackPanel({ last_stack }, words) {
  const SHOWN = 40;
  const item = (call, className) => element("li", { className }, shorten(call.text, 100), ...fileLabel(call));
  return ({ step, stack, left }) => {
    const calls = (step.what === "stop" && last_stack?.map((text) => ({ text }))) || stack;
    const items = calls.slice(-SHOWN).reverse().map((call, n) => item(call, n ? "" : "top"));
    if (left) items.unshift(item({ ...left, text: `${shorten(left.text, 60)} → ${step.what === "raise" ? "✗" : step.text}` }, "left"));
    if (calls.length > SHOWN) items.push(item({ text: fill(words.more, { count: calls.length - SHOWN }) }, "muted"));
    byId("stack").replaceChildren(...items);
  };
}

// A flat list of rows, because a browser gives up on elements nested a thousand deep.
function treePanel({ steps, wrong_call, expected, right_calls = [] }, words, goTo) {
  const INDENTS = 24;
  const right = new Set(right_calls);
  const calls = steps.filter(({ what }) => what === "call");
  const parents = new Set(calls.map((call) => call.parent));
  const folded = new Set(calls.filter((call) => right.has(call.number)));
  const rows = new Map(calls.map((call) => [call, row(call)]));
  let current = null;

  function row(call) {
    const answer = call.end ? ` → ${call.end.what === "raise" ? "✗" : shorten(call.end.text, 40)}` : "";
    const label = element("button", { textContent: shorten(call.text, 60) + answer, tabIndex: -1, onclick: () => goTo(call.number) });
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
  byId("calls").hidden = byId("waiting").hidden = !calls.length;
  fold();
  return ({ position, stack, left }) => {
    current = left ?? stack.at(-1);
    for (const [call, item] of rows) item.classList.toggle("later", position > 0 && call.number > position);
    const item = markCurrent() ?? byId("tree").querySelector(".wrong");
    if (item) reveal(byId("tree"), item);
  };
}
