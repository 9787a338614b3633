// The table of functions.
/** @import { Go } from "./address.js" */
/** @import { Selection } from "./selection.js" */
import { button, byId, fill, make, swatch } from "../common/dom.js";
import { clipName } from "../common/labels.js";
import { formatShare, percentOf } from "../common/percent.js";
import { changeOf, formatChange, oldAndNew } from "./change.js";
import { currentTheme } from "./colours.js";
import { breakable, formatCount, formatWeight, weightElement } from "./format.js";
import { meaningOf } from "./terms.js";

const usualTableRows = 25;

/** @typedef {{key: string, title: string, style: string, rank: (func: number) => number, cell: (func: number) => (Node | string)[]}} Column */

/** @param {number} part @param {number} whole */
export const shareBar = (part, whole) => make("span", { class: "share", style: `--share:${percentOf(part, whole)}%` }, formatShare(part, whole));

/**
 * @param {Selection} selection
 * @returns {Column[]}
 */
function figureColumns(selection) {
  const { info, scope } = selection;
  /** @type {("self" | "total")[]} */
  const kinds = ["self", "total"];
  return kinds.flatMap((kind) => {
    const shown = scope.totals[kind];
    const other = scope.otherTotals?.[kind];
    /** @param {string} key @param {string} title @param {string} style @param {Float64Array} weights @returns {Column} */
    const column = (key, title, style, weights) => ({ key, title, style, rank: (func) => weights[func], cell: (func) => [weightElement(weights[func], info)] });
    if (!other) {
      const plain = column(kind, kind === "self" ? "Self" : "Total", "figure", shown);
      return [{ ...plain, cell: (func) => [...plain.cell(func), shareBar(shown[func], scope.weights.total)] }];
    }
    const [before, after] = oldAndNew(selection, shown, other);
    /** @param {number} func */
    const change = (func) => changeOf(selection, shown[func], other[func]);
    /** @param {number} func */
    function cell(func) {
      const text = formatChange(selection, change(func));
      return [make("data", { value: change(func), class: text === "none" ? "same" : change(func) > 0 ? "grew" : "shrank" }, text)];
    }
    return [
      column(`old-${kind}`, `Old ${kind}`, "wide-only", before),
      column(`new-${kind}`, `New ${kind}`, "wide-only", after),
      { key: kind === "self" ? "change" : "total-change", title: `Change in ${kind}`, style: "", rank: (func) => Math.abs(change(func)), cell },
    ];
  });
}

export class FunctionTable {
  /** @param {Go} go @param {() => Selection} current */
  constructor(go, current) {
    this.go = go;
    this.current = current;
    this.mostRows = usualTableRows;
    byId("more").addEventListener("click", () => {
      this.mostRows *= 4;
      this.show();
    });
  }

  show() {
    const selection = this.current();
    const { data, state, scope, matches } = selection;
    const { functions } = data;
    const columns = figureColumns(selection);
    const { total, self } = scope.totals;
    const funcs = [];
    for (let func = 0; func < functions.length; func++) {
      const hasWeight = total[func] > 0 || (scope.otherTotals?.total[func] ?? 0) > 0;
      // The graph has a root for each process, which as a row would only push functions down.
      const isRoot = functions[func].role === "process" && self[func] === 0;
      if (hasWeight && !isRoot && (!matches || matches[func])) funcs.push(func);
    }
    const key = state.sort.replace(/^-/, "");
    const { rank } = columns.find((column) => column.key === key) ?? columns[0];
    const ranks = new Float64Array(total.length);
    for (const func of funcs) ranks[func] = rank(func);
    /** @type {(a: number, b: number) => number} */
    let compare = (a, b) => ranks[b] - ranks[a];
    if (key === "name" || key === "module") compare = (a, b) => Number(functions[a][key] > functions[b][key]) - Number(functions[a][key] < functions[b][key]);
    const direction = key === state.sort ? 1 : -1;
    funcs.sort((a, b) => direction * compare(a, b) || total[b] - total[a] || self[b] - self[a]);

    const headings = [...columns.map((column) => this.heading(column.key, column.title, `number ${column.style}`)), this.heading("name", "Function", ""), this.heading("module", "Module", "wide-only")];
    fill(byId("headings"), headings);
    const theme = currentTheme();
    // A name gets about two lines.
    const letters = Math.round(innerWidth / 8);
    fill(byId("rows"), funcs.slice(0, this.mostRows).map((func) => this.row(func, columns, theme.fillFor(functions[func].colour), letters)));
    byId("more").hidden = funcs.length <= this.mostRows;
    byId("more").textContent = `Show more of ${formatCount(funcs.length)} functions`;
    byId("no-rows").hidden = funcs.length > 0;
    this.showBase();
  }

  showBase() {
    const { data, info, focus, matches, other } = this.current();
    const isZoomed = focus.parent !== null;
    const zoomed = isZoomed && make("code", {}, clipName(data.functions[focus.func].name, 60));
    const points = data.comparison?.by === "share" ? "A point is one percent of a side's total." : "";
    fill(byId("base"), [
      matches !== null && "Only the matches of the search are listed. ",
      ...(other
        ? [isZoomed && "Only the zoomed box counts: ", zoomed, isZoomed && ". ", points]
        : [`Shares are of the ${formatWeight(focus.weight, info)} in the `, isZoomed ? "zoomed box, " : "selection", zoomed, "."]),
    ]);
  }

  /** @param {string} key @param {string} title @param {string} style */
  heading(key, title, style) {
    const { sort } = this.current().state;
    const ascends = (key === "name" || key === "module") === (sort === key);
    const order = (sort === key || sort === `-${key}`) && (ascends ? "ascending" : "descending");
    return make("th", { class: style, "aria-sort": order }, button({ id: `sort-${key}` }, () => this.go({ sort: sort === key ? `-${key}` : key }), title));
  }

  /** @param {number} id @param {Column[]} columns @param {string} colour @param {number} letters */
  row(id, columns, colour, letters) {
    const { data, state } = this.current();
    const func = data.functions[id];
    const meaning = meaningOf(func);
    const name = make("button", { type: "button", id: `row-${id}`, title: func.name }, swatch(colour), ...breakable(clipName(func.name, letters)));
    const row = make(
      "tr",
      { "aria-current": state.chosen[0] === id && "true" },
      ...columns.map(({ style, cell }) => make("td", { class: `number ${style}` }, ...cell(id))),
      make("td", { class: "name" }, name, meaning !== "" && make("small", {}, meaning)),
      make("td", { class: "aside wide-only" }, ...breakable(func.module)),
    );
    row.addEventListener("click", async () => {
      // Selecting a name to copy it is no click.
      if (getSelection()?.isCollapsed === false && getSelection()?.containsNode(row, true)) return;
      await this.go({ chosen: [id] });
      byId("panel").scrollIntoView({ block: "nearest" });
    });
    return row;
  }
}
