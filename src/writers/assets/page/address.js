// All that the reader has chosen is in the address, so that Back, a reload and a pasted link give the same view.
/** @import { Data } from "./data.js" */

/**
 * @typedef {object} State An empty list selects everything.
 * @property {string} metric
 * @property {string} view
 * @property {boolean} waits
 * @property {boolean} mine only the application's functions
 * @property {boolean} inverted
 * @property {boolean} old a comparison's graph has the old side's widths
 * @property {number[]} processes
 * @property {number[]} threads
 * @property {number[]} requests functions that are requests
 * @property {number[]} through only samples that pass through one of these functions
 * @property {number[]} slices the first, and the one after the last
 * @property {number[]} zoom the functions on the way to a box
 * @property {number[]} chosen the function whose surroundings are shown, or none
 * @property {string} search
 * @property {string} sort a column, with "-" before it for the reverse of its usual order
 */

/** @typedef {(changes: Partial<State>, replaces?: boolean) => Promise<void>} Go */

/**
 * @param {Data} data
 * @returns {State}
 */
export function openingState({ profiles, metricWithoutWaits, opensInverted = false, comparison }) {
  const { metric, view } = profiles[0];
  const lists = { processes: [], threads: [], requests: [], through: [], slices: [], zoom: [], chosen: [] };
  const sort = comparison ? "change" : "self";
  return { metric, view, waits: !metricWithoutWaits, mine: false, inverted: opensInverted, old: false, ...lists, search: "", sort };
}

/** @param {State[keyof State]} value */
const spell = (value) => (Array.isArray(value) ? value.join(".") : typeof value === "boolean" ? String(Number(value)) : value);

/**
 * It is never empty, since a browser would then scroll to the top.
 * @param {State} state
 * @param {Data} data
 */
export function addressOf(state, data) {
  const opening = new Map(Object.entries(openingState(data)));
  const entries = Object.entries(state).map(([key, value]) => [key, spell(value)]);
  return `#${new URLSearchParams(entries.filter(([key, text]) => key === "metric" || text !== spell(opening.get(key) ?? "")))}`;
}

/**
 * An address may have been edited, or be another page's. What this page does not have is left out.
 * @param {string} address
 * @param {Data} data
 * @returns {State}
 */
export function stateAt(address, data) {
  const given = new URLSearchParams(address.slice(1));
  const opening = openingState(data);
  /** @param {"metric" | "view" | "search" | "sort"} key */
  const text = (key) => given.get(key) ?? opening[key];
  /** @param {"waits" | "mine" | "inverted" | "old"} key */
  const flag = (key) => (given.has(key) ? given.get(key) === "1" : opening[key]);
  /** @param {string} key @param {number} end */
  const numbers = (key, end) => (given.get(key)?.match(/\d+/g) ?? []).map(Number).filter((number) => number < end);

  const ofMetric = data.profiles.filter(({ metric }) => metric === text("metric"));
  const { metric, view } = ofMetric.find((profile) => profile.view === text("view")) ?? ofMetric[0] ?? data.profiles[0];
  const slices = numbers("slices", (data.time?.count ?? 0) + 1);
  return {
    metric,
    view,
    waits: flag("waits"),
    mine: flag("mine"),
    inverted: flag("inverted"),
    old: flag("old"),
    processes: numbers("processes", data.processes.length),
    threads: numbers("threads", data.threads.length),
    requests: numbers("requests", data.functions.length),
    through: numbers("through", data.functions.length),
    slices: slices.length === 2 && slices[0] < slices[1] ? slices : [],
    zoom: numbers("zoom", data.functions.length),
    chosen: numbers("chosen", data.functions.length).slice(0, 1),
    search: text("search"),
    sort: text("sort"),
  };
}
