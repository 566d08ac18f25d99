"use strict";
(() => {
  const byId = (id) => document.getElementById(id);
  const { steps, wrong, words } = JSON.parse(byId("replay-data").textContent);
  const STACK_SHOWN = 40;
  const PLAY_MS = steps.length > 150 ? 150 : 600;

  const board = byId("board");
  const classes = board ? JSON.parse(board.dataset.classes) : {};
  const cells = new Map([...(board?.querySelectorAll("[data-index]") ?? [])].map((cell) => [cell.dataset.index, cell]));
  const original = new Map([...cells.values()].map((cell) => [cell, cell.className]));
  const code = byId("source").cloneNode(true);
  code.removeAttribute("id");
  code.querySelectorAll(".blamed").forEach((line) => line.classList.remove("blamed"));
  byId("follow").append(code);

  let position = 0;
  let timer = null;

  const fill = (template, values) => template.replace(/\{(\w+)\}/g, (_, name) => values[name]);
  // A negative index counts from the far end.
  const landing = (index) => index.split(",").map((n) => (n < 0 ? +n + +board.dataset.size : n)).join(",");

  function stateAt(count) {
    const stack = [];
    const painted = new Map();
    let left = null;
    for (const [what, , text, index] of steps.slice(0, count)) {
      left = null;
      if (what === "call") stack.push({ text, index: index ?? stack.at(-1)?.index });
      else if (what === "write" && board) painted.set(cells.get(landing(index)), classes[text] ?? board.dataset.other);
      else if (what === "return" || what === "raise") left = stack.pop();
    }
    return { stack, painted, left };
  }

  function drawBoard({ stack, painted, left }, index) {
    const focus = index ?? (left ?? stack.at(-1))?.index;
    for (const [key, cell] of cells) {
      cell.className = painted.get(cell) ?? original.get(cell);
      cell.toggleAttribute("data-current", key === focus);
    }
    board?.toggleAttribute("data-outside", Boolean(focus) && !cells.has(focus));
  }

  function drawStack({ stack, left }, outcome) {
    const item = (textContent, className) => Object.assign(document.createElement("li"), { textContent, className });
    const items = stack.slice(-STACK_SHOWN).reverse().map((call, n) => item(call.text, n ? "" : "top"));
    if (left) items.unshift(item(`${left.text} → ${outcome}`, "left"));
    if (stack.length > STACK_SHOWN) items.push(item(fill(words.more, { count: stack.length - STACK_SHOWN }), "muted"));
    byId("stack").replaceChildren(...items);
  }

  function drawLine(number) {
    code.querySelector(".now")?.classList.remove("now");
    const line = code.children[(number ?? steps[0][1]) - 1];
    if (!line) return;
    if (number) line.classList.add("now");
    const offset = line.offsetTop - code.scrollTop;
    if (offset < 0 || offset + line.offsetHeight > code.clientHeight) code.scrollTop = line.offsetTop - 30;
  }

  function show(wanted) {
    position = Math.max(0, Math.min(steps.length, wanted));
    const state = stateAt(position);
    const [what, line, text, index] = steps[position - 1] ?? ["start"];
    drawBoard(state, index);
    drawStack(state, what === "raise" ? "✗" : text);
    drawLine(line);
    const sentence = fill(words[what], { text, call: state.left?.text, cell: `(${index})` });
    byId("narration").textContent = position === wrong ? `${words.wrong} ${sentence}` : sentence;
    byId("narration").className = position === wrong ? "wrong" : "";
    byId("slider").value = position;
    byId("position").textContent = `${position} / ${steps.length}`;
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    byId("play").textContent = words.play;
  }

  function goTo(wanted) {
    pause();
    show(wanted);
  }

  function togglePlay() {
    if (timer) return pause();
    if (position === steps.length) show(0);
    byId("play").textContent = words.pause;
    timer = setInterval(() => {
      show(position + 1);
      if (position === steps.length || position === wrong) pause();
    }, PLAY_MS);
  }

  const keys = {
    ArrowLeft: () => goTo(position - 1),
    ArrowRight: () => goTo(position + 1),
    Home: () => goTo(0),
    End: () => goTo(steps.length),
    KeyW: () => goTo(wrong ?? position),
    Space: togglePlay,
  };
  byId("play").onclick = togglePlay;
  byId("back").onclick = keys.ArrowLeft;
  byId("step").onclick = keys.ArrowRight;
  if (wrong) byId("wrong").onclick = keys.KeyW;
  byId("slider").oninput = (event) => goTo(+event.target.value);
  document.addEventListener("keydown", (event) => {
    const box = byId("replay").getBoundingClientRect();
    const inView = box.bottom > 0 && box.top < innerHeight;
    const pressesItself = event.code === "Space" && event.target.matches("button, summary");
    if (!keys[event.code] || !inView || pressesItself || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.code]();
  });

  byId("replay").hidden = false;
  goTo(0);
})();
