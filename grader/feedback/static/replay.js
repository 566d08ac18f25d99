// The controls of the replay. The other scripts come before this file.
(() => {
  const { replays, words } = JSON.parse(byId("replay-data").textContent);
  let replay, panels, position, timer;

  function load(number) {
    replay = { expected: {}, ...replays[number], ...timelines.of(replays[number]) };
    for (const part of document.querySelectorAll("[data-replay]")) part.hidden = +part.dataset.replay !== number;
    byId("picture").replaceChildren(byId(`board-${number}`).content.cloneNode(true));
    byId("picture").hidden = false;
    panels = [
      byId("board") ? boardPanel(byId("board")) : byId("screen") ? screenPanel(byId("screen"), replay) : structurePanel(replay, words),
      codePanel(replay),
      variablesPanel(replay, words),
      loopPanel(replay, words, goTo, lineName),
      outputPanel(replay),
      treePanel(replay, words, (call) => goTo(replay.positionOf(call) ?? position)),
      stackPanel(replay, words),
    ];
    byId("wrong").hidden = byId("wrong-key").hidden = !replay.wrong;
    byId("turn").hidden = byId("turn-key").hidden = byId("loop").hidden;
    byId("over").hidden = byId("out").hidden = byId("call-keys").hidden = !replay.steps.some(({ what }) => what === "call");
    byId("shift-key").hidden = byId("turn").hidden && byId("over").hidden;
    byId("slider").max = replay.timeline.length;
    goTo(0);
  }

  // The number that stands beside a line: it counts within its file, and in a notebook within its cell.
  function lineName(number) {
    for (const code of document.querySelectorAll("ol[data-file]")) {
      const line = number - code.dataset.offset;
      if (code.children[line - 1]) return line - 1 - [...code.children].slice(0, line).findLastIndex((item) => item.matches(".cell"));
    }
    return number;
  }

  function narrateCall(step) {
    const text = shorten((step.text ?? "").trim(), step.what === "stop" ? 200 : 70);
    const call = shorten(step.ends?.text ?? "", 70);
    const isBare = step.what === "return" && !text;
    const sentence = fill(isBare ? words.leave : words[step.what], { text, call, cell: `(${step.index})` });
    const should = replay.expected[step.ends?.number];
    return should ? `${sentence}; ${fill(words.should, { text: shorten(should, 70) })}` : sentence;
  }

  function narrateLine(step, hasEvidence) {
    const { what, event, name, receiver, begins } = step;
    const printed = step.printed ? [fill(words.print, { text: shorten(step.printed.trim(), 70) })] : [];
    if (what === "gap") return words.gap;
    if (what === "call") {
      const text = shorten(event?.what === "call" ? event.text : name, 70);
      return name ? fill(receiver ? words.method : words.call, { text, object: receiver }) : words.begin;
    }
    if (what === "raise") return fill(words.raise, { call: shorten(step.ends?.text ?? name, 70) });
    if (what === "return" && step.text !== undefined) return narrateCall({ ...step, ends: step.ends ?? { text: name } });
    if (what === "line" && !step.line) return fill(words.back, { call: name || words.topLevel });
    const ending = name ? fill(words.leave, { call: shorten(step.ends?.text ?? name, 70) }) : words.finish;
    if (what === "return" && step.ends?.number in replay.expected) return narrateCall(step.ends.end);
    const turn = begins && (begins.isPartial ? words.someTurn : fill(words.turn, { count: step.turn }));
    const opening = turn || (step.endsLoop ? words.loopEnds : fill(words.line, { line: lineName(step.line) }));
    const news = step.index ? [narrateCall(event)] : step.news.slice(0, 3).map(([variable, text]) => `${variable} = ${shorten(text, 50)}`);
    const effects = [...news, ...printed, ...(what === "return" ? [ending] : [])].join(" · ");
    // All that a condition does is to choose the next line.
    const tellsNext = step.next && !turn && !step.endsLoop && !hasEvidence;
    return `${opening} ${effects || (tellsNext ? fill(words.next, { line: lineName(step.next) }) : "")}`.trim();
  }

  function narrate(step, isWrong) {
    const sentence = step.frames && step.what !== "stop" ? narrateLine(step, isWrong && replay.hasEvidence) : narrateCall(step);
    if (!isWrong || step.what === "stop") return [sentence];
    if (!replay.hasEvidence) return [`${words.wrong} ${sentence}`];
    const evidence = replay.evidence.split("`").map((part, n) => (n % 2 ? element("code", { textContent: part }) : part));
    return [`${words.wrong} ${sentence}`, element("br"), ...evidence];
  }

  function show(wanted) {
    position = Math.max(0, Math.min(replay.timeline.length, wanted));
    const step = replay.timeline[position - 1] ?? { what: "start", done: 0 };
    const isWrong = position === replay.wrong;
    const stack = [];
    for (let call = step.running; call; call = call.parent) stack.unshift(call);
    for (const draw of panels) draw({ position, step, isWrong, stack, left: step.ends, done: replay.steps.slice(0, step.done) });
    byId("narration").replaceChildren(...narrate(step, isWrong));
    byId("narration").className = isWrong ? "wrong" : "";
    byId("slider").value = position;
    byId("position").textContent = `${position} / ${replay.timeline.length}`;
  }

  // Goes to the nearest step that fits, or else to `otherwise`. `fits` also gets the current step.
  function seek(isBack, fits, otherwise = isBack ? 0 : replay.timeline.length) {
    const { timeline } = replay;
    const now = timeline[position - 1] ?? timeline[0];
    const way = isBack ? timeline.slice(0, Math.max(position - 1, 0)).reverse() : timeline.slice(position);
    goTo(way.find((step) => fits(step, now))?.position ?? otherwise);
  }

  const isLeaving = ({ what }) => what === "return" || what === "raise";
  const over = (isBack) => seek(isBack, (step, now) => step.level <= now.level - (isLeaving(now) && !isBack));
  const out = (isBack) =>
    seek(isBack, (step, now) => {
      const level = now.level - (isLeaving(now) && !isBack);
      return step.level < level || (!isBack && step.level === level && isLeaving(step));
    });
  // Inside a loop it stays with that loop, until the loop ends. With no loop to go to, the reader's place is kept.
  function turn(isBack) {
    const loop = replay.timeline[position - 1]?.loop;
    if (!loop) return seek(isBack, (step) => step.begins, position);
    seek(isBack, (step) => step.begins === loop || step === (isBack ? loop.rows[0].step : loop.exit));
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
    if (position === replay.timeline.length) show(0);
    byId("play").textContent = words.pause;
    const next = () => {
      show(position + 1);
      if (position === replay.timeline.length || position === replay.wrong) pause();
    };
    timer = setInterval(next, replay.timeline.length > 150 ? 150 : 600);
  }

  const keys = {
    ArrowLeft: () => goTo(position - 1),
    ArrowRight: () => goTo(position + 1),
    Home: () => goTo(0),
    End: () => goTo(replay.timeline.length),
    KeyO: (event) => over(event.shiftKey),
    KeyU: (event) => out(event.shiftKey),
    KeyT: (event) => turn(event.shiftKey),
    KeyW: () => goTo(replay.wrong ?? position),
    Space: togglePlay,
  };

  // While the replay is on the screen the keys are its own, even on a button: Enter still presses that.
  function isOurs(event) {
    const box = byId("replay").parentElement.getBoundingClientRect();
    const inView = box.bottom > 0 && box.top < innerHeight;
    return event.code in keys && inView && !event.ctrlKey && !event.metaKey && !event.altKey;
  }

  document.addEventListener("keydown", (event) => {
    if (!isOurs(event)) return;
    event.preventDefault();
    keys[event.code](event);
  });
  // Firefox presses a button when Space is released.
  document.addEventListener("keyup", (event) => isOurs(event) && event.preventDefault());
  // Paper has room for one step: the one that matters.
  addEventListener("beforeprint", () => goTo(position || replay.wrong || replay.timeline.length));
  // The arrows and the scrolling are measured, so they go stale when a phone is turned. Its height changes on any scroll.
  let width = innerWidth;
  addEventListener("resize", () => {
    if (width !== innerWidth) show(position);
    width = innerWidth;
  });
  byId("play").onclick = togglePlay;
  byId("back").onclick = keys.ArrowLeft;
  byId("step").onclick = keys.ArrowRight;
  byId("over").onclick = keys.KeyO;
  byId("out").onclick = keys.KeyU;
  byId("turn").onclick = keys.KeyT;
  byId("wrong").onclick = keys.KeyW;
  byId("slider").oninput = (event) => goTo(+event.target.value);
  byId("which")?.addEventListener("change", (event) => load(event.target.selectedIndex));

  byId("replay").hidden = false;
  load(byId("which")?.selectedIndex ?? 0);
})();
