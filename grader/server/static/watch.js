"use strict";
{
  const box = document.getElementById("watch");
  let seconds = Number(box.dataset.seconds);
  let busy = false;
  // On a page that only waits there is nothing to interrupt.
  if (box.dataset.state !== "waiting") {
    for (const name of ["scroll", "keydown", "pointerdown"]) addEventListener(name, () => (busy = true));
  }
  // A reload would cancel a request that is on its way, and that may be a hand-in.
  for (const name of ["submit", "beforeunload"]) addEventListener(name, () => (busy = true));
  box.querySelector("button").addEventListener("click", () => location.reload());

  async function look() {
    const answer = document.hidden ? null : await fetch(box.dataset.url).catch(() => null);
    const state = answer?.ok ? (await answer.json()).state : box.dataset.state;
    const gone = [401, 404].includes(answer?.status);
    if (state === box.dataset.state && !gone) {
      seconds = Math.min(seconds * 1.3, 5); // a long queue is not made longer by asking
      setTimeout(look, seconds * 1000);
    } else if ("reload" in box.dataset && !busy) location.reload();
    else box.firstElementChild.hidden = false;
  }
  setTimeout(look, seconds * 1000);
}
