// Draws the frames with their variables, what those refer to, and the table of a loop's turns.
const textOf = (name, className, textContent) => element(name, { className, textContent });

function variablesPanel({ timeline, lines, names, top_level }, words) {
  const panel = byId("variables");
  byId("memory").hidden = byId("arrows").hidden = !lines.length;
  const rowsAt = (position) => new Map(timeline.slice(0, position).flatMap((step) => step.changed ?? []));

  // How many references lead to each container or object, in the order in which they are drawn.
  function references(roots, rows) {
    const counts = new Map();
    const visit = (value) => {
      if (typeof value !== "number" || !rows.has(value)) return;
      counts.set(value, (counts.get(value) ?? 0) + 1);
      if (counts.get(value) === 1) rows.get(value).values.forEach(visit);
    };
    roots.forEach(visit);
    return counts;
  }

  function draw(step, rows, before) {
    const held = [step.value, ...[...step.frames].reverse().flatMap((id) => rows.get(id)?.values ?? [])];
    const counts = references(held, rows);
    // A container that only one other refers to is drawn inside that one.
    const isInside = (id) => counts.get(id) === 1 && !held.includes(id) && rows.get(id).shape !== "object";
    // A short tuple of plain values cannot change, so sharing it means nothing.
    const isText = (id) => !rows.has(id) || (rows.get(id).shape === "tuple" && rows.get(id).values.length < 5 && rows.get(id).values.every((item) => typeof item === "string"));

    function slot(value, isChanged) {
      const made = element("span", { className: isChanged ? "value changed" : "value" });
      if (isText(value)) made.append(timelines.written(value, rows));
      else if (isInside(value)) made.append(contents(value));
      else {
        made.append(textOf("span", "reference", names.get(value)));
        made.firstChild.dataset.to = value;
      }
      return made;
    }

    function contents(id) {
      const [row, old] = [rows.get(id), before.get(id)];
      const isChanged = (value, n) => {
        if (!old) return row.shape === "frame" && step.what !== "gap";
        if (row.shape === "set") return !old.values.includes(value);
        return old.values[row.labels.length ? old.labels.indexOf(row.labels[n]) : n] !== value;
      };
      const slots = row.values.map((value, n) => slot(value, isChanged(value, n)));
      const more = row.more ? [textOf("span", "muted", fill(words.moreValues, { count: row.more }))] : [];
      if (!["list", "tuple", "set"].includes(row.shape)) {
        const pairs = slots.flatMap((value, n) => [textOf("span", "name", row.labels[n]), value]);
        return element("div", { className: "fields" }, ...pairs, ...more, ...(pairs.length || row.shape !== "dict" ? [] : ["{ }"]));
      }
      if (row.shape !== "set") slots.forEach((value, n) => (value.dataset.index = n));
      const empty = slots.length ? [] : [timelines.written(id, rows)];
      const hasShrunk = old && old.values.length > row.values.length;
      return element("div", { className: `items ${row.shape}${hasShrunk ? " changed" : ""}` }, ...slots, ...more, ...empty);
    }

    function frame(id, n) {
      const row = rows.get(id);
      const isTop = n === step.frames.length - 1;
      const skipped = n === 1 ? step.level - step.frames.length : 0;
      const note = skipped > 0 ? [textOf("p", "muted", fill(words.moreCalls, { count: skipped }))] : [];
      if (!row || (!row.name && !row.values.length && !isTop)) return note;
      const fields = contents(id);
      if (isTop && step.value !== null) fields.append(textOf("span", "name answer", words.returns), slot(step.value, true));
      const body = fields.children.length ? fields : textOf("p", "muted", words.noVariables);
      return [...note, element("div", { className: isTop ? "frame top" : "frame" }, textOf("b", "", row.name || top_level || words.topLevel), body)];
    }

    const boxes = [...counts.keys()].filter((id) => !isInside(id) && !isText(id)).map((id) => {
      const box = element("div", { className: "object" }, textOf("b", "", names.get(id)), contents(id));
      box.dataset.id = id;
      return box;
    });
    return [element("div", { className: "frames" }, ...step.frames.flatMap(frame).reverse()), element("div", { className: "heap" }, ...boxes)];
  }

  // From a frame an arrow goes across. From an object it goes round the right side.
  function arrows(drawing) {
    const origin = drawing.getBoundingClientRect();
    const boxes = new Map([...drawing.querySelectorAll(".object")].map((box) => [box.dataset.id, box.getBoundingClientRect()]));
    const paths = [...drawing.querySelectorAll(".reference")].map((reference) => {
      const [from, to] = [reference.getBoundingClientRect(), boxes.get(reference.dataset.to)];
      const isAcross = Boolean(reference.closest(".frames"));
      const [x, y] = [from.right - origin.left, from.top + from.height / 2 - origin.top];
      const [toX, toY] = [(isAcross ? to.left : to.right) - origin.left, to.top + 11 - origin.top];
      const bend = isAcross ? toX - 22 : Math.max(x, toX) + 26;
      const tip = isAcross ? -5 : 5;
      const curve = isAcross ? `C${x + 18},${y} ${bend},${toY}` : `C${bend},${y} ${bend},${toY}`;
      const isFaint = isAcross && !reference.closest(".top");
      return svg("path", { d: `M${x},${y} ${curve} ${toX},${toY} m${tip},-3 l${-tip},3 l${tip},3`, class: isFaint ? "faint" : "" });
    });
    return svg("svg", { "aria-hidden": true }, ...paths);
  }

  return ({ step, position, stack }) => {
    if (!lines.length) return;
    if (!step.frames) {
      const calls = stack.slice(-12).reverse().map((call) => element("div", { className: "frame" }, textOf("b", "", shorten(call.text, 80))));
      return panel.replaceChildren(textOf("p", "muted", position ? words.callsOnly : words.noVariables), ...calls);
    }
    const rows = rowsAt(position);
    const drawing = element("div", { className: "drawing" }, ...draw(step, rows, step.what === "gap" ? rows : rowsAt(position - 1)));
    panel.replaceChildren(drawing);
    drawing.append(arrows(drawing));
    const shown = panel.querySelector(".changed") ?? panel.querySelector(".top b");
    const [box, view] = [shown?.getBoundingClientRect(), panel.getBoundingClientRect()];
    if (box && (box.top < view.top || box.bottom > view.bottom)) panel.scrollTop += box.top - view.top - view.height / 2;
  };
}

// The trace table: a row for each turn so far, and a column for each variable that the loop changes.
function loopPanel({ timeline }, words, goTo, lineName) {
  byId("loop").hidden = !timeline.some(({ begins }) => begins);
  return ({ step, position }) => {
    const loop = step.table;
    byId("loop-name").textContent = loop ? fill(words.loop, { line: lineName(loop.head) }) : words.noLoop;
    if (!loop) return byId("turns").replaceChildren();
    const all = new Set(loop.rows.flatMap(({ values }) => [...values.keys()]));
    const names = [...all].filter((name) => loop.rows.some(({ values }) => values.get(name) !== loop.rows[0].values.get(name)));
    const prints = loop.rows.some(({ printed }) => printed);
    const heads = [words.afterTurn, ...(names.length ? names : all), ...(prints ? [words.printed] : [])];
    const rows = loop.rows.filter((row) => row.step.position <= position).map((row, n) => {
      const turn = loop.isPartial ? "…" : row.turn || words.before;
      const cells = [...(names.length ? names : all)].map((name) => {
        const isChanged = n && row.values.get(name) !== loop.rows[n - 1].values.get(name);
        return textOf("td", isChanged ? "" : "muted", shorten(row.values.get(name) ?? "", 40));
      });
      const printed = prints ? [textOf("td", "", shorten(row.printed.trimEnd().replaceAll("\n", "↵"), 40))] : [];
      return element("tr", { onclick: () => goTo(row.step.position) }, textOf("th", "", turn), ...cells, ...printed);
    });
    byId("turns").replaceChildren(element("table", {}, element("tr", {}, ...heads.map((head) => textOf("th", "", head))), ...rows));
    byId("turns").scrollTop = byId("turns").scrollHeight;
  };
}
