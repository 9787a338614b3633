// The flame graph: its canvas, legend, tooltip and keys.
/** @import { Go } from "./address.js" */
/** @import { Box } from "./layout.js" */
/** @import { Selection } from "./selection.js" */
import { boxAfterKey } from "../common/arrows.js";
import { byId, fill, make, swatch } from "../common/dom.js";
import { clipName } from "../common/labels.js";
import { formatShare } from "../common/percent.js";
import { changeOf, formatChange, leastFullChange, oldAndNew } from "./change.js";
import { currentTheme, penFor } from "./colours.js";
import { pathTo } from "./flames.js";
import { formatWeight } from "./format.js";
import { layOut } from "./layout.js";
import { meaningOf } from "./terms.js";

const rowHeight = 20;
export const usualGraphRows = 24;
// A browser refuses a much higher canvas. Zooming reaches any depth.
const mostGraphRows = 384;

/**
 * The name of a box, its figures, and what else there is to say.
 * @param {Selection} selection
 * @param {Box} box
 */
function describeBox(selection, { flame }) {
  const { data, info, weights, other } = selection;
  const func = data.functions[flame.func];
  let figures = `${formatWeight(flame.weight, info)}, ${formatShare(flame.weight, weights.total)} of the selection`;
  if (other) {
    const [before, after] = oldAndNew(selection, [flame.weight, weights.total], [flame.otherWeight, other.total]).map(
      ([part, whole]) => `${formatWeight(part, info)} (${formatShare(part, whole)} of its side)`,
    );
    figures = `from ${before} to ${after}; change: ${formatChange(selection, changeOf(selection, flame.weight, flame.otherWeight))}`;
  }
  return [func?.name ?? "all", figures, func ? meaningOf(func) || func.module : ""];
}

export class Graph {
  /** @param {Go} go @param {() => Selection} current */
  constructor(go, current) {
    this.go = go;
    this.current = current;
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("flames"));
    this.mostRows = usualGraphRows;
    this.rows = 0;
    this.fullChange = 0;
    /** @type {Box[]} */
    this.boxes = [];
    /** @type {Box | undefined} */
    this.cursor = undefined;
    this.canvas.addEventListener("click", (event) => this.zoomTo(this.boxAt(event)));
    this.canvas.addEventListener("pointermove", (event) => this.showTooltip(event));
    this.canvas.addEventListener("pointerleave", () => (byId("tooltip").hidden = true));
    this.canvas.addEventListener("keydown", (event) => this.takeKey(event));
    for (const type of ["focus", "blur"]) this.canvas.addEventListener(type, () => this.draw());
    byId("unzoom").addEventListener("click", () => go({ zoom: [] }).then(() => this.canvas.focus({ preventScroll: true })));
    byId("deeper").addEventListener("click", () => {
      this.mostRows *= 2;
      this.show();
    });
  }

  show() {
    const selection = this.current();
    const { focus, state, other } = selection;
    // Rows of slivers would only push the table down, until they are asked for.
    const leastWidth = this.mostRows === usualGraphRows ? 8 : 0;
    const { boxes, rows, goesDeeper } = layOut(focus, this.canvas.clientWidth, this.mostRows, leastWidth);
    this.boxes = boxes;
    this.rows = rows;
    const changes = other ? boxes.map(({ flame }) => Math.abs(changeOf(selection, flame.weight, flame.otherWeight))) : [];
    this.fullChange = changes.reduce((a, b) => Math.max(a, b), leastFullChange(selection));
    this.moveCursor(boxes.find(({ flame }) => flame === focus));
    this.showLegend();
    byId("tooltip").hidden = true;
    byId("unzoom").hidden = !focus.parent;
    byId("deeper").hidden = !goesDeeper || this.mostRows >= mostGraphRows;
    byId("too-deep").hidden = !goesDeeper || this.mostRows < mostGraphRows;
    const direction = state.inverted
      ? "The top row has the functions that samples ended in, with their callers below."
      : "Each box is a function, with the functions that it calls below.";
    const side = other ? ` on the ${state.old ? "old" : "new"} side, and its colour the change` : "";
    byId("graph-hint").textContent = `${direction} A box's width is its share${side}; left to right is not time.`;
  }

  showLegend() {
    const selection = this.current();
    const { data, tree, other } = selection;
    const theme = currentTheme();
    const origins = new Set(data.functions.filter((_, func) => tree.has[func]).map(({ origin }) => origin));
    const entries = other
      ? [1, 0, -1].map((sign) => [
          sign === 0 ? "No change" : `${sign > 0 ? "Grew" : "Shrank"}, up to ${formatChange(selection, sign * this.fullChange)}`,
          theme.fillForChange(sign),
        ])
      : data.origins.filter((_, origin) => origins.has(origin)).map(([label, colour]) => [label, theme.fillFor(colour)]);
    fill(byId("legend"), entries.map(([label, colour]) => make("span", {}, swatch(colour), label)));
  }

  draw() {
    const selection = this.current();
    const { data, matches, state, other } = selection;
    const theme = currentTheme();
    this.canvas.style.height = `${this.rows * rowHeight}px`;
    const pen = penFor(this.canvas, this.canvas.clientWidth, this.rows * rowHeight);
    pen.font = theme.font;
    pen.lineWidth = 2;
    const letterWidth = pen.measureText("m").width;
    const hasKeys = this.canvas.matches(":focus-visible");
    for (const box of this.boxes) {
      const { flame, left, width, row } = box;
      const func = data.functions[flame.func];
      const isMatch = matches?.[flame.func] === 1 && box.standsFor === 1;
      if (isMatch) pen.fillStyle = theme.match;
      else if (other) pen.fillStyle = theme.fillForChange(changeOf(selection, flame.weight, flame.otherWeight) / this.fullChange || 0);
      else pen.fillStyle = box.isCaller || !func ? theme.neutral : theme.fillFor(func.colour);
      const drawn = width > 3 ? width - 1 : width;
      pen.fillRect(left, row * rowHeight, drawn, rowHeight - 1);
      const name = box.standsFor > 1 ? `… ${box.standsFor} more rows` : (func?.name ?? "all");
      const label = clipName(name, Math.floor((width - 8) / letterWidth));
      pen.fillStyle = isMatch ? "#fff" : theme.ink;
      if (label !== "") pen.fillText(label, left + 4, row * rowHeight + 14, width - 8);
      const isCursor = hasKeys && box === this.cursor;
      if (!isCursor && (flame.func !== state.chosen[0] || box.standsFor > 1)) continue;
      pen.strokeStyle = isCursor ? theme.accent : theme.ink;
      pen.strokeRect(left + 1, row * rowHeight + 1, Math.max(0, drawn - 2), rowHeight - 3);
    }
  }

  /** @param {Box | undefined} box */
  moveCursor(box) {
    this.cursor = box;
    this.draw();
    if (!box) return;
    const { focus } = this.current();
    const [name, figures] = describeBox(this.current(), box);
    const hint = "Click a box to zoom in and see its callers and callees, or use the arrow keys and Enter.";
    fill(byId("at"), !box.flame.parent ? [hint] : [box.flame === focus && "Zoomed to ", make("code", {}, clipName(name, 120)), `: ${figures}`]);
  }

  /** @param {Box | undefined} box */
  zoomTo(box) {
    if (box) this.go({ zoom: pathTo(box.flame), chosen: box.flame.parent ? [box.flame.func] : [] });
  }

  /** @param {KeyboardEvent} event */
  takeKey(event) {
    if (!this.cursor || event.altKey) return;
    if (event.key === "Enter") this.zoomTo(this.cursor);
    const next = boxAfterKey(this.boxes, this.cursor, event.key);
    if (!next) return;
    event.preventDefault();
    this.moveCursor(next);
    const top = this.canvas.getBoundingClientRect().top + next.row * rowHeight;
    if (top < 4 * rowHeight || top > innerHeight - rowHeight) scrollBy(0, top - innerHeight / 2);
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX, offsetY }) {
    return this.boxes.find(({ row, left, width }) => row === Math.floor(offsetY / rowHeight) && offsetX >= left && offsetX < left + width);
  }

  /** @param {PointerEvent} event */
  showTooltip(event) {
    const tooltip = byId("tooltip");
    const box = this.boxAt(event);
    tooltip.hidden = !box;
    this.canvas.style.cursor = box ? "pointer" : "";
    if (!box) return;
    const [name, ...lines] = describeBox(this.current(), box);
    fill(tooltip, [make("code", {}, clipName(name, 400)), ...lines.map((line) => make("div", {}, line))]);
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 24))}px`;
    const fitsBelow = event.clientY + 16 + tooltip.offsetHeight < innerHeight;
    tooltip.style.top = `${fitsBelow ? event.clientY + 16 : event.clientY - 8 - tooltip.offsetHeight}px`;
  }
}
