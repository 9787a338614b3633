// How a comparison measures a change: `diff` in points of the total, and `check` in the weight of a run.
/** @import { Selection } from "./selection.js" */
import { percentOf, toDigits } from "../common/percent.js";
import { formatWeight } from "./format.js";

/**
 * @template Value
 * @param {Selection} selection
 * @param {Value} shown
 * @param {Value} other
 */
export const oldAndNew = ({ state }, shown, other) => (state.old ? [shown, other] : [other, shown]);

/** @param {Selection} selection @param {number} shown @param {number} other */
export function changeOf(selection, shown, other) {
  const [before, after] = oldAndNew(selection, shown, other);
  const [oldTotal, newTotal] = oldAndNew(selection, selection.weights.total, selection.other?.total ?? 0);
  return selection.data.comparison?.by === "share" ? percentOf(after, newTotal) - percentOf(before, oldTotal) : after - before;
}

/** @param {Selection} selection @param {number} change */
export function formatChange({ data, info }, change) {
  const size = data.comparison?.by === "share" ? `${toDigits(Math.abs(change), 1)} points` : formatWeight(Math.abs(change), info);
  return /[1-9]/.test(size) ? `${change < 0 ? "−" : "+"}${size}` : "none";
}

/**
 * Full colour never stands for less than a twentieth of the whole, or noise would look like a change.
 * @param {Selection} selection
 */
export function leastFullChange(selection) {
  const [oldTotal] = oldAndNew(selection, selection.weights.total, selection.other?.total ?? 0);
  return selection.data.comparison?.by === "share" ? 5 : oldTotal / 20;
}
