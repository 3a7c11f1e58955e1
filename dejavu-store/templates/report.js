// Filters the table. Trace text is only ever read from the document, and never part of this script.
const search = document.getElementById("search");
const rows = Array.from(document.querySelectorAll("tbody tr"), (row) => ({
  row,
  text: Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase(),
}));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { row, text } of rows) {
    row.hidden = !words.every((word) => text.includes(word));
  }
  const count = rows.filter(({ row }) => !row.hidden).length;
  const matches = count === 1 ? "1 row matches." : `${count.toLocaleString("en")} rows match.`;
  document.getElementById("matches").value = words.length > 0 ? matches : "";
}

search.addEventListener("input", filter);
for (const button of document.querySelectorAll("[data-search]")) {
  button.addEventListener("click", () => {
    search.value = button.dataset.search;
    filter();
    document.getElementById("violations").scrollIntoView();
  });
}
search.value = new URLSearchParams(location.search).get("q") ?? "";
filter();
