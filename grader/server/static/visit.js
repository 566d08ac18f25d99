"use strict";
{
  // When one tab signs out, or someone else signs in, the tabs that are still open show nothing more of that visit.
  const { tag, home } = document.currentScript.dataset;
  const tabs = new BroadcastChannel(`visit ${home}`);
  window.leaveVisit = () => {
    document.body.hidden = true;
    location.replace(home);
  };
  // Opening one's link again outdates the forms of the other tabs, Sign out among them, so each page shares its token.
  const tokens = document.getElementsByName("csrf_token");
  tabs.onmessage = ({ data }) => (data.tag === tag ? tokens.forEach((field) => (field.value = data.token)) : leaveVisit());
  tabs.postMessage({ tag, token: tokens[0].value });
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

  // Another tab, or a page that was left, may have a copy that the server lacks. drafts.js names the copies.
  function hasCopies() {
    try {
      return Object.keys({ ...localStorage, ...sessionStorage }).some((name) => name.startsWith(`draft ${tag} `));
    } catch {
      return false; // a frame in another site may have no storage
    }
  }

  // The other tabs are told only afterwards. One that left any sooner would load the front page still signed in.
  async function signOut(form) {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form), redirect: "manual" }).catch(() => null);
    tabs.postMessage({});
    if (response?.type === "opaqueredirect") leaveVisit();
    else form.submit(); // shows what went wrong
  }

  for (const form of document.currentScript.closest("nav").querySelectorAll("form")) {
    let hasWaited = false;
    form.addEventListener("submit", async (event) => {
      if (hasWaited) return;
      event.preventDefault();
      const saved = await Promise.all((window.unsavedDrafts ?? []).map((save) => save()));
      if (form.id !== "sign-out") {
        hasWaited = true;
        setTimeout(() => form.requestSubmit(event.submitter));
      } else if ((saved.every(Boolean) && !hasCopies()) || confirm(form.dataset.unsaved)) signOut(form);
    });
  }
}
