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

  for (const form of document.currentScript.closest("nav").querySelectorAll("form")) {
    let isSaved = false;
    form.addEventListener("submit", async (event) => {
      if (window.unsavedDrafts && !isSaved) {
        event.preventDefault();
        await Promise.all(unsavedDrafts.map((save) => save()));
        isSaved = true;
        setTimeout(() => form.requestSubmit(event.submitter));
      } else if (form.id === "sign-out") tabs.postMessage({});
    });
  }
}
