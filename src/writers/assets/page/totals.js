// Weight by function, caller, callee and line. As in `top`, a sample counts once for each, however deep it recurses.
/** @import { Tree } from "./tree.js" */
/** @import { Weights } from "./weights.js" */

/**
 * @param {Tree} tree
 * @param {Weights} weights
 */
export function functionTotals(tree, weights) {
  const { func, leafOf, outermost, has } = tree;
  const self = new Float64Array(has.length);
  const total = new Float64Array(has.length);
  for (let stack = 0; stack < tree.stackCount; stack++) self[func[leafOf[stack]]] += weights.ofStack[stack];
  for (let index = 0; index < outermost.length; index++) total[func[outermost[index]]] += weights.through(tree, outermost[index]);
  return { self, total };
}

/**
 * The weight that passes through any of the flagged functions.
 * @param {Tree} tree
 * @param {Weights} weights
 * @param {Uint8Array} flags
 */
export function weightThrough(tree, weights, flags) {
  const { func, end } = tree;
  let weight = 0;
  for (let node = 1; node < tree.size; ) {
    const through = weights.through(tree, node);
    if (flags[func[node]]) weight += through;
    node = flags[func[node]] || through === 0 ? end[node] : node + 1;
  }
  return weight;
}

/** Sums by key, over nodes that come depth first. A node below another of its key adds nothing. */
class Tally {
  /** @param {number} keyCount */
  constructor(keyCount) {
    this.sums = new Float64Array(keyCount);
    this.countedTo = new Int32Array(keyCount);
  }

  /** @param {number} key @param {number} node @param {number} end @param {number} weight */
  add(key, node, end, weight) {
    if (node < this.countedTo[key]) return;
    this.countedTo[key] = end;
    this.sums[key] += weight;
  }
}

/**
 * Callers and callees are by function, and lines by location. A function's calls to itself are neither.
 * @param {Tree} tree
 * @param {Weights} weights
 * @param {number} chosen
 * @param {number} locationCount
 */
export function surroundingsOf(tree, weights, chosen, locationCount) {
  const { func, parent, end, outermost, leafOf } = tree;
  const [callers, callees, lines] = [tree.has.length, tree.has.length, locationCount].map((count) => new Tally(count));
  let total = 0;
  let self = 0;
  for (let index = 0; index < outermost.length; index++) {
    const top = outermost[index];
    if (func[top] !== chosen || weights.through(tree, top) === 0) continue;
    total += weights.through(tree, top);
    for (let stack = tree.firstStack[top]; stack < tree.endStack[top]; stack++) {
      if (func[leafOf[stack]] === chosen) self += weights.ofStack[stack];
    }
    for (let node = top; node < end[top]; node++) {
      const caller = func[parent[node]];
      if (func[node] !== chosen && caller !== chosen) continue;
      const weight = weights.through(tree, node);
      if (weight === 0) node = end[node] - 1;
      else if (func[node] !== chosen) callees.add(func[node], node, end[node], weight);
      else {
        lines.add(tree.location[node], node, end[node], weight);
        if (caller !== chosen && caller >= 0) callers.add(caller, node, end[node], weight);
      }
    }
  }
  return { self, total, callers: callers.sums, callees: callees.sums, lines: lines.sums };
}
