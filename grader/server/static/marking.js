"use strict";
// It waits for the whole page, since the code comes further down and the replay takes its own copy first.
addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("mark");
  const field = (name) => form.querySelector(`[name=${name}]`);
  const source = document.getElementById("source");
  const lines = source ? [...source.children] : [];

  function fill(values, focus = "comment") {
    for (const [name, value] of Object.entries(values)) {
      if (name === "final") field(name).checked = Boolean(value);
      else field(name).value = value;
    }
    const editing = Boolean(field("mark").value);
    document.getElementById("adding").hidden = editing;
    document.getElementById("editing").hidden = document.getElementById("cancel").hidden = !editing;
    showLine();
    if (focus) field(focus).focus();
  }

  function showLine() {
    lines.forEach((line, at) => line.classList.toggle("now", at + 1 === Number(field("line").value)));
  }

  if (source && !source.closest("#marking")) {
    source.closest("section").hidden = true;
    document.querySelector("#reading h2").after(source);
  }
  lines.forEach((line, at) =>
    line.addEventListener("click", () => getSelection().isCollapsed && fill({ line: at + 1 })),
  );
  field("line").addEventListener("input", showLine);
  document.getElementById("earlier")?.addEventListener("change", (event) => {
    fill(event.target.selectedOptions[0].dataset, null);
  });
  for (const button of document.querySelectorAll("#marking button[data-item]")) {
    button.addEventListener("click", () => fill(button.dataset, button.dataset.mark ? "comment" : "points"));
  }
  document.getElementById("cancel").addEventListener("click", () => {
    fill({ mark: "", version: "", item: "", points: "", line: "", comment: "", final: "" });
    field("target").selectedIndex = 0;
  });
  // The replay takes Space, W and the arrows for its own whenever it is in view.
  for (const name of ["keydown", "keyup"]) {
    document.getElementById("marking").addEventListener(name, (event) => event.stopPropagation());
  }
  // The dashboard's filter travels after the #, and must outlive a save.
  for (const each of document.querySelectorAll("#marking form")) {
    each.setAttribute("action", each.getAttribute("action") + location.hash);
  }
  form.querySelector("[value=next]").formAction = form.getAttribute("action").split("#")[0];
  showLine();
});
