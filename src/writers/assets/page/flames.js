/** @import { Tree } from "./tree.js" */
/** @import { Weights } from "./weights.js" */

/**
 * @typedef {object} Flame A box of the graph, which stands for several nodes of the tree.
 * @property {number} func -1 for the root
 * @property {number} weight
 * @property {number} otherWeight on the other side of a comparison
 * @property {Flame | null} parent
 * @property {Int32Array} nodes
 * @property {Int32Array} stacks in an inverted graph, the stack that each node is on
 * @property {Flame[]} [children] the heaviest first
 */

/** The boxes of a graph. Children are worked out only when they are drawn, which keeps a large profile quick. */
export class Flames {
  /**
   * @param {Tree} tree
   * @param {Weights} weights
   * @param {Weights | null} other
   * @param {boolean} inverted
   */
  constructor(tree, weights, other, inverted) {
    this.tree = tree;
    this.weights = weights;
    this.other = other;
    this.inverted = inverted;
    // By function: its place among the children that are being gathered, counted from 1.
    this.places = new Int32Array(tree.has.length);
    /** @type {Flame} */
    this.root = { func: -1, weight: weights.total, otherWeight: other?.total ?? 0, parent: null, nodes: Int32Array.of(0), stacks: new Int32Array(0) };
  }

  /** @param {Flame} flame */
  childrenOf(flame) {
    return (flame.children ??= this.groupByFunction(flame, this.inverted ? this.stepToCallers(flame) : this.stepToCallees(flame)));
  }

  /**
   * The last box on a path of functions, as far as there is one.
   * @param {number[]} path
   */
  follow(path) {
    let flame = this.root;
    for (const func of path) {
      const child = this.childrenOf(flame).find((candidate) => candidate.func === func);
      if (!child) break;
      flame = child;
    }
    return flame;
  }

  /**
   * By stack: whether it is in the box.
   * @param {Flame} flame
   */
  stacksIn({ nodes, stacks }) {
    const { firstStack, endStack, stackCount } = this.tree;
    const flags = new Uint8Array(stackCount);
    for (let index = 0; index < nodes.length; index++) {
      if (this.inverted) flags[stacks[index]] = 1;
      else flags.fill(1, firstStack[nodes[index]], endStack[nodes[index]]);
    }
    return flags;
  }

  /** @param {Flame} flame */
  stepToCallees({ nodes, stacks }) {
    const { end } = this.tree;
    const callees = [];
    for (let index = 0; index < nodes.length; index++) {
      for (let node = nodes[index] + 1; node < end[nodes[index]]; node = end[node]) callees.push(node);
    }
    return { nodes: new Int32Array(callees), stacks };
  }

  /** @param {Flame} flame */
  stepToCallers(flame) {
    const { parent, leafOf, stackCount } = this.tree;
    const isRoot = flame === this.root;
    const room = isRoot ? stackCount : flame.nodes.length;
    const [nodes, stacks] = [new Int32Array(room), new Int32Array(room)];
    let count = 0;
    for (let index = 0; index < room; index++) {
      nodes[count] = isRoot ? leafOf[index] : parent[flame.nodes[index]];
      stacks[count] = isRoot ? index : flame.stacks[index];
      const counts = isRoot ? this.weights.ofStack[index] > 0 || (this.other !== null && this.other.ofStack[index] > 0) : nodes[count] !== 0;
      if (counts) count++;
    }
    return { nodes: nodes.subarray(0, count), stacks: stacks.subarray(0, count) };
  }

  /**
   * A counting sort, so that the children share two arrays.
   * @param {Flame} parent
   * @param {{nodes: Int32Array, stacks: Int32Array}} members
   * @returns {Flame[]}
   */
  groupByFunction(parent, { nodes, stacks }) {
    const { tree, weights, other, inverted, places } = this;
    /** @type {{func: number, weight: number, otherWeight: number, count: number, next: number}[]} */
    const groups = [];
    for (let index = 0; index < nodes.length; index++) {
      const func = tree.func[nodes[index]];
      const group = groups[(places[func] ||= groups.push({ func, weight: 0, otherWeight: 0, count: 0, next: 0 })) - 1];
      group.count++;
      group.weight += inverted ? weights.ofStack[stacks[index]] : weights.through(tree, nodes[index]);
      if (other) group.otherWeight += inverted ? other.ofStack[stacks[index]] : other.through(tree, nodes[index]);
    }
    let [sortedNodes, sortedStacks] = [nodes, stacks];
    if (groups.length > 1) {
      [sortedNodes, sortedStacks] = [new Int32Array(nodes.length), new Int32Array(stacks.length)];
      for (let place = 1; place < groups.length; place++) groups[place].next = groups[place - 1].next + groups[place - 1].count;
      const starts = groups.map((group) => group.next);
      for (let index = 0; index < nodes.length; index++) {
        const at = starts[places[tree.func[nodes[index]]] - 1]++;
        sortedNodes[at] = nodes[index];
        if (inverted) sortedStacks[at] = stacks[index];
      }
    }
    for (const { func } of groups) places[func] = 0;
    return groups
      .filter(({ weight }) => weight > 0)
      .sort((a, b) => b.weight - a.weight || a.func - b.func)
      .map(({ func, weight, otherWeight, next, count }) => {
        return { func, weight, otherWeight, parent, nodes: sortedNodes.subarray(next, next + count), stacks: sortedStacks.subarray(next, next + count) };
      });
  }
}

/**
 * From the root's child to the box itself.
 * @param {Flame} flame
 */
export function pathTo(flame) {
  const path = [];
  for (let at = flame; at.parent; at = at.parent) path.push(at.func);
  return path.reverse();
}
