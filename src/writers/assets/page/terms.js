// What the frames mean that are not functions.
/** @import { Func } from "./data.js" */

const markerMeanings = new Map([
  ["[awaiting]", "an async method waited, and held no thread"],
  ["[GC]", "paused for a garbage collection"],
  ["[I/O]", "waited for a file, a pipe or the network"],
  ["[idle]", "a thread had no work to do"],
  ["[JIT]", "compiled a method before its first call"],
  ["[lock]", "waited for a lock"],
  ["[no stack]", "the recorder got no stack for these samples"],
  ["[preempted]", "was ready to run, but had no CPU"],
  ["[runtime]", "only the runtime's own frames were on the stack"],
  ["[sleep]", "slept"],
  ["[small]", "light calls that were merged to keep this file small"],
  ["[too deep]", "the middle of a very deep stack"],
  ["[truncated]", "the recorder cut this stack off, so its outer callers are missing"],
  ["[waiting]", "waited for something, such as a task or an event"],
  ["?!?", "code with no name, in no known module"],
  ["OTHER", "stacks with none of the application's code"],
]);

const roleMeanings = {
  "": "",
  process: "all stacks of the processes of this name",
  thread: "all stacks of this thread",
  request: "the work that is known to be for these requests, on any thread",
  type: "the type that was allocated or thrown",
  unnamed: "code with no name: the symbols of its module were not found",
};

/** @param {Func} func */
export const meaningOf = ({ name, role }) => markerMeanings.get(name) ?? roleMeanings[role];

/**
 * A sentence for each such frame that a text names.
 * @param {string} text
 */
export function explainTermsIn(text) {
  const unnamed = (text.match(/[^\s?]+!\?/) ?? []).map((name) => [name, roleMeanings.unnamed]);
  return [...markerMeanings, ...unnamed].filter(([name]) => name !== "OTHER" && text.includes(name)).map(([name, meaning]) => `${name}: ${meaning}.`);
}
