const search = document.getElementById("search");
const noted = document.getElementById("noted");
const students = [...document.querySelectorAll(".student")].map((row) => [row, plain(row.querySelector("span").textContent)]);

function filter() {
  const words = plain(search.value).split(/\s+/);
  for (const [row, text] of students) {
    row.hidden = !words.every((word) => text.includes(word)) || (noted.checked && !row.querySelector("summary mark"));
  }
}

function reveal() {
  const row = document.getElementById(location.hash.slice(1));
  if (row?.matches(".student")) {
    search.value = "";
    noted.checked = false;
    filter();
    row.open = true;
    row.scrollIntoView();
  }
}

search.parentElement.hidden = false;
search.parentElement.addEventListener("input", filter);
addEventListener("hashchange", reveal);
reveal();
