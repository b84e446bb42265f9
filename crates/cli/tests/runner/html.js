// What html.rs does inside a report.

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);
}

/**
 * Once the page has loaded, leaves a function's result in it, as JSON in hex, which needs no escaping.
 * @param {() => unknown} ask
 * @returns {void}
 */
export function answer(ask) {
  addEventListener("load", () => {
    const bytes = new TextEncoder().encode(JSON.stringify(ask()));
    document.body.dataset.answer = [...bytes].map((byte) => byte.toString(16)).join(" ");
  });
}

/** @returns {object} */
export function outline() {
  const card = all(".model")[0];
  const pictures = [...card.querySelectorAll("img")];
  return {
    title: document.title,
    headings: all("h2").map((heading) => heading.textContent),
    firstCard: all("h3", card)[0].textContent,
    text: card.textContent,
    pictures: {
      drawn: pictures.filter((picture) => picture.naturalWidth > 0).length,
      first: pictures[0].alt,
    },
    bars: all("td:nth-child(5) i").map((bar) => `${bar.className} ${bar.style.getPropertyValue("--w")}`),
    brokenLinks: all("a").filter((link) => all(link.getAttribute("href") ?? "").length !== 1).length,
    fetched: all("[src]:not([src^='data:']), link").length,
  };
}

/**
 * The count and the first rows, after each thing that a reader does.
 * @returns {(string | null)[][]}
 */
export function useTable() {
  const filter = /** @type {HTMLInputElement} */ (all("#filter")[0]);
  /** @type {(text: string) => void} */
  const type = (text) => {
    filter.value = text;
    filter.dispatchEvent(new Event("input"));
  };
  const triangles = all("th button").find((button) => button.textContent === "triangles");
  const steps = [
    () => {},
    () => triangles?.click(),
    () => triangles?.click(),
    () => all("#more")[0].click(),
    () => type("PASS 4321"),
    () => type("fail 4321"),
    () => all("a[data-filter]")[0].click(),
  ];
  return steps.map((step) => {
    step();
    const shown = all("tbody td:first-child").filter((cell) => cell.checkVisibility());
    return [all("#count")[0], ...shown.slice(0, 2)].map((cell) => cell.textContent);
  });
}
