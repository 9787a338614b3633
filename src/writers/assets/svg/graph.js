// Zoom, search and keys for the SVG flame graph, which is complete as a still image without them.
import { boxAfterKey } from "../common/arrows.js";
import { byId, inputById } from "../common/dom.js";
import { clipName } from "../common/labels.js";
import { formatShare } from "../common/percent.js";
import { asksForSearch } from "../common/search.js";
import { makeLiveHeading } from "./heading.js";
import { loadSearch } from "./matched.js";

// In pixels, as in svg.cpp.
const margin = 12;
const rowHeight = 18;
const letterWidth = 7.25;

function readBoxes() {
  const groups = /** @type {SVGElement[]} */ ([...byId("frames").children]);
  const top = Number(groups[0].children[1].getAttribute("y"));
  const boxes = groups.map((group) => {
    const [title, rect, label] = group.children;
    const [name, figures, module = ""] = (title.textContent ?? "").split("\n");
    const row = (Number(rect.getAttribute("y")) - top) / rowHeight;
    return { group, rect, label, name, figures, module, row, left: Number(group.dataset.left), width: Number(group.dataset.width) };
  });
  return { top, boxes };
}

export function startGraph() {
  const svg = document.documentElement;
  const frames = byId("frames");
  const { top, boxes } = readBoxes();
  const root = boxes[0];
  const heading = makeLiveHeading(reset);
  const input = inputById("search");
  /** @type {ReturnType<typeof loadSearch> | undefined} */
  let searcher;
  let focus = root;
  let cursor = root;
  let shown = boxes;

  /** @param {typeof root} box */
  function moveCursor(box) {
    cursor.group.classList.remove("cursor");
    cursor = box;
    cursor.group.classList.add("cursor");
    const hint = "A box is a function, and its callees are below it. Click one to zoom, or use the arrow keys and Enter.";
    byId("status").textContent = box === root ? hint : `${box === focus ? "Zoomed to " : ""}${box.name}: ${box.figures}. Shares are of all.`;
  }

  function placeGraph() {
    const rows = shown.reduce((most, box) => Math.max(most, box.row + 1), 0);
    frames.setAttribute("transform", `translate(0 ${heading.offsetHeight - top})`);
    svg.setAttribute("height", String(Math.max(innerHeight, heading.offsetHeight + rows * rowHeight + margin)));
  }

  /** @param {typeof root} target */
  function zoom(target) {
    focus = target;
    const graphWidth = heading.offsetWidth - 2 * margin;
    const scale = graphWidth / target.width;
    shown = [];
    for (const box of boxes) {
      const overlaps = box.left < target.left + target.width && target.left < box.left + box.width;
      const isCaller = box.row < target.row;
      box.group.classList.toggle("hidden", !overlaps);
      box.group.classList.toggle("caller", isCaller);
      if (!overlaps) continue;
      shown.push(box);
      const x = margin + (isCaller ? 0 : (box.left - target.left) * scale);
      const width = isCaller ? graphWidth : box.width * scale;
      box.rect.setAttribute("x", String(x));
      box.rect.setAttribute("width", String(width > 3 ? width - 0.8 : width));
      box.label.setAttribute("x", String(x + 3));
      box.label.textContent = clipName(box.name, Math.floor((width - 6) / letterWidth));
    }
    moveCursor(target);
    placeGraph();
  }

  async function search() {
    const { matched, found } = (await (searcher ??= loadSearch()))(input.value);
    const keys = new Set(found.map(({ name, module }) => `${module}!${name}`));
    for (const box of boxes) box.group.classList.toggle("match", box !== root && keys.has(`${box.module}!${box.name}`));
    byId("matched").textContent = input.value === "" ? "" : `Matched ${formatShare(matched, root.width)} of all`;
    placeGraph();
  }

  function reset() {
    input.value = "";
    if (searcher) search();
    zoom(root);
    scrollTo(0, 0);
  }

  for (const box of boxes) box.group.addEventListener("click", () => zoom(box));
  input.addEventListener("input", search);
  frames.setAttribute("tabindex", "0");
  frames.addEventListener("keydown", (event) => {
    const next = event.altKey ? undefined : boxAfterKey(shown, cursor, event.key);
    if (event.key === "Enter") zoom(cursor);
    if (!next) return;
    event.preventDefault();
    moveCursor(next);
    placeGraph();
    next.group.scrollIntoView({ block: "nearest" });
  });
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") reset();
    if (!asksForSearch(event) && !(event.key === "f" && (event.ctrlKey || event.metaKey))) return;
    event.preventDefault();
    input.focus();
  });
  svg.removeAttribute("viewBox");
  svg.setAttribute("width", "100%");
  svg.classList.add("live");
  addEventListener("resize", () => zoom(focus));
  zoom(root);
  // A scroll bar may have come with the new height.
  if (heading.offsetWidth < innerWidth) zoom(root);
}
