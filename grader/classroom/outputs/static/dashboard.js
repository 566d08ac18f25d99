"use strict";
const byId = (id) => document.getElementById(id);
const table = document.querySelector("#students table");
const body = table.tBodies[0];
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

// Without case or accents, and with Korean syllables taken apart, so that half-typed ones match.
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const rows = [...body.rows].map((element) => {
  element.classList.remove("later");
  const cells = [...element.cells].map((cell) => cell.textContent.trim());
  return { element, cells, text: plain([...cells, element.querySelector("a").title].join(" ")) };
});
let limit = Number(table.dataset.firstRows);
let group = "";

function show() {
  const words = plain(byId("search").value).split(/\s+/);
  const inGroup = ({ dataset }) => !group || dataset.cause === group || dataset.status === group;
  const found = rows.filter((row) => inGroup(row.element) && words.every((word) => row.text.includes(word)));
  body.replaceChildren(...found.slice(0, limit).map((row) => row.element));
  byId("count").value = `${found.length} / ${rows.length}`;
  byId("more").hidden = found.length <= limit;
  byId("filter").hidden = !group;
  byId("filter").textContent = `${group} ✕`;
}

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const amount = (text) => (Number.isNaN(parseFloat(text)) ? -1 : parseFloat(text));
  const compare = "numeric" in heading.dataset ? (a, b) => amount(a) - amount(b) : collator.compare;
  rows.sort((a, b) => direction * compare(a.cells[heading.cellIndex], b.cells[heading.cellIndex]));
  show();
}

function showGroup(name) {
  group = name;
  byId("search").value = "";
  show();
}

for (const heading of table.tHead.rows[0].cells) heading.onclick = () => sortBy(heading);
for (const link of document.querySelectorAll("[data-show]")) link.onclick = () => showGroup(link.dataset.show);
byId("filter").onclick = () => showGroup("");
byId("search").oninput = show;
byId("more").onclick = () => {
  limit = Infinity;
  show();
};
document.querySelector(".tools").hidden = false;
show();
