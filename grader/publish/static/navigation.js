"use strict";
// Only the dashboard knows the class, and pages on a disk cannot share storage in every browser. So the filter
// travels in the address, and a step goes by way of the dashboard, which passes it on to the right student.
{
  const nav = document.getElementById("neighbours");
  const overview = document.getElementById("overview");
  const state = new URLSearchParams(location.hash.slice(1));
  const [at, of] = ["at", "of"].map((name) => Number(state.get(name)));
  state.delete("at");
  state.delete("of");
  state.set("student", nav.dataset.student);
  overview.hash = state;
  if (of) nav.querySelector("span").textContent = `${at} / ${of}`;
  for (const link of nav.querySelectorAll("[data-step]")) {
    const next = at + Number(link.dataset.step);
    if (!of || (next >= 1 && next <= of)) link.href = `${overview.href}&step=${link.dataset.step}`;
    link.hidden = false;
  }
}
