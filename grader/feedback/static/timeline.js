// Puts a replay's calls and lines into one list of steps. record.py has the form of both.
const timelines = (() => {
  const isSelf = (name) => name === "self" || name === "this";

  // Gives each call its parent, its depth and the step that ends it.
  function linked(steps) {
    const stack = [];
    return steps.map(([what, line, text, index, file], n) => {
      const step = { what, line, text, index, file, number: n + 1, done: n + 1, printed: what === "print" ? text : "" };
      if (what === "call") {
        const parent = stack.at(-1);
        stack.push(Object.assign(step, { parent, depth: stack.length, index: index ?? parent?.index }));
      } else if ((what === "return" || what === "raise") && stack.length) {
        step.ends = stack.pop();
        step.ends.end = step;
      }
      step.running = stack.at(-1);
      step.level = stack.length + Boolean(step.ends);
      return step;
    });
  }

  // A value as text. model/snapshots.py writes the same.
  function written(value, rows) {
    let parts = 120;
    const write = (value, inside) => {
      parts -= 1;
      if (typeof value === "string") return value;
      const row = rows.get(value);
      if (!row || inside.includes(value) || parts < 0) return "…";
      const sign = { dict: ": ", object: "=" }[row.shape];
      const items = row.values.map((item, n) => (sign ? row.labels[n] + sign : "") + write(item, [...inside, value]));
      const text = [...items, ...(row.more ? ["…"] : [])].join(", ");
      if (row.shape === "tuple") return items.length === 1 ? `(${text},)` : `(${text})`;
      if (row.shape === "object" || (/^(frozen)?set$/.test(row.name) && !items.length)) return `${row.name}(${text})`;
      return row.shape === "list" ? `[${text}]` : `{${text}}`;
    };
    return write(value, []);
  }

  // The variables that the innermost frame can change, as text. The object of a method is given field by field.
  function variables(stack, rows) {
    const pairs = (row) => row?.labels.map((name, n) => [name, row.values[n] ?? ""]) ?? [];
    const own = pairs(rows.get(stack.at(-1)));
    const isOwn = ([name, value]) => own.some(([other, held]) => name === other || (typeof value === "number" && value === held));
    const global = rows.get(stack[0])?.name ? [] : pairs(rows.get(stack[0])).filter((pair) => !isOwn(pair));
    const named = [...own, ...global].flatMap(([name, value]) => {
      const isOpened = isSelf(name) && rows.get(value)?.shape === "object";
      return isOpened ? pairs(rows.get(value)).map(([field, held]) => [`${name}.${field}`, held]) : [[name, value]];
    });
    return new Map(named.map(([name, value]) => [name, written(value, rows)]));
  }

  // What the case or a caller calls the object of a method, or else its number in the drawing.
  function receiver(step, rows, names) {
    const { labels = [], values } = rows.get(step.frames.at(-1)) ?? {};
    if (!isSelf(labels[0])) return null;
    const outer = step.frames.slice(0, -1).reverse().map((id) => rows.get(id));
    const known = outer.flatMap((row) => row?.labels.filter((name, n) => row.values[n] === values[0] && name !== labels[0]) ?? []);
    return known[0] ?? names.get(values[0]);
  }

  // Keeps each frame's running loops, with the variables as they were before each turn.
  function followLoops(step, frame) {
    const isIn = (line, loop) => loop.head <= line && line <= loop.end;
    // A variable of the loop's body may be gone when its turn ends, so each keeps the last value that it had.
    for (const loop of frame.loops) loop.values = new Map([...loop.values, ...frame.variables]);
    const note = (loop) => loop.rows.push({ step, values: loop.values, turn: loop.turns, printed: loop.printed });
    let loop = frame.loops.at(-1);
    if (loop?.atHead && step.what !== "call") {
      loop.atHead = false;
      if (isIn(step.next, loop)) Object.assign(step, { begins: loop, turn: (loop.turns += 1) });
      else step.endsLoop = true;
    }
    for (; loop && !isIn(step.next, loop); loop = frame.loops.at(-1)) {
      if (loop.rows.at(-1).turn < loop.turns) note(loop); // it was left in the middle of a turn
      frame.finished = Object.assign(frame.loops.pop(), { exit: step });
    }
    if (step.loopEnd) {
      if (loop?.head !== step.next) {
        loop = { head: step.next, end: step.loopEnd, turns: 0, rows: [], values: frame.variables, printed: "" };
        loop.isPartial = step.what === "gap" || isIn(step.line, loop) || (!step.line && frame.isPartial);
        frame.loops.push(loop);
      }
      note(loop);
      Object.assign(loop, { atHead: true, values: frame.variables, printed: "" });
    }
  }

  // `known` is where the steps of calls were cut off.
  function lineSteps(lines, steps, known) {
    const [rows, names, counts] = [new Map(), new Map(), new Map()];
    let [stack, frames, done] = [[], new Map(), 0];
    const made = lines.map(([what, line, next, loopEnd, upTo, level, newStack, changes, printed, value, drawn = 0]) => {
      stack = newStack || stack;
      const changed = changes.map(([id, shape, name, labels, values, more]) => [id, { shape, name, labels, values, more }]);
      const isNew = what === "call";
      const caller = isNew ? frames.get(stack.at(-2)) : null;
      for (const [id, row] of changed) {
        rows.set(id, row);
        if (row.shape === "frame" || names.has(id)) continue;
        counts.set(row.name, (counts.get(row.name) ?? 0) + 1);
        names.set(id, row.name.startsWith("class ") ? row.name : `${row.name} ${counts.get(row.name)}`);
      }
      if (what === "gap") frames = new Map();
      if (!frames.has(stack.at(-1))) frames.set(stack.at(-1), { loops: [], variables: new Map(), isPartial: !isNew });
      const frame = frames.get(stack.at(-1));
      const event = steps.slice(done, upTo).findLast((step) => step.what !== "print");
      const step = { what, line: line || caller?.next || 0, next, loopEnd, level, frames: stack, changed, printed, value, event, drawn };
      Object.assign(step, { done: (done = upTo), running: upTo < known ? steps[upTo - 1]?.running : null, name: rows.get(stack.at(-1))?.name });
      if (what !== "line" && event?.ends) step.ends = event.ends;
      if (event?.what === "write" || event?.what === "read") step.index = event.index;
      if (value !== null) step.text = written(value, rows);
      if (isNew && !step.name?.startsWith("new ")) step.receiver = receiver(step, rows, names);
      // The call tree names the object too.
      if (step.receiver && event?.what === "call" && event === step.running) event.receiver = step.receiver;
      const now = variables(stack, rows);
      step.news = frame.next ? [...now].filter(([name, text]) => frame.variables.get(name) !== text) : [];
      Object.assign(frame, { variables: now, next });
      for (const id of stack) for (const loop of frames.get(id)?.loops ?? []) loop.printed += printed;
      followLoops(step, frame);
      step.loop = stack.map((id) => frames.get(id)?.loops.at(-1)).findLast(Boolean);
      step.table = frame.loops.at(-1) ?? frame.finished ?? step.loop;
      return step;
    });
    return { made, names };
  }

  // Where lines were left out, the calls stand in for them.
  function of({ steps: stored, lines = [], cut, unfinished, wrong, wrong_line, drawn = [] }) {
    const steps = linked(stored);
    steps.forEach((step, n) => (step.drawn = drawn[n] ?? Infinity));
    const { made, names } = lineSteps(lines, steps, cut ? steps.filter(({ what }) => what !== "stop").length : Infinity);
    const stop = steps.at(-1)?.what === "stop" ? steps.at(-1) : null;
    const calls = stop ? steps.slice(0, -1) : steps;
    const timeline = [];
    let done = 0;
    for (const step of made) {
      if (step.what === "gap") timeline.push(...calls.slice(done, Math.max(step.done - 1, 0)));
      timeline.push(step);
      done = step.done;
    }
    if (unfinished || !made.length) timeline.push(...calls.slice(done));
    const outermost = made.length ? made[0].level - (made[0].running?.level ?? 0) : 0;
    for (const step of steps) step.level += outermost;
    if (stop) {
      const last = unfinished ? null : made.at(-1);
      if (last?.what === "raise") Object.assign(last, { what: "stop", line: stop.line, text: stop.text, done: stop.done, ends: null, running: stop.running });
      else timeline.push(last ? { ...last, ...stop, level: last.level, changed: [], next: 0, begins: null } : stop);
    }
    timeline.forEach((step, n) => (step.position = n + 1));
    const positionOf = (number) => timeline.find((step) => step.done >= number)?.position;
    return { steps, lines, timeline, names, positionOf, wrong: made[wrong_line - 1]?.position ?? (wrong && positionOf(wrong)), hasEvidence: Boolean(wrong_line) };
  }

  return { of, written };
})();
