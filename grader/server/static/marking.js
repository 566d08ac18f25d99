"use strict";
// It waits for the whole page, since the code comes further down and the replay takes its own copy first.
addEventListener("DOMContentLoaded", () => {
  const byId = (id) => document.getElementById(id);
  const panel = byId("marking");
  const form = byId("mark");
  const field = (name) => form.querySelector(`[name=${name}]`);
  const listings = [...document.querySelectorAll("ol[data-file]")];
  // Work of one file has no list of files to choose from, and its marks name none.
  const paths = field("file").options;

  // What the marker typed is never replaced in silence by a comment that is stored anyway.
  let filledIn = "";
  const ownComment = () => (field("comment").value === filledIn ? "" : field("comment").value.trim());

  function fill({ reach, ...values }, focus = "comment") {
    for (const [name, value] of Object.entries(values)) {
      if (name === "final") field(name).checked = Boolean(value);
      else if (name === "file" && paths) chooseFile(value || paths[0].value);
      else field(name).value = value;
    }
    const editing = Boolean(field("mark").value);
    byId("adding").hidden = editing;
    byId("editing").hidden = byId("cancel").hidden = !editing;
    if (reach !== undefined) {
      byId("reach").hidden = !reach;
      byId("reach").lastElementChild.textContent = reach;
    }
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

  const files = byId("files");
  if (files) {
    byId("code-heading").after(...files.querySelectorAll(":scope > :not(h2, #unlisted)"));
    files.hidden = true;
  }
  for (const listing of listings) {
    listing.addEventListener("click", ({ target }) => {
      const line = [...listing.children].indexOf(target.closest("li")) + 1;
      if (line && getSelection().isCollapsed) fill({ file: paths ? listing.dataset.file : "", line });
    });
  }
  for (const name of ["file", "line"]) field(name).addEventListener("input", showLine);

  // A link to a part of the page would put its name in the place of the dashboard's filter.
  byId("jumps")?.addEventListener("click", ({ target }) => {
    const reading = byId("reading");
    const part = byId(target.dataset.to);
    if (part && reading.scrollHeight > reading.clientHeight) reading.scrollTop = part.offsetTop;
    else part?.scrollIntoView();
    reading.focus({ preventScroll: true });
  });

  // An earlier comment brings its item and points, but never over what the marker typed.
  let brought = {};
  byId("earlier")?.addEventListener("change", ({ target }) => {
    if (!target.selectedIndex) return;
    const { comment, ...rest } = target.selectedOptions[0].dataset;
    const untyped = ([name]) => ["", brought[name]].includes(field(name).value);
    brought = Object.fromEntries(Object.entries(rest).filter(untyped));
    const own = ownComment();
    fill({ comment: own ? `${own}\n${comment}` : comment, ...brought }, null);
    filledIn = comment;
  });
  byId("cancel").addEventListener("click", () => {
    fill({ mark: "", version: "", item: "", points: "", file: "", line: "", comment: "", final: "", reach: "" });
    field("target").selectedIndex = 0;
  });

  // The rubric. Its changes go to the server one after another, and the page stays where it is.
  const items = [...panel.querySelectorAll(".item")];
  let current;
  let sent = Promise.resolve(true);
  let unsent = 0;

  function choose(item, scroll = true) {
    current = item;
    for (const other of items) other.classList.toggle("current", other === item);
    if (scroll) item?.scrollIntoView({ block: "nearest" });
  }

  function give(item, level) {
    for (const button of item.querySelectorAll(".level")) button.setAttribute("aria-pressed", button === level);
    item.classList.add("saving");
    const wanted = { points: item.elements.points.value, level: level?.value ?? "" };
    unsent += 1;
    sent = sent.then((well) => well && send(item, wanted)).finally(() => (unsent -= 1));
  }

  async function send(item, wanted) {
    const body = new URLSearchParams({ ...Object.fromEntries(new FormData(item)), ...wanted });
    if (byId("whole-team")?.checked) body.set("team", "1");
    const answer = await fetch(form.getAttribute("action"), { method: "POST", body }).catch(() => null);
    if (!answer?.ok) return showRefusal(body);
    const page = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of ["#progress", "#given", "#whose", "#sum", "body > header", ".site.top"]) {
      document.querySelector(part)?.replaceWith(page.querySelector(part) ?? "");
    }
    const now = page.getElementById(item.id);
    for (const name of ["versions", "points"]) item.elements[name].value = now.elements[name].value;
    item.querySelector("h3").replaceWith(now.querySelector("h3"));
    item.classList.remove("saving");
    item.toggleAttribute("data-open", "open" in now.dataset);
    fit();
    return true;
  }

  // Sent as an ordinary form, it is refused again, with a whole page that says why and shows what is there now.
  function showRefusal(body) {
    const plain = Object.assign(document.createElement("form"), { method: "post", hidden: true });
    plain.setAttribute("action", form.getAttribute("action") + location.hash);
    for (const [name, value] of body) plain.append(Object.assign(document.createElement("input"), { name, value }));
    leaving = true;
    document.body.appendChild(plain).submit();
    return false;
  }

  function step(by) {
    const next = items[items.indexOf(current) + by];
    if (next) choose(next);
    const typing = next && !next.querySelector(".level");
    (typing ? next.elements.points : byId("reading")).focus({ preventScroll: true });
    if (typing) next.elements.points.select();
  }

  for (const item of items) {
    item.addEventListener("focusin", () => choose(item, false));
    item.elements.points.addEventListener("change", () => give(item));
    item.elements.points.addEventListener("keydown", (event) => {
      const by = { Enter: 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!by) return;
      event.preventDefault();
      event.stopPropagation();
      step(by);
      // Enter on a number that was given for earlier work confirms it.
      const unchanged = "open" in item.dataset && event.target.value && !item.matches(".saving");
      if (event.key === "Enter" && unchanged) give(item, item.querySelector("[aria-pressed=true]"));
    });
    item.addEventListener("submit", (event) => {
      event.preventDefault();
      choose(item, false);
      give(item, event.submitter);
      step(1);
    });
  }

  panel.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return byId("reading").focus();
    const onward = () => form.requestSubmit(panel.querySelector("[value=next]"));
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.contains(event.target)) return onward();
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), textarea, select")) return;
    const level = /^[1-9]$/.test(event.key) && current?.querySelectorAll(".level")[event.key - 1];
    if (level) level.click();
    else if (event.code === "KeyC") field("comment").focus();
    else if (event.key === "Enter" && event.target === byId("reading") && !event.repeat) onward();
    else if (items.length > 1 && ["ArrowDown", "ArrowUp"].includes(event.key)) step(event.key === "ArrowUp" ? -1 : 1);
    else return;
    event.preventDefault();
  });
  // The replay takes Space, W and the arrows for its own whenever it is in view.
  for (const name of ["keydown", "keyup"]) panel.addEventListener(name, (event) => event.stopPropagation());

  panel.addEventListener("click", ({ target }) => {
    if (!target.matches(".edit") || (ownComment() && !confirm(form.dataset.unsent))) return;
    fill({ ...target.dataset });
    filledIn = field("comment").value;
  });
  let leaving = false;
  addEventListener("beforeunload", (event) => unsent && !leaving && event.preventDefault());
  panel.addEventListener("submit", (event) => {
    const { target, submitter } = event;
    if (event.defaultPrevented) return;
    if (unsent) {
      event.preventDefault();
      return sent.then((well) => well && setTimeout(() => target.requestSubmit(submitter)));
    }
    // The dashboard's filter travels after the #, and must outlive a save.
    target.setAttribute("action", target.getAttribute("action").split("#")[0] + location.hash);
    const state = new URLSearchParams(location.hash.slice(1));
    for (const name of ["at", "of", "all"]) state.delete(name);
    field("filter").value = state;
    if (target.matches(".given") && byId("whole-team")?.checked) {
      target.append(Object.assign(document.createElement("input"), { type: "hidden", name: "team", value: "1" }));
    }
  });

  setInterval(async () => {
    const answer = await fetch(panel.dataset.markers).catch(() => null);
    const others = answer?.ok ? (await answer.json()).others : [];
    byId("others").hidden = !others.length;
    byId("others").lastElementChild.textContent = others.join(", ");
  }, 10_000);

  function fit() {
    panel.style.setProperty("--above", `${panel.offsetTop}px`);
  }
  addEventListener("resize", fit);
  fit();
  form.addEventListener("restored", () => fill({}, null));
  fill({}, null);
  choose(panel.querySelector("[data-refused]") ?? panel.querySelector("[data-open]") ?? items[0], false);
  const typing = current && "open" in current.dataset && !current.querySelector(".level");
  (typing ? current.elements.points : byId("reading")).focus({ preventScroll: true });
});
