/** @import { Tree } from "./tree.js" */

/**
 * @typedef {object} Ending The stacks that end in the same functions: a range of `order`.
 * @property {number} func the outermost of those functions; -1 for the root
 * @property {number} first
 * @property {number} end
 * @property {Ending[]} [callers]
 * @property {number} [splitAt] the count of splits when its callers were found
 */

/**
 * A tree's stacks, sorted from their leaves outward, but only as far as anyone has looked. It does not depend on the
 * weights, so the sorting is done once for all selections.
 */
export class InvertedTree {
  /** @param {Tree} tree */
  constructor(tree) {
    this.tree = tree;
    this.order = new Int32Array(tree.stackCount).map((_, stack) => stack);
    // Beside each entry of `order`: the node that comes next on its way to the root.
    this.cursors = tree.leafOf.slice(0, tree.stackCount);
    // By function plus one, so that the stacks that have reached the root have a place too.
    this.places = new Int32Array(tree.has.length + 1);
    this.splits = 0;
    /** @type {Ending} */
    this.root = { func: -1, first: 0, end: tree.stackCount };
  }

  /**
   * A counting sort of its range by the next function.
   * @param {Ending} ending
   */
  callersOf(ending) {
    if (ending.callers) return ending.callers;
    const { order, cursors, places, tree } = this;
    const { first, end } = ending;
    const [stacks, nodes] = [order.slice(first, end), cursors.slice(first, end)];
    const keys = new Int32Array(end - first);
    const seen = [];
    for (let index = 0; index < keys.length; index++) {
      keys[index] = tree.func[nodes[index]] + 1;
      if (places[keys[index]]++ === 0) seen.push(keys[index]);
    }
    let next = first;
    const groups = seen.map((key) => {
      const group = { func: key - 1, first: next, end: next + places[key] };
      places[key] = next;
      next = group.end;
      return group;
    });
    for (let index = 0; index < keys.length; index++) {
      const at = places[keys[index]]++;
      order[at] = stacks[index];
      cursors[at] = tree.parent[nodes[index]];
    }
    for (const key of seen) places[key] = 0;
    ending.splitAt = ++this.splits;
    return (ending.callers = groups.filter(({ func }) => func >= 0));
  }

  /**
   * Sorts what a first look at a large graph will need, and yields after each step.
   * @param {number} rows
   */
  *sortAhead(rows) {
    const least = Math.max(100, this.order.length / 1500);
    let level = [this.root];
    for (let row = 0; row < rows; row++) {
      const large = level.filter(({ first, end }) => end - first > least);
      for (const ending of large) yield this.callersOf(ending);
      level = large.flatMap((ending) => this.callersOf(ending));
    }
  }
}
