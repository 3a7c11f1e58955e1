// Filters the table. Trace text is only ever read from the document, and never part of this script.
const search = document.getElementById("search");
const rows = Array.from(document.querySelectorAll("tbody tr"), (element) => {
  const cells = Array.from(element.cells, (cell) => cell.textContent);
  return { element, property: cells[1], bindings: cells[3], text: cells.join(" ").toLowerCase() };
});

function show(isWanted) {
  rows.forEach((row) => (row.element.hidden = !isWanted(row)));
  const count = rows.filter((row) => !row.element.hidden).length;
  const matches = count === 1 ? "1 row matches." : `${count.toLocaleString("en")} rows match.`;
  document.getElementById("matches").value = search.value ? matches : "";
}

function showMatches() {
  const words = search.value.toLowerCase().split(/\s+/);
  show((row) => words.every((word) => row.text.includes(word)));
}

// Exact, so that the value 1 does not bring up 10.
function showValue({ property, binding }) {
  search.value = `${property} ${binding}`;
  show((row) => row.property === property && `, ${row.bindings}, `.includes(`, ${binding}, `));
  document.getElementById("violations").scrollIntoView();
}

for (const button of document.querySelectorAll("[data-binding]")) {
  button.addEventListener("click", () => showValue(button.dataset));
}
search.addEventListener("input", showMatches);
search.value = new URLSearchParams(location.search).get("q") ?? "";
showMatches();
