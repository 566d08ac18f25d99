"use strict";
// It waits for the whole page, since the code comes further down and the replay takes its own copy first.
addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("mark");
  const field = (name) => form.querySelector(`[name=${name}]`);
  const listings = [...document.querySelectorAll("ol[data-file]")];
  // Work of one file has no list of files to choose from, and its marks name none.
  const paths = field("file").options;

  function fill(values, focus = "comment") {
    for (const [name, value] of Object.entries(values)) {
      if (name === "final") field(name).checked = Boolean(value);
      else if (name === "file" && paths) chooseFile(value || paths[0].value);
      else field(name).value = value;
    }
    const editing = Boolean(field("mark").value);
    document.getElementById("adding").hidden = editing;
    document.getElementById("editing").hidden = document.getElementById("cancel").hidden = !editing;
    showLine();
    if (focus) field(focus).focus();
  }

  // A mark on earlier work may name a file that is gone.
  function chooseFile(path) {
    if (![...paths].some(({ value }) => value === path)) paths.add(new Option(path, path));
    field("file").value = path;
  }

  function showLine() {
    document.querySelector("#reading .now")?.classList.remove("now");
    const listing = paths ? listings.find(({ dataset }) => dataset.file === field("file").value) : listings[0];
    const line = listing?.children[field("line").value - 1];
    line?.classList.add("now");
    line?.closest("details")?.setAttribute("open", "");
  }

  const files = document.getElementById("files");
  if (files) {
    document.querySelector("#reading h2").after(...files.querySelectorAll(":scope > :not(h2, #unlisted)"));
    files.hidden = true;
  }
  for (const listing of listings) {
    listing.addEventListener("click", ({ target }) => {
      const line = [...listing.children].indexOf(target.closest("li")) + 1;
      if (line && getSelection().isCollapsed) fill({ file: paths ? listing.dataset.file : "", line });
    });
  }
  for (const name of ["file", "line"]) field(name).addEventListener("input", showLine);
  document.getElementById("earlier")?.addEventListener("change", (event) => {
    fill(event.target.selectedOptions[0].dataset, null);
  });
  for (const button of document.querySelectorAll("#marking button[data-item]")) {
    button.addEventListener("click", () => fill(button.dataset, button.dataset.mark ? "comment" : "points"));
  }
  document.getElementById("cancel").addEventListener("click", () => {
    fill({ mark: "", version: "", item: "", points: "", file: "", line: "", comment: "", final: "" });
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
