const search = document.getElementById("search");
const students = [...document.querySelectorAll(".student")].map((row) => [row, plain(row.querySelector("span").textContent)]);

function filter() {
  const words = plain(search.value).split(/\s+/);
  for (const [row, text] of students) row.hidden = !words.every((word) => text.includes(word));
}

function reveal() {
  const row = document.getElementById(location.hash.slice(1));
  if (row?.matches(".student")) {
    search.value = "";
    filter();
    row.open = true;
    row.scrollIntoView();
  }
}

search.parentElement.hidden = false;
search.addEventListener("input", filter);
addEventListener("hashchange", reveal);
reveal();
