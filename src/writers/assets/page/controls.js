// The switches, the search, and the line that says what is selected. They always show the state, and keep none.
/** @import { Go, State } from "./address.js" */
/** @import { Selection } from "./selection.js" */
import { button, byId, fill, inputById, make } from "../common/dom.js";
import { clipName } from "../common/labels.js";
import { formatShare } from "../common/percent.js";
import { asksForSearch } from "../common/search.js";
import { oldAndNew } from "./change.js";
import { countOf, formatTime, formatWeight, weightElement } from "./format.js";
import { sumInRange } from "./lanes.js";
import { saveForSpeedscope } from "./save.js";

// The views have different functions, so these choices cannot cross from one to the other.
const ofOneView = { requests: [], through: [], zoom: [], chosen: [] };

/** @param {Go} go @param {() => Selection} current */
export function connectControls(go, current) {
  /** @param {string} id @param {(checked: boolean) => Partial<State>} changes */
  const connect = (id, changes) => byId(id).addEventListener("change", () => go(changes(inputById(id).checked)));
  connect("waits", (waits) => ({ waits }));
  connect("mine", (mine) => ({ mine, zoom: [] }));
  connect("raw", (raw) => ({ view: raw ? "raw" : "readable", ...ofOneView }));
  connect("inverted", (inverted) => ({ inverted, zoom: [] }));
  connect("old", (old) => ({ old }));
  // One search is one step back, however many keys it took.
  byId("search").addEventListener("input", () => go({ search: inputById("search").value }, current().state.search !== ""));
  byId("hide-waits").addEventListener("click", () => go({ waits: false }).then(() => byId("flames").focus({ preventScroll: true })));
  byId("save").addEventListener("click", () => saveForSpeedscope(current()));
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") go(event.target === byId("search") ? { search: "" } : { zoom: [], chosen: [] });
    if (!asksForSearch(event)) return;
    event.preventDefault();
    byId("search").focus();
  });
}

/** @param {string} id @param {boolean} checked @param {string} whyNot empty if it can be switched */
function showSwitch(id, checked, whyNot = "") {
  Object.assign(inputById(id), { checked, disabled: whyNot !== "" });
  const label = /** @type {HTMLElement} */ (byId(id).parentElement);
  label.title = whyNot || (label.dataset.meaning ?? "");
}

/** @param {Selection} selection @param {Go} go */
function showMetrics({ data, state }, go) {
  const metrics = [...new Set(data.profiles.map(({ metric }) => metric))];
  const buttons = metrics.map((metric, index) => {
    const ofMetric = data.profiles.filter((profile) => profile.metric === metric);
    const hasView = ofMetric.some(({ view }) => view === state.view);
    const attributes = { id: `metric-${index}`, "aria-pressed": String(metric === state.metric), title: ofMetric[0].meaning };
    return button(attributes, () => go({ metric, zoom: [], ...(!hasView && ofOneView) }), metric);
  });
  fill(byId("metrics"), buttons);
}

/**
 * What narrows the selection, each with the changes that undo it.
 * @param {Selection} selection
 */
function narrowings({ data, state, profile }) {
  /** @param {number[]} ids @param {string} noun @param {(id: number) => string} nameOf */
  const name = (ids, noun, nameOf) => (ids.length === 1 ? clipName(nameOf(ids[0]), 48) : countOf(ids.length, noun));
  /** @param {number} id */
  const nameOfFunction = (id) => data.functions[id].name;
  const { first = 0, length = 0 } = data.time ?? {};
  /** @type {[boolean, string, Partial<State>][]} */
  const all = [
    [!state.waits && profile.hasWaits, "without waits", { waits: true }],
    [state.slices.length > 0, state.slices.map((slice) => formatTime((first + slice) * length)).join(" to "), { slices: [] }],
    [state.processes.length > 0, name(state.processes, "process", (id) => data.processes[id]), { processes: [] }],
    [state.threads.length > 0, name(state.threads, "thread", (id) => data.threads[id].name), { threads: [] }],
    [state.requests.length > 0, name(state.requests, "request", nameOfFunction), { requests: [] }],
    [state.through.length > 0, `through ${name(state.through, "function", nameOfFunction)}`, { through: [] }],
  ];
  return all.filter(([applies]) => applies);
}

/** @param {Selection} selection @param {Go} go */
function showSelected(selection, go) {
  const { info, weights, other, profile } = selection;
  const active = narrowings(selection);
  const [before, after] = oldAndNew(selection, weights, other ?? weights);
  const amount = other ? [weightElement(before.total, info), " → ", weightElement(after.total, info)] : [weightElement(weights.total, info)];
  const ofWhole = active.length > 0 && !other ? `, ${formatShare(weights.total, profile.total)} of ${formatWeight(profile.total, info)}` : "";
  fill(byId("selected"), [
    make("span", {}, "Selection: ", make("b", {}, ...amount), ` ${info.metric}${ofWhole}`),
    ...active.map(([, text, undo]) => button({ class: "chip", "aria-label": `Remove: ${text}` }, () => go(undo), text)),
    active.length > 1 && button({ id: "clear", class: "link" }, () => go(Object.assign({}, ...active.map(([, , undo]) => undo))), "Select all"),
  ]);
}

/**
 * Idle threads can take most of the graph, and a stranger would not know that they may be hidden.
 * @param {Selection} selection
 */
function showHintOnWaits({ data, info, state, overTime, isSelected, weights }) {
  let waiting = 0;
  for (const { track, sums } of overTime) {
    if (track.waits && isSelected(track)) waiting += sumInRange(sums, state.slices);
  }
  const hint = byId("mostly-waits");
  const opensWithIt = info.metric === data.profiles[0].metric && info.hasThreads;
  hint.hidden = !opensWithIt || waiting <= weights.total / 2 || waiting === weights.total || state.through.length > 0;
  hint.children[0].textContent = `${formatShare(waiting, weights.total)} of the selection is waiting, which uses no CPU.`;
}

/** @param {Selection} selection @param {Go} go */
export function showControls(selection, go) {
  const { data, info, state, profile, focus, matches, matched, scope, weights } = selection;
  showMetrics(selection, go);
  showSelected(selection, go);
  showHintOnWaits(selection);
  const wereDropped = data.metricWithoutWaits === info.metric;
  const whyNoWaits = wereDropped ? "The page was made without them" : "This metric has no known waits";
  showSwitch("waits", state.waits && profile.hasWaits, profile.hasWaits ? "" : whyNoWaits);
  showSwitch("mine", state.mine);
  const hasBothViews = data.profiles.filter(({ metric }) => metric === info.metric).length > 1;
  showSwitch("raw", info.view === "raw", hasBothViews ? "" : "The page has this metric in one view only");
  showSwitch("inverted", state.inverted);
  showSwitch("old", state.old);
  document.body.classList.toggle("compares", data.comparison !== undefined);
  if (inputById("search").value !== state.search) inputById("search").value = state.search;
  const side = data.comparison ? ` on the ${state.old ? "old" : "new"} side` : "";
  const base = (focus.parent ? "the zoomed box" : "the selection") + side;
  byId("matched").textContent = matches ? `Matched ${formatWeight(matched, info)}, ${formatShare(matched, scope.weights.total)} of ${base}` : "";
  fill(byId("meaning"), [
    info.meaning !== "" && !data.comparison && make("span", {}, make("b", {}, info.metric), ` is ${info.meaning}. `),
    data.comparison?.by === "weight" && "Figures are for the mean run. ",
    state.mine && "Only the application's functions are shown, and a library's share counts as its caller's own. ",
    info.view === "raw" && "Frames are as the recorder saw them, with the compiler's names and the runtime's plumbing.",
  ]);
  byId("empty").hidden = weights.total > 0 || data.comparison !== undefined;
  const isAllWaits = !state.waits && profile.tracks.every(({ waits }) => waits);
  byId("empty").textContent = isAllWaits ? `All of ${info.metric} is waiting. Tick Waits to see it.` : "This selection has no samples. Remove one of its limits, in the bar above.";
  byId("views").hidden = !byId("empty").hidden;
}
