// One function with its callers, its callees and its hot lines, in the whole selection and whatever is zoomed.
/** @import { Go } from "./address.js" */
/** @import { Selection } from "./selection.js" */
import { button, byId, fill, make } from "../common/dom.js";
import { clipName } from "../common/labels.js";
import { formatShare } from "../common/percent.js";
import { changeOf, formatChange, oldAndNew } from "./change.js";
import { breakable, weightElement } from "./format.js";
import { shareBar } from "./table.js";
import { meaningOf } from "./terms.js";

const usualPanelRows = 8;

/**
 * @param {Selection} selection
 * @param {number} weight
 * @param {number} otherWeight
 * @param {number} whole
 */
function figureCells(selection, weight, otherWeight, whole) {
  const beside = selection.other ? formatChange(selection, changeOf(selection, weight, otherWeight)) : shareBar(weight, whole);
  return [make("td", { class: "number" }, weightElement(weight, selection.info)), make("td", { class: "number" }, beside)];
}

/**
 * A table that shows its first rows, and the rest on request.
 * @param {string} id
 * @param {number[]} keys
 * @param {(key: number) => HTMLElement} rowOf
 */
function shortTable(id, keys, rowOf) {
  const body = make("tbody", {}, ...keys.slice(0, usualPanelRows).map(rowOf));
  const more = button({ class: "link" }, () => {
    fill(body, keys.map(rowOf));
    body.children[usualPanelRows].querySelector("button")?.focus();
    more.remove();
  }, `Show all ${keys.length}`);
  return make("div", { id }, make("table", {}, body), keys.length > usualPanelRows && more);
}

/** @param {Float64Array} weights @param {Float64Array | undefined} other */
function heaviestFirst(weights, other) {
  const keys = [];
  for (let key = 0; key < weights.length; key++) {
    if (weights[key] > 0 || (other && other[key] > 0)) keys.push(key);
  }
  return keys.sort((a, b) => weights[b] - weights[a]);
}

/** @param {Selection} selection @param {Go} go @param {"callers" | "callees"} side @param {string} title */
function neighbours(selection, go, side, title) {
  const { data, surroundings, otherSurroundings } = selection;
  if (!surroundings) return [];
  const weights = surroundings[side];
  const other = otherSurroundings?.[side];
  const funcs = heaviestFirst(weights, other).filter((func) => data.functions[func].role !== "process");
  /** @param {number} func */
  function rowOf(func) {
    const { name } = data.functions[func];
    const link = button({ title: name }, () => go({ chosen: [func] }).then(() => byId("panel").focus({ preventScroll: true })), ...breakable(clipName(name, 80)));
    return make("tr", {}, ...figureCells(selection, weights[func], other?.[func] ?? 0, surroundings?.total ?? 0), make("td", { class: "name" }, link));
  }
  return [make("h3", {}, title), funcs.length > 0 ? shortTable(side, funcs, rowOf) : make("p", { class: "hint" }, "None.")];
}

/**
 * The source text around the heaviest lines, if the page has it.
 * @param {Selection} selection
 * @param {number[]} locations
 */
function sourceListings({ data, surroundings }, locations) {
  return (data.sourceText ?? []).flatMap(([file, lines]) => {
    const inFile = locations.filter((location) => data.locations[location][1] === file);
    const weights = new Map(inFile.map((location) => [data.locations[location][2], surroundings?.lines[location] ?? 0]));
    const heaviest = [...weights.keys()].slice(0, usualPanelRows);
    const shown = lines.filter(([number]) => heaviest.some((hot) => Math.abs(hot - number) <= 2));
    const indent = Math.min(...shown.map(([, text]) => (text === "" ? Infinity : text.search(/\S/))));
    const rows = shown.map(([number, text], index) => {
      const weight = weights.get(number);
      const follows = index === 0 || shown[index - 1][0] === number - 1;
      const share = weight === undefined ? "" : formatShare(weight, surroundings?.total ?? 0);
      const cells = [share, String(number)].map((figure) => make("td", { class: "number" }, figure));
      return make("tr", { class: `${weight === undefined ? "" : "hot"} ${follows ? "" : "gap"}` }, ...cells, make("td", {}, text.slice(indent)));
    });
    return rows.length === 0 ? [] : [make("h3", {}, file), make("div", { class: "source scrolls" }, make("table", {}, ...rows))];
  });
}

/** @param {Selection} selection */
function hotLines(selection) {
  const { data, surroundings, info } = selection;
  if (!surroundings) return [];
  const locations = heaviestFirst(surroundings.lines, undefined).filter((location) => data.locations[location][2] > 0);
  const title = make("h3", {}, "Hot lines, with what they call");
  if (locations.length === 0) return [title, make("p", { class: "hint" }, "No source lines are known for it.")];
  /** @param {number} location */
  function rowOf(location) {
    const weight = surroundings?.lines[location] ?? 0;
    const figures = [weightElement(weight, info), shareBar(weight, surroundings?.total ?? 0)].map((figure) => make("td", { class: "number" }, figure));
    return make("tr", {}, ...figures, make("td", { class: "name" }, data.locations[location].slice(1).join(":")));
  }
  return [title, shortTable("lines", locations, rowOf), ...sourceListings(selection, locations)];
}

/** @param {Selection} selection @param {Go} go */
export function showPanel(selection, go) {
  const { data, info, state, weights, surroundings, otherSurroundings } = selection;
  byId("panel").hidden = !surroundings;
  if (!surroundings) return;
  const [id] = state.chosen;
  const func = data.functions[id];
  /** @param {"self" | "total"} kind @param {string} title */
  function figure(kind, title) {
    const [before, after] = oldAndNew(selection, surroundings, otherSurroundings).map((side) => weightElement(side?.[kind] ?? 0, info));
    const ofSelection = ` ${formatShare(surroundings?.[kind] ?? 0, weights.total)} of the selection`;
    return [make("dt", {}, title), make("dd", {}, ...(otherSurroundings ? [make("b", {}, before, " → ", after)] : [make("b", {}, after), ofSelection]))];
  }
  const place = func.file !== "" && (func.line > 0 ? `${func.file}:${func.line}` : func.file);
  const about = [meaningOf(func), func.module, place].filter(Boolean).join(" · ");
  const isOnly = state.through.includes(id);
  const base = otherSurroundings ? `Figures below are the ${state.old ? "old" : "new"} side's, with their change.` : "Shares below are of its total, whatever is zoomed.";
  const details = [make("p", { class: "hint" }, base), ...neighbours(selection, go, "callers", "Called by"), ...neighbours(selection, go, "callees", "Calls"), ...hotLines(selection)];
  const hasSamples = surroundings.total + (otherSurroundings?.total ?? 0) > 0;
  fill(byId("panel"), [
    button({ id: "close", "aria-label": "Close" }, () => go({ chosen: [] }).then(() => document.getElementById(`row-${id}`)?.focus({ preventScroll: true })), "×"),
    make("h2", {}, ...breakable(clipName(func.name, 600))),
    about !== "" && make("p", { class: "hint" }, about),
    make("dl", {}, ...figure("total", "Total"), ...figure("self", "Self")),
    // OTHER is in no stack of the profile itself.
    id < data.functions.length - 1 &&
      button({ id: "through", class: "plain" }, () => go({ through: isOnly ? [] : [id], zoom: [] }), isOnly ? "Select other samples too" : "Select only its samples"),
    ...(hasSamples ? details : [make("p", { class: "hint" }, "It has no samples in this selection.")]),
  ]);
}
