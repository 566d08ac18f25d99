// The controls of the replay. panels.js and structures.js come before this file.
(() => {
  const { replays, words } = JSON.parse(byId("replay-data").textContent);
  let replay, panels, position, timer;

  // Gives each call its parent, its depth and the step that ends it.
  function linked(steps) {
    const stack = [];
    return steps.map(([what, line, text, index, file], n) => {
      const step = { what, line, text, index, file, number: n + 1 };
      if (what === "call") {
        const parent = stack.at(-1);
        stack.push(Object.assign(step, { parent, depth: stack.length, index: index ?? parent?.index }));
      } else if ((what === "return" || what === "raise") && stack.length) {
        step.ends = stack.pop();
        step.ends.end = step;
      }
      step.running = stack.at(-1);
      return step;
    });
  }

  function load(number) {
    replay = { expected: {}, ...replays[number], steps: linked(replays[number].steps) };
    for (const part of document.querySelectorAll("[data-replay]")) part.hidden = +part.dataset.replay !== number;
    byId("picture").replaceChildren(byId(`board-${number}`).content.cloneNode(true));
    byId("picture").hidden = false;
    panels = [
      byId("board") ? boardPanel(byId("board")) : structurePanel(replay, words),
      codePanel(replay),
      outputPanel(replay),
      treePanel(replay, words, goTo),
      stackPanel(replay, words),
    ];
    byId("wrong").hidden = byId("wrong-key").hidden = !replay.wrong;
    byId("slider").max = replay.steps.length;
    goTo(0);
  }

  function narrate(step) {
    const text = shorten((step.text ?? "").trim(), step.what === "stop" ? 200 : 70);
    const call = shorten(step.ends?.text ?? "", 70);
    const sentence = fill(words[step.what], { text, call, cell: `(${step.index})` });
    const should = replay.expected[step.ends?.number];
    return should ? `${sentence}; ${fill(words.should, { text: shorten(should, 70) })}` : sentence;
  }

  function show(wanted) {
    position = Math.max(0, Math.min(replay.steps.length, wanted));
    const step = replay.steps[position - 1] ?? { what: "start" };
    const isWrong = position === replay.wrong;
    const stack = [];
    for (let call = step.running; call; call = call.parent) stack.unshift(call);
    for (const draw of panels) draw({ position, step, isWrong, stack, left: step.ends, done: replay.steps.slice(0, position) });
    byId("narration").textContent = isWrong && step.what !== "stop" ? `${words.wrong} ${narrate(step)}` : narrate(step);
    byId("narration").className = isWrong ? "wrong" : "";
    byId("slider").value = position;
    byId("position").textContent = `${position} / ${replay.steps.length}`;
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
    if (position === replay.steps.length) show(0);
    byId("play").textContent = words.pause;
    const next = () => {
      show(position + 1);
      if (position === replay.steps.length || position === replay.wrong) pause();
    };
    timer = setInterval(next, replay.steps.length > 150 ? 150 : 600);
  }

  const keys = {
    ArrowLeft: () => goTo(position - 1),
    ArrowRight: () => goTo(position + 1),
    Home: () => goTo(0),
    End: () => goTo(replay.steps.length),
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
    keys[event.code]();
  });
  // Firefox presses a button when Space is released.
  document.addEventListener("keyup", (event) => isOurs(event) && event.preventDefault());
  // Paper has room for one step: the one that matters.
  addEventListener("beforeprint", () => goTo(position || replay.wrong || replay.steps.length));
  byId("play").onclick = togglePlay;
  byId("back").onclick = keys.ArrowLeft;
  byId("step").onclick = keys.ArrowRight;
  byId("wrong").onclick = keys.KeyW;
  byId("slider").oninput = (event) => goTo(+event.target.value);
  byId("which")?.addEventListener("change", (event) => load(event.target.selectedIndex));

  byId("replay").hidden = false;
  load(byId("which")?.selectedIndex ?? 0);
})();
