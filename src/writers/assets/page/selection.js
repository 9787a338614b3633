// From the state to the figures that every part of the page shows. A step is redone only if what it rests on changed.
/** @import { State } from "./address.js" */
/** @import { Profile, Track } from "./profile.js" */
import { findFunctions } from "../common/search.js";
import { followPath, invertedFlames, uprightFlames } from "./flames.js";
import { functionTotals, surroundingsOf, weightThrough } from "./totals.js";
import { stacksThrough } from "./tree.js";

/** @typedef {ReturnType<typeof select>} Selection */

/** @type {Map<string, {inputs: unknown[], value: unknown}>} */
const lastResults = new Map();

/**
 * @template Value
 * @param {string} step
 * @param {unknown[]} inputs compared by identity
 * @param {() => Value} work
 */
function remembered(step, inputs, work) {
  const last = lastResults.get(step);
  if (!last || inputs.some((input, index) => input !== last.inputs[index])) lastResults.set(step, { inputs, value: work() });
  return /** @type {Value} */ (lastResults.get(step)?.value);
}

/**
 * By stack: whether it passes through one function of each list. Null stands for all.
 * @param {Profile} profile
 * @param {number[][]} lists
 */
function keptStacks({ tree }, lists) {
  /** @type {Uint8Array | null} */
  let kept = null;
  for (const list of lists.filter(({ length }) => length > 0)) {
    const flags = new Uint8Array(tree.has.length);
    for (const func of list) flags[func] = 1;
    const passes = stacksThrough(tree, flags);
    for (let stack = 0; kept && stack < passes.length; stack++) passes[stack] &= kept[stack];
    kept = passes;
  }
  return kept;
}

/**
 * @param {Profile} profile
 * @param {State} asked
 */
export function select(profile, asked) {
  const { data, info } = profile;
  // A choice that this metric has no use for is kept in the address, for the next metric.
  const state = { ...asked, threads: info.hasThreads ? asked.threads : [], slices: info.timed ? asked.slices : [] };
  const [threads, processes] = [new Set(state.threads), new Set(state.processes)];
  /** @param {Track} track */
  const isSelected = ({ thread, waits }) =>
    (state.waits || !waits) && (threads.size === 0 || threads.has(thread)) && (processes.size === 0 || processes.has(data.threads[thread].process));

  const kept = remembered("kept", [profile, `${state.requests}/${state.through}`], () => keptStacks(profile, [state.requests, state.through]));
  const choices = [state.waits, state.old, state.threads, state.processes, state.slices].join("/");
  const { weights, other } = remembered("weights", [profile, kept, choices], () => {
    if (!data.comparison) return { weights: profile.weigh(profile.tracks.filter(isSelected), state.slices, kept), other: null };
    const sides = data.comparison.runs.map((runs, side) => profile.weigh(profile.tracks.filter(({ thread }) => thread === side), [], kept, runs));
    return { weights: sides[state.old ? 0 : 1], other: sides[state.old ? 1 : 0] };
  });
  const tree = profile.treeOf(state.mine);
  const root = remembered("root", [tree, weights, state.inverted], () => (state.inverted ? invertedFlames : uprightFlames)(tree, weights, other));
  const focus = followPath(root, state.zoom);

  // The table and the search are of the zoomed box.
  const zoomed = focus === root ? null : focus;
  const scope = remembered("scope", [tree, weights, zoomed], () => {
    const inside = zoomed?.stacks();
    const [shown, otherSide] = inside ? [weights.only(inside), other?.only(inside)] : [weights, other];
    return { weights: shown, totals: functionTotals(tree, shown), otherTotals: otherSide ? functionTotals(tree, otherSide) : null };
  });
  const matches = remembered("matches", [state.search], () => (state.search.trim() === "" ? null : findFunctions(data.functions, state.search)));
  const matched = remembered("matched", [scope, matches], () => (matches ? weightThrough(tree, scope.weights, matches) : 0));

  const [chosen] = state.chosen;
  const [surroundings, otherSurroundings] = remembered("surroundings", [tree, weights, chosen], () =>
    [weights, other].map((side) => (side && chosen !== undefined ? surroundingsOf(tree, side, chosen, data.locations.length) : null)),
  );
  const overTime = remembered("time", [profile, kept], () => (kept ? profile.overTime(kept) : profile.wholeOverTime));
  return { data, info, profile, state, isSelected, overTime, tree, weights, other, focus, scope, matches, matched, surroundings, otherSurroundings };
}
