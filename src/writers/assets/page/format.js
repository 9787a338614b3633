// Figures are spelt as the program's reports spell them.
/** @import { ProfileInfo } from "./data.js" */
import { make } from "../common/dom.js";
import { toDigits } from "../common/percent.js";

const unitNames = { nanoseconds: ["ns", "µs", "ms", "s"], bytes: ["B", "kB", "MB", "GB", "TB"] };

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString("en-US");

/** @param {number} count @param {string} noun */
export const countOf = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : noun.endsWith("s") ? "es" : "s"}`;

/** @param {number} weight @param {Pick<ProfileInfo, "unit" | "decimals">} metric */
export function formatWeight(weight, { unit, decimals }) {
  // The mean of a few counts is seldom whole.
  if (unit === "count") return decimals > 0 ? String(Math.round(weight) / 10 ** decimals) : formatCount(Math.round(weight * 10) / 10);
  const names = unitNames[unit];
  let step = 0;
  for (; weight >= 999.5 && step + 1 < names.length; step++) weight /= 1000;
  return `${toDigits(weight, step === 0 || weight >= 99.95 ? 0 : weight < 9.995 ? 2 : 1)} ${names[step]}`;
}

/**
 * A rounded weight that keeps its exact value.
 * @param {number} weight
 * @param {ProfileInfo} metric
 */
export const weightElement = (weight, metric) => make("data", { value: weight / 10 ** metric.decimals }, formatWeight(weight, metric));

/** @param {number} nanoseconds */
export const formatDuration = (nanoseconds) => formatWeight(nanoseconds, { unit: "nanoseconds", decimals: 0 });

/** @param {number} nanoseconds a point in time, which is never rounded */
export const formatTime = (nanoseconds) => `${nanoseconds / 1e9} s`;

/**
 * A name that breaks after its qualifiers, where a line is too short for it.
 * @param {string} name
 */
export const breakable = (name) => (name.match(/[^.:]*[.:]*/g) ?? []).filter(Boolean).flatMap((part) => [part, make("wbr")]);
