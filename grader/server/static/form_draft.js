"use strict";
{
  // Keeps a draft of the form in which this script stands, less the fields that are marked `data-fresh`.
  const form = document.currentScript.closest("form");
  const settings = JSON.parse(document.currentScript.previousElementSibling.textContent);
  const fields = () => [...form.querySelectorAll(":is(input, select, textarea)[name]:not([name=csrf_token], [name=draft], [type=file], [data-fresh])")];
  const isTicked = ({ type }) => type === "checkbox" || type === "radio";
  const nameOf = (field) => (isTicked(field) ? `${field.name}=${field.value}` : field.name);
  const values = () => Object.fromEntries(fields().map((field) => [nameOf(field), isTicked(field) ? "✓".repeat(field.checked) : field.value]));
  const untouched = values();
  const hasText = () => [...form.querySelectorAll("textarea")].some(({ value }) => value.trim());
  // The server removes the draft when it takes the form, so what changes after sending is no longer saved.
  let sent;
  const read = () => sent ?? (hasText() ? values() : {});

  function write(texts) {
    for (const field of fields()) {
      const text = texts[nameOf(field)] ?? untouched[nameOf(field)];
      if (isTicked(field)) field.checked = Boolean(text);
      else if (text !== undefined) field.value = text;
    }
    if (Object.keys(texts).length) form.closest("details")?.setAttribute("open", "");
    form.dispatchEvent(new Event("restored"));
  }

  if (settings.texts) write(settings.texts);
  const draft = keepDraft(form.querySelector(".draft"), settings, { read, write });
  // A click anywhere may have made a script fill in the form.
  let last = JSON.stringify(read());
  const look = () => last !== (last = JSON.stringify(read())) && draft.changed();
  addEventListener("input", () => (sent = null), true);
  for (const name of ["input", "change", "click"]) addEventListener(name, look);

  form.addEventListener("submit", async (event) => {
    if (draft.isSaved()) return void (sent = read());
    event.preventDefault();
    if (await draft.save()) setTimeout(() => form.requestSubmit(event.submitter));
  });
}
