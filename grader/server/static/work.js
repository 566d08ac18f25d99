"use strict";
{
  // A chosen file goes before pasted code, so the box is greyed out while there is one.
  const { files, code } = document.querySelector("#your-work form").elements;
  const show = () => (code.disabled = files.files.length > 0);
  files.addEventListener("input", show);
  addEventListener("pageshow", show);
}
