// Every change goes one way: to the address, from there to the state, to the selection, and to all parts of the page.
/** @import { Go } from "./address.js" */
/** @import { ProfileInfo } from "./data.js" */
/** @import { Selection } from "./selection.js" */
import { byId } from "../common/dom.js";
import { unpack } from "../unpack.js";
import { addressOf, stateAt } from "./address.js";
import { darkScheme } from "./colours.js";
import { connectControls, showControls } from "./controls.js";
import { loadData } from "./data.js";
import { connectEvidence } from "./evidence.js";
import { Graph, usualGraphRows } from "./graph.js";
import { showPanel } from "./panel.js";
import { Profile } from "./profile.js";
import { select } from "./selection.js";
import { Strip } from "./strip.js";
import { FunctionTable } from "./table.js";

/**
 * Does in short steps what the first use of a switch would otherwise have to wait for.
 * @param {ProfileInfo[]} profiles
 * @param {(info: ProfileInfo) => Promise<Profile>} load
 */
async function workAhead(profiles, load) {
  let rested = 0;
  async function restIfDue() {
    if (performance.now() - rested < 20) return;
    await new Promise((resume) => setTimeout(resume));
    rested = performance.now();
  }
  for (const info of profiles) {
    for (const ownCode of [false, true]) {
      await restIfDue();
      const steps = (await load(info)).treeOf(ownCode).inverted().sortAhead(usualGraphRows);
      while (!steps.next().done) await restIfDue();
    }
  }
}

async function runPage() {
  const data = await loadData();
  /** @type {Map<ProfileInfo, Promise<Profile>>} */
  const profiles = new Map();
  /** @param {ProfileInfo} info */
  function load(info) {
    const profile = profiles.get(info) ?? unpack(String(data.profiles.indexOf(info))).then((block) => new Profile(data, info, block));
    profiles.set(info, profile);
    return profile;
  }

  const explore = byId("explore");
  let state = stateAt(location.hash, data);
  /** @type {Selection} */
  let selection;
  const current = () => selection;

  /** @type {Go} */
  async function go(changes, replaces = false) {
    const address = addressOf({ ...state, ...changes }, data);
    if (address !== addressOf(state, data)) location[replaces ? "replace" : "assign"](address);
    state = stateAt(address, data);
    await refresh();
  }

  const [strip, graph, table] = [new Strip(go, current), new Graph(go, current), new FunctionTable(go, current)];

  function show() {
    // Parts are made anew, and a reader at the keyboard must not lose their place.
    const focused = document.activeElement?.id ?? "";
    showControls(selection, go);
    showPanel(selection, go);
    table.show();
    strip.show();
    graph.show();
    if (focused !== "") document.getElementById(focused)?.focus({ preventScroll: true });
  }

  async function refresh() {
    const asked = state;
    explore.setAttribute("aria-busy", "true");
    const profile = await load(data.profiles.find(({ metric, view }) => metric === asked.metric && view === asked.view) ?? data.profiles[0]);
    if (asked !== state) return;
    const zoomBefore = selection?.state.zoom.join();
    selection = select(profile, state);
    explore.hidden = false;
    show();
    explore.setAttribute("aria-busy", "false");
    // A zoom redraws the graph from its top, which may be far above the window.
    if (zoomBefore !== undefined && zoomBefore !== state.zoom.join() && byId("graph").getBoundingClientRect().top < 0) byId("graph").scrollIntoView();
  }

  await refresh();
  byId("loading").remove();
  connectControls(go, current);
  connectEvidence(data, go, load);
  addEventListener("hashchange", () => {
    const next = stateAt(location.hash, data);
    if (addressOf(next, data) === addressOf(state, data)) return;
    state = next;
    refresh();
  });
  let width = explore.clientWidth;
  new ResizeObserver(() => {
    if (width === explore.clientWidth) return;
    width = explore.clientWidth;
    requestAnimationFrame(show);
  }).observe(explore);
  darkScheme.addEventListener("change", show);

  await workAhead(data.profiles, load);
}

export function startPage() {
  runPage().catch((error) => {
    const text = `The graphs cannot be shown (${error}). The file may be damaged, or the browser older than 2023.`;
    document.getElementById("loading")?.replaceChildren(text);
    throw error;
  });
}
