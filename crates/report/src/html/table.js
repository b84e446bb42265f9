// Sorts and filters the table of models. Only a page of rows is laid out, so thousands stay quick.
const PAGE = 200;

const body = /** @type {HTMLTableSectionElement} */ (document.querySelector("tbody"));
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const more = /** @type {HTMLElement} */ (document.getElementById("more"));
const count = /** @type {HTMLElement} */ (document.getElementById("count"));
const heads = [...document.querySelectorAll("th")];
const rows = [...body.rows].map((row) => ({
  row,
  text: [...row.cells].filter((cell) => !cell.dataset.n).map((cell) => cell.textContent).join(" ").toLowerCase(),
}));
let shown = PAGE;

/** @returns {void} */
function draw() {
  const words = filter.value.toLowerCase().split(/\s+/);
  const found = rows.filter(({ text }) => words.every((word) => text.includes(word)));
  const page = found.slice(0, shown).map(({ row }) => row);
  page.forEach((row) => row.removeAttribute("hidden"));
  body.replaceChildren(...page);
  count.textContent = `${page.length} shown of ${found.length}`;
  more.hidden = page.length === found.length;
}

/**
 * Numbers start with the largest, and text with the first.
 * @param {number} column
 * @returns {void}
 */
function sort(column) {
  const isNumber = rows.some(({ row }) => row.cells[column].dataset.n);
  const was = heads[column].ariaSort;
  const isRising = was ? was === "descending" : !isNumber;
  heads.forEach((head) => head.removeAttribute("aria-sort"));
  heads[column].ariaSort = isRising ? "ascending" : "descending";
  /** @type {(row: HTMLTableRowElement) => number | string} */
  const key = (row) => (isNumber ? Number(row.cells[column].dataset.n ?? -Infinity) : (row.cells[column].textContent ?? ""));
  const keys = new Map(rows.map(({ row }) => [row, key(row)]));
  rows.sort((a, b) => {
    const [first, second] = [keys.get(a.row) ?? "", keys.get(b.row) ?? ""];
    return (Number(first > second) - Number(first < second)) * (isRising ? 1 : -1);
  });
  draw();
}

heads.forEach((head, column) => head.addEventListener("click", () => sort(column)));
filter.addEventListener("input", () => {
  shown = PAGE;
  draw();
});
for (const link of document.querySelectorAll("a[data-filter]")) {
  link.addEventListener("click", () => {
    filter.value = link.getAttribute("data-filter") ?? "";
    filter.dispatchEvent(new Event("input"));
  });
}
more.addEventListener("click", () => {
  shown += 5 * PAGE;
  draw();
});
draw();
