"use strict";
function useLink() {
  if (location.hash.length < 2) return;
  const form = document.getElementById("sign-in");
  form.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname); // so that the Back button does not sign in again
  form.submit();
}
addEventListener("hashchange", useLink);
useLink();
