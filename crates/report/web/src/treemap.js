// Replaces the outline of retained sizes with a treemap. The list under the map offers the same zoom to a keyboard.

/** @typedef {import("d3-hierarchy").HierarchyNode<HTMLElement>} Branch */
/** @typedef {{ left: number, top: number, width: number, height: number }} Box */

const LEVELS_DRAWN = 4;
const HEADING_PX = 22;
const GAP_PX = 3;
/** A smaller box gets no label, and shows no parts. */
const LEGIBLE_PX = { width: 62, height: 20 };

/** @param {Branch} branch @returns {number} */
const bytesOf = (branch) => Number(branch.data.dataset.bytes);

/** @param {Branch} branch @param {string} selector @returns {string} */
const textOf = (branch, selector) => branch.data.querySelector(selector)?.textContent ?? "";

/**
 * `Product.region` for `com.shop.Product.region (under com.shop.Catalog.products)`.
 * @param {Branch} branch
 * @returns {string}
 */
const shortName = (branch) => textOf(branch, "code").replace(/^([a-z_]\w*\.)+(?=[A-Z])| \(under .*/g, "");

/**
 * @param {string} tag
 * @param {string} className
 * @param {(string | Node)[]} children
 * @returns {HTMLElement}
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/**
 * Shares a box among a branch's children.
 * @param {Branch} branch
 * @param {Box} box
 * @returns {[Branch, Box][]}
 */
function tile(branch, { left, top, width, height }) {
  const level = d3.hierarchy(branch, (node) => (node === branch ? node.children : null));
  level.sum((node) => (node === branch ? 0 : bytesOf(node)));
  const layout = /** @type {import("d3-hierarchy").TreemapLayout<Branch>} */ (d3.treemap());
  const tiled = layout.size([width, height]).paddingInner(GAP_PX)(level).children ?? [];
  return tiled.map(({ data, x0, x1, y0, y1 }) => [
    data,
    { left: left + x0, top: top + y0, width: x1 - x0, height: y1 - y0 },
  ]);
}

/**
 * A branch's parts, and theirs while there is room. Each comes before what lies on top of it.
 * @param {Branch} parent
 * @param {Box} room
 * @param {number} levels
 * @returns {Generator<[Branch, Box, boolean]>} with whether its parts are drawn
 */
function* nest(parent, room, levels) {
  for (const [branch, box] of tile(parent, room)) {
    if (!(box.width >= 1 && box.height >= 1)) continue;
    const [width, height] = [box.width - 2 * GAP_PX, box.height - HEADING_PX - GAP_PX];
    const isOpen = levels > 1 && !!branch.children && width >= LEGIBLE_PX.width && height >= LEGIBLE_PX.height;
    yield [branch, box, isOpen];
    if (isOpen) yield* nest(branch, { left: box.left + GAP_PX, top: box.top + HEADING_PX, width, height }, levels - 1);
  }
}

/**
 * @param {[Branch, Box, boolean]} placed
 * @param {number} mapWidth Widths are shares of this, so that the map also fits paper.
 * @returns {HTMLElement}
 */
function drawBox([branch, { left, top, width, height }, isOpen], mapWidth) {
  const box = element("div", `${branch.data.className} ${isOpen ? "open" : "closed"}`);
  const across = (/** @type {number} */ pixels) => `${(100 * pixels) / mapWidth}%`;
  Object.assign(box.style, { left: across(left), width: across(width), top: `${top}px`, height: `${height}px` });
  const [size, share] = [textOf(branch, "b"), textOf(branch, "i")];
  box.title = [textOf(branch, "code"), textOf(branch, "small"), `${size} · ${share}`].join("\n");
  if (width >= LEGIBLE_PX.width && height >= LEGIBLE_PX.height) {
    const words = shortName(branch).split(/(?=[.${])/);
    const name = element("b", "", ...words.flatMap((word) => [word, document.createElement("wbr")]));
    const lines = Math.floor(height / LEGIBLE_PX.height);
    name.style.webkitLineClamp = String(isOpen ? 1 : Math.max(1, Math.min(3, lines - 1)));
    box.append(name);
    if (lines > 1) box.append(element("span", "", width < 2 * LEGIBLE_PX.width ? size : `${size} · ${share}`));
  }
  return box;
}

/** @param {Element} treemap */
function enliven(treemap) {
  const [outline, top, zoom, trail, map, level] = [".outline", "li", ".zoom", ".trail", ".map", ".level"].map(
    (selector) => treemap.querySelector(selector),
  );
  if (!outline || !(top instanceof HTMLElement) || !(zoom instanceof HTMLElement) || !trail || !map || !level) return;
  const partsOf = (/** @type {HTMLElement} */ item) =>
    /** @type {NodeListOf<HTMLElement>} */ (item.querySelectorAll(":scope > details > ol > li"));
  let current = d3.hierarchy(top, partsOf);

  /** @param {HTMLElement} control @param {Branch | null} target @returns {HTMLElement} */
  const zoomsTo = (control, target) => {
    if (!target || target === current) return control;
    control.classList.add("zooms");
    control.addEventListener("click", () => show(target));
    return control;
  };
  const drawMap = () => {
    const room = { left: 0, top: 0, width: map.clientWidth, height: map.clientHeight };
    const boxes = [...nest(current, room, LEVELS_DRAWN)].map((placed) =>
      zoomsTo(drawBox(placed, room.width), placed[0].children ? placed[0] : placed[0].parent),
    );
    map.replaceChildren(...boxes);
  };
  const crumb = (/** @type {Branch} */ branch) => {
    const size = branch === current ? `: ${textOf(branch, "b")}` : "";
    const button = zoomsTo(element("button", "", shortName(branch), size), branch);
    button.ariaCurrent = branch === current ? "location" : null;
    return button;
  };
  const row = (/** @type {Branch} */ branch) => {
    const cells = branch.data.querySelector(".row")?.cloneNode(true) ?? "";
    return element(
      "li",
      branch.data.className,
      branch.children ? zoomsTo(element("button", "", cells), branch) : cells,
    );
  };
  const show = (/** @type {Branch} */ branch) => {
    const hadFocus = zoom.contains(document.activeElement);
    current = branch;
    trail.replaceChildren(...branch.ancestors().reverse().map(crumb));
    level.replaceChildren(...(branch.children ?? []).map(row));
    level.scrollTop = 0;
    drawMap();
    if (hadFocus) [...trail.querySelectorAll("button")].at(-1)?.focus({ preventScroll: true });
  };

  zoom.tabIndex = -1;
  zoom.addEventListener("keydown", ({ key }) => key === "Escape" && current.parent && show(current.parent));
  outline.remove();
  zoom.hidden = false;
  show(current);
  new ResizeObserver(drawMap).observe(map);
}

document.querySelectorAll(".treemap").forEach(enliven);
