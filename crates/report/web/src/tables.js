// Makes each long table sortable and searchable, and folds it to its first rows.

const FOLDED_ROWS = 12;
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/**
 * The number that a cell shows, as in `-1.42 GiB`, `41.2 M`, `50,000` or `63%`. An empty cell counts as zero.
 * @param {string} text
 * @returns {number}
 */
function figureIn(text) {
  const [digits = "", unit = ""] = text.replaceAll(",", "").split(" ");
  const scale = unit === "M" ? 1e6 : 1024 ** Math.max(0, BYTE_UNITS.indexOf(unit));
  return (Number.parseFloat(digits) || 0) * scale;
}

/**
 * Ties keep their first order.
 * @param {HTMLTableRowElement[]} rows
 * @param {HTMLTableCellElement} heading
 * @returns {HTMLTableRowElement[]}
 */
function sortedBy(rows, heading) {
  const sign = heading.ariaSort === "ascending" ? 1 : -1;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const isText = heading.matches(".text");
  const keyed = rows.map((row) => {
    const text = row.cells[heading.cellIndex]?.textContent ?? "";
    return { row, text, figure: figureIn(text) };
  });
  keyed.sort((a, b) => sign * (isText ? compare(a.text, b.text) : a.figure - b.figure));
  return keyed.map(({ row }) => row);
}

/**
 * A heading's first click puts the largest figure, or the first name, on top. The next reverses that.
 * @param {HTMLTableCellElement[]} headings
 * @param {(heading: HTMLTableCellElement) => void} onSort
 */
function addSortButtons(headings, onSort) {
  for (const heading of headings) {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const ascends = heading.ariaSort ? heading.ariaSort === "descending" : heading.matches(".text");
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = ascends ? "ascending" : "descending";
      onSort(heading);
    });
  }
}

/** @param {Element} grid */
function enliven(grid) {
  const [search, body, sums] = [grid.querySelector("input"), grid.querySelector("tbody"), grid.querySelector("tfoot")];
  const [status, unfold] = [grid.querySelector("output"), grid.querySelector(".status button")];
  if (!search || !body || !sums || !status || !(unfold instanceof HTMLElement)) return;

  const rows = [...body.rows];
  const wordsOf = (/** @type {Element} */ row) => [...row.querySelectorAll(".text")].map((cell) => cell.textContent);
  const texts = new Map(rows.map((row) => [row, wordsOf(row).join(" ").toLowerCase()]));
  let ordered = rows;
  let isFolded = true;

  const show = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const found = ordered.filter((row) => words.every((word) => texts.get(row)?.includes(word)));
    const shown = isFolded ? found.slice(0, FOLDED_ROWS) : found;
    body.replaceChildren(...shown);
    // The sums belong under the whole list.
    sums.hidden = shown.length < rows.length;
    status.value = sums.hidden
      ? `${shown.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows`
      : "";
    unfold.hidden = found.length <= FOLDED_ROWS;
    unfold.textContent = isFolded ? `Show all ${found.length.toLocaleString("en")}` : "Show fewer";
  };
  addSortButtons([...grid.querySelectorAll("th")], (heading) => {
    ordered = sortedBy(rows, heading);
    show();
  });
  search.addEventListener("input", show);
  unfold.addEventListener("click", () => {
    isFolded = !isFolded;
    show();
    if (isFolded) unfold.scrollIntoView({ block: "nearest" });
  });
  search.hidden = rows.length <= FOLDED_ROWS;
  show();
}

document.querySelectorAll(".searchable").forEach(enliven);
