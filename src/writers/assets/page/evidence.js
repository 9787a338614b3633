// Leads from what the top of the page says to the view that shows it.
/** @import { Go, State } from "./address.js" */
/** @import { Data, ProfileInfo } from "./data.js" */
/** @import { Profile } from "./profile.js" */
import { button, byId, make } from "../common/dom.js";
import { clipName } from "../common/labels.js";
import { openingState } from "./address.js";
import { explainTermsIn } from "./terms.js";

/**
 * @typedef {object} Evidence
 * @property {string} [metric] else the one that the page opens with
 * @property {boolean} waits whether it lies in waits
 * @property {string} [marker] the frame that its samples end in
 * @property {boolean} [inverted] shows what the culprit's samples end in, and not the application's functions
 * @property {string} [caveat] how its figures differ from the finding's
 */

const widerBase = "Shares in the graphs can be lower: they are of all time outside waits, with any collecting, compiling and spinning.";

/**
 * For each kind of finding, the views that show it, the best first.
 * @type {Record<string, Evidence[]>}
 */
const evidenceFor = {
  "hot-code": [{ waits: false, caveat: widerBase }],
  awaiting: [{ metric: "latency", waits: true, marker: "[awaiting]" }],
  blocked: [{ metric: "wall", waits: true, inverted: true }],
  starvation: [{ metric: "wall", waits: true, inverted: true }],
  lock: [{ metric: "contention", waits: true }, { metric: "wall", waits: true, marker: "[lock]" }],
  gc: [{ metric: "alloc", waits: false }, { waits: false, marker: "[GC]" }, { waits: false }],
  jit: [{ waits: false, marker: "[JIT]" }],
  exceptions: [{ metric: "exceptions", waits: false, caveat: "The graphs count each rethrow too." }, { waits: false, inverted: true }],
  spinning: [{ waits: false, inverted: true }],
  preempted: [{ metric: "wall", waits: true, marker: "[preempted]" }],
};

/**
 * The functions of the profile with the first of these names that it has.
 * @param {Profile} profile
 * @param {string[]} names
 */
function functionsNamed({ data, tree }, names) {
  const found = names.map((name) => data.functions.flatMap((func, id) => (func.name === name && tree.has[id] ? [id] : [])));
  return found.find(({ length }) => length > 0) ?? [];
}

/**
 * @param {Data} data
 * @param {Go} go
 * @param {(info: ProfileInfo) => Promise<Profile>} load
 */
export function connectEvidence(data, go, load) {
  /** @param {Partial<State>} changes */
  async function lead(changes) {
    await go({ ...openingState(data), ...changes });
    byId("explore").scrollIntoView();
    byId("panel").focus({ preventScroll: true });
  }

  data.findings?.forEach(({ kind, functions, other }, index) => {
    const candidates = evidenceFor[kind].flatMap((evidence) => {
      const info = data.profiles.find(({ metric, view }) => view === "readable" && metric === (evidence.metric ?? data.profiles[0].metric));
      const isThere = info && !(evidence.waits && data.metricWithoutWaits === info.metric);
      return isThere && (!evidence.marker || data.functions.some(({ name }) => name === evidence.marker)) ? [{ ...evidence, info }] : [];
    });
    const [best] = candidates;
    async function show() {
      const { info, waits, marker, inverted = false } = best;
      const profile = await load(info);
      const culprits = functionsNamed(profile, functions);
      const through = marker ? functionsNamed(profile, [marker]) : inverted ? [...functions, other].flatMap((name) => functionsNamed(profile, [name])) : [];
      const chosen = [...culprits, ...functionsNamed(profile, [other]), ...through].slice(0, 1);
      // Counts of bytes and of exceptions are whole, even if a stack looks like a wait.
      await lead({ metric: info.metric, view: info.view, waits: waits || best.metric !== undefined, inverted, mine: !inverted && culprits.length > 0, through, chosen });
    }
    const link = button({ class: "link evidence", disabled: !best }, show, best ? "Show the evidence" : "Its samples are not in this page");
    const [title, text] = byId("findings").children[index].querySelectorAll("h3, p");
    title.after(link);
    text.after(make("small", {}, [...explainTermsIn(text.textContent ?? ""), best?.caveat ?? ""].join(" ").trim()));
  });

  for (const cell of document.querySelectorAll("#changes td.name")) {
    const name = cell.textContent ?? "";
    const choose = async () => lead({ chosen: functionsNamed(await load(data.profiles[0]), [name]).slice(0, 1) });
    cell.replaceChildren(button({ title: name }, choose, clipName(name, 80)));
  }
}
