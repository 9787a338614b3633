// The boxes of a graph. Children are worked out only when they are drawn, which keeps a large profile quick.
/** @import { Ending } from "./inverted.js" */
/** @import { Tree } from "./tree.js" */
/** @import { Weights } from "./weights.js" */

/**
 * @typedef {object} Flame
 * @property {number} func -1 for the root
 * @property {number} weight
 * @property {number} otherWeight on the other side of a comparison
 * @property {Flame | null} parent
 * @property {() => Flame[]} children the heaviest first
 * @property {() => Uint8Array} stacks by stack: whether it is in the box
 */

/**
 * @param {Omit<Flame, "children">} box
 * @param {(parent: Flame) => Flame[]} findChildren
 */
function flameOf(box, findChildren) {
  /** @type {Flame[] | undefined} */
  let children;
  /** @type {Flame} */
  const flame = Object.assign(box, {
    children: () => (children ??= findChildren(flame).filter(({ weight }) => weight > 0).sort((a, b) => b.weight - a.weight || a.func - b.func)),
  });
  return flame;
}

/**
 * A box stands for several nodes where a function was called from several lines, or through hidden frames.
 * @param {Tree} tree
 * @param {Weights} weights
 * @param {Weights | null} other
 */
export function uprightFlames(tree, weights, other) {
  const { func: funcOf, end } = tree;
  /** @param {number[]} nodes @param {Flame | null} parent @returns {Flame} */
  function boxOf(nodes, parent) {
    /** @param {Weights} side */
    const sum = (side) => nodes.reduce((weight, node) => weight + side.through(tree, node), 0);
    function stacks() {
      const flags = new Uint8Array(tree.stackCount);
      for (const node of nodes) flags.fill(1, tree.firstStack[node], tree.endStack[node]);
      return flags;
    }
    return flameOf({ func: funcOf[nodes[0]], weight: sum(weights), otherWeight: other ? sum(other) : 0, parent, stacks }, (flame) => {
      /** @type {Map<number, number[]>} */
      const callees = new Map();
      for (const caller of nodes) {
        for (let node = caller + 1; node < end[caller]; node = end[node]) {
          if (!callees.get(funcOf[node])?.push(node)) callees.set(funcOf[node], [node]);
        }
      }
      return [...callees.values()].map((members) => boxOf(members, flame));
    });
  }
  return boxOf([0], null);
}

/**
 * @param {Tree} tree
 * @param {Weights} weights
 * @param {Weights | null} other
 */
export function invertedFlames(tree, weights, other) {
  const inverted = tree.inverted();
  const { order } = inverted;
  // For each side, the running sums in that order. Sorting a range leaves those at its ends right.
  const sides = (other ? [weights, other] : [weights]).map(({ ofStack }) => ({ ofStack, before: new Float64Array(order.length + 1) }));
  /** @param {Ending} ending */
  function sumUp({ first, end }) {
    for (const { ofStack, before } of sides) {
      for (let at = first; at < end; at++) before[at + 1] = before[at] + ofStack[order[at]];
    }
    return inverted.splits;
  }
  /** @param {Ending} ending @param {Flame | null} parent @param {number} summedAt @returns {Flame} */
  function boxOf(ending, parent, summedAt) {
    const [weight, otherWeight = 0] = sides.map(({ before }) => before[ending.end] - before[ending.first]);
    function stacks() {
      const flags = new Uint8Array(order.length);
      for (let at = ending.first; at < ending.end; at++) flags[order[at]] = 1;
      return flags;
    }
    return flameOf({ func: ending.func, weight, otherWeight, parent, stacks }, (flame) => {
      const callers = inverted.callersOf(ending);
      const latest = (ending.splitAt ?? 0) > summedAt ? sumUp(ending) : summedAt;
      return callers.map((caller) => boxOf(caller, flame, latest));
    });
  }
  return boxOf(inverted.root, null, sumUp(inverted.root));
}

/**
 * The last box on a path of functions, as far as there is one.
 * @param {Flame} root
 * @param {number[]} path
 */
export function followPath(root, path) {
  let flame = root;
  for (const func of path) {
    const child = flame.children().find((candidate) => candidate.func === func);
    if (!child) break;
    flame = child;
  }
  return flame;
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
