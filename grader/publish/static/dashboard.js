// The filter, the search and the order are kept in the address, so that they survive Back and can be bookmarked.
const byId = (id) => document.getElementById(id);
const table = document.querySelector("#students table");
const headings = [...table.tHead.rows[0].cells];
const controls = [...document.querySelectorAll(".tools [name]")];
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

const rows = [...table.tBodies[0].rows].map((element) => {
  const cells = [...element.cells].map((cell) => cell.textContent.trim());
  const { key, words, tags } = element.dataset;
  const text = plain([...cells.slice(0, 3), words].join(" "));
  return { element, key, cells, text, tags: JSON.parse(tags), link: element.querySelector("a") };
});
let state;

function passes(row) {
  const question = state.get("question");
  const has = (name) =>
    row.tags.some((tag) => tag[0] === name && tag[1] === state.get(name) && (!question || !tag[2] || tag[2] === question));
  return controls.every(({ name }) => name === "search" || !state.has(name) || has(name));
}

// All the rows in order, and those of them that pass the filters and the search.
function select() {
  const column = state.get("sort");
  const ordered = [...rows];
  if (headings[column]) {
    const amount = (text) => (Number.isNaN(parseFloat(text)) ? -1 : parseFloat(text));
    const compare = "numeric" in headings[column].dataset ? (a, b) => amount(a) - amount(b) : collator.compare;
    const direction = state.has("descending") ? -1 : 1;
    ordered.sort((a, b) => direction * compare(a.cells[column], b.cells[column]));
  }
  const words = plain(state.get("search") ?? "").split(/\s+/);
  return [ordered, ordered.filter((row) => passes(row) && words.every((word) => row.text.includes(word)))];
}

const placeIn = (found, index) => `${state}&at=${index + 1}&of=${found.length}`;

function show() {
  const [, found] = select();
  const limit = state.has("all") ? Infinity : Number(table.dataset.firstRows);
  found.forEach((row, index) => {
    row.element.classList.toggle("later", index >= limit);
    if (index < limit) row.link.hash = placeIn(found, index);
  });
  table.tBodies[0].replaceChildren(...found.map((row) => row.element));
  for (const control of controls) {
    const value = state.get(control.name) ?? "";
    if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.value !== value) control.value = value;
  }
  for (const heading of headings) heading.removeAttribute("aria-sort");
  headings[state.get("sort")]?.setAttribute("aria-sort", state.has("descending") ? "descending" : "ascending");
  byId("count").value = `${found.length} / ${rows.length}`;
  byId("more").hidden = found.length <= limit;
  byId("clear").hidden = !controls.some(({ name }) => state.has(name));
}

function change(values) {
  for (const [name, value] of Object.entries(values)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  history.replaceState(null, "", `#${state}`);
  show();
}

function filterBy(values) {
  change(Object.fromEntries(controls.map(({ name }) => [name, values[name]])));
  byId("students").scrollIntoView();
}

// A staff page comes back with its `student`, and with a `step` if it asks for the next or the previous one.
// With `?onward` it asks for the next who is left to mark, and whom no other marker has open.
function arrive() {
  state = new URLSearchParams(location.hash.slice(1));
  const from = rows.find((row) => row.key === state.get("student"));
  const marking = location.search === "?onward=1";
  const step = marking ? 1 : Number(state.get("step"));
  byId("finished").hidden = !state.has("finished");
  for (const name of ["student", "step", "finished"]) state.delete(name);
  if (!from) return show();
  const [ordered, found] = select();
  if (step) {
    // The student may have left the filter since, so the search starts from their place in the whole class.
    const onward = step > 0 ? ordered : ordered.reverse();
    const passing = new Set(found);
    const at = onward.indexOf(from);
    const wanted = (row) => !marking || (row.tags.some(([name]) => name === "mark") && !("taken" in row.element.dataset));
    const next = [...onward.slice(at + 1), ...onward.slice(0, marking ? at : 0)].find((row) => passing.has(row) && wanted(row));
    if (next) {
      document.body.hidden = true;
      next.link.hash = placeIn(found, found.indexOf(next));
      return location.replace(next.link.href);
    }
    if (marking) return location.replace(`${location.pathname}#${state}&finished=1&student=${encodeURIComponent(from.key)}`);
  }
  change(found.indexOf(from) >= Number(table.dataset.firstRows) ? { all: "1" } : {});
  (byId("finished").hidden ? (from.element.isConnected ? from.element : table) : byId("finished")).scrollIntoView({ block: "center" });
  from.link.focus({ preventScroll: true });
}

for (const heading of headings) {
  heading.addEventListener("click", () => {
    const descending = heading.getAttribute("aria-sort") === "ascending" ? "1" : "";
    change({ sort: String(heading.cellIndex), descending });
  });
}
for (const control of controls) {
  const value = () => (control.type === "checkbox" && !control.checked ? "" : control.value);
  control.addEventListener("input", () => change({ [control.name]: value() }));
}
for (const link of document.querySelectorAll('a[href="#students"]')) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    filterBy(link.dataset);
  });
}
byId("clear").addEventListener("click", () => filterBy({}));
byId("more").addEventListener("click", () => change({ all: "1" }));
addEventListener("hashchange", arrive);
document.querySelector(".tools").hidden = false;
arrive();
