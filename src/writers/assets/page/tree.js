/** @import { Data } from "./data.js" */
import { InvertedTree } from "./inverted.js";

/**
 * The stacks of a profile, in flat arrays, since there may be millions. Nodes are numbered depth first, and node 0 is
 * the root. The stacks that have samples are numbered in the same order, so those that pass through a node are a range.
 * Siblings may be the same function, at different lines.
 */
export class Tree {
  /**
   * @param {number} room for nodes
   * @param {number} stackCount at most
   */
  constructor(room, stackCount) {
    this.size = 1;
    this.stackCount = 0;
    this.parent = new Int32Array(room);
    this.location = new Int32Array(room);
    this.func = new Int32Array(room);
    this.func[0] = -1;
    /** The node after each one's subtree. */
    this.end = new Int32Array(room);
    /** The range of stacks that pass through each node. */
    this.firstStack = new Int32Array(room);
    this.endStack = new Int32Array(room);
    this.leafOf = new Int32Array(stackCount);
    /** The nodes whose function is not among their callers. Their weights add up to a function's total. */
    this.outermost = new Int32Array(0);
    /** By function: whether any node has it. */
    this.has = new Uint8Array(0);
    /** @type {InvertedTree | undefined} */
    this.invertedTree = undefined;
  }

  inverted() {
    return (this.invertedTree ??= new InvertedTree(this));
  }

  /** @param {number} parent @param {number} location @param {number} func */
  addNode(parent, location, func) {
    this.parent[this.size] = parent;
    this.location[this.size] = location;
    this.func[this.size] = func;
    this.firstStack[this.size] = this.stackCount;
    return this.size++;
  }

  /** @param {number} leaf the last node, or one of its callers */
  addStack(leaf) {
    this.leafOf[this.stackCount++] = leaf;
    this.endStack[leaf] = this.stackCount;
  }

  /** @param {number} functionCount */
  finish(functionCount) {
    const { size, parent, func, end, endStack } = this;
    for (let node = size - 1; node >= 0; node--) {
      end[node] ||= node + 1;
      end[parent[node]] ||= end[node];
      endStack[parent[node]] = Math.max(endStack[parent[node]], endStack[node]);
    }
    const outermost = new Int32Array(size);
    const openUntil = new Int32Array(functionCount);
    let count = 0;
    for (let node = 1; node < size; node++) {
      if (node < openUntil[func[node]]) continue;
      openUntil[func[node]] = end[node];
      outermost[count++] = node;
    }
    this.outermost = outermost.slice(0, count);
    this.has = Uint8Array.from(openUntil, (until) => Number(until > 0));
    return this;
  }
}

/**
 * The same stacks with only the application's functions, as `--preset my-functions` leaves them.
 * @param {Tree} whole
 * @param {Data} data
 */
export function ownCodeTree(whole, { functions, locations }) {
  const stays = Uint8Array.from(functions, ({ origin, role }) => Number(origin === 0 || role === "process" || role === "thread"));
  const tree = new Tree(whole.size + whole.stackCount, whole.stackCount);
  const newNodes = new Int32Array(whole.size);
  for (let node = 1; node < whole.size; node++) {
    const caller = newNodes[whole.parent[node]];
    const func = whole.func[node];
    let leaf = (newNodes[node] = stays[func] ? tree.addNode(caller, whole.location[node], func) : caller);
    if (whole.leafOf[tree.stackCount] !== node) continue;
    if (leaf === 0 || functions[tree.func[leaf]].role === "process") {
      const last = tree.size - 1;
      const continues = tree.func[last] === functions.length - 1 && tree.parent[last] === leaf;
      const isLatest = continues && tree.endStack[last] === tree.stackCount;
      leaf = isLatest ? last : tree.addNode(leaf, locations.length - 1, functions.length - 1);
    }
    tree.addStack(leaf);
  }
  return tree.finish(functions.length);
}

/**
 * By stack: whether it passes through any of the flagged functions.
 * @param {Tree} tree
 * @param {Uint8Array} flags
 */
export function stacksThrough({ outermost, func, firstStack, endStack, stackCount }, flags) {
  const passes = new Uint8Array(stackCount);
  let filledTo = 0;
  for (let index = 0; index < outermost.length; index++) {
    const node = outermost[index];
    if (!flags[func[node]]) continue;
    for (filledTo = Math.max(filledTo, firstStack[node]); filledTo < endStack[node]; filledTo++) passes[filledTo] = 1;
  }
  return passes;
}
