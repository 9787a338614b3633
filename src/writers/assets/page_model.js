/* exported Profile */

/**
 * The page's numbers. The data is a tree of stacks in depth-first order with the root, node 0, left out: `nodeFrames`
 * gives each node's frame and `parentDistances` how far back its parent is. A thread lists its nodes as `steps` from one
 * to the next, with their `weights`.
 *
 * A flame is a box of the graph: {frame, weight, parent, depth}. Its children are worked out only when it is wide enough
 * to draw, which keeps a large profile quick, inverted or not.
 */
class Profile {
  constructor(data) {
    this.data = data;
    this.size = data.nodeFrames.length + 1;
    this.frameOf = new Int32Array(this.size).fill(-1);
    this.frameOf.set(data.nodeFrames, 1);
    this.parentOf = new Int32Array(this.size);
    data.parentDistances.forEach((distance, index) => (this.parentOf[index + 1] = index + 1 - distance));
    // The node after each one's subtree.
    this.endOf = Int32Array.from(this.parentOf, (_, node) => node + 1);
    for (let node = this.size - 1; node > 0; node--) {
      const parent = this.parentOf[node];
      this.endOf[parent] = Math.max(this.endOf[parent], this.endOf[node]);
    }
  }

  /** The root flame of these threads. */
  select(threads, inverted) {
    this.self = new Float64Array(this.size);
    for (const { steps, weights } of threads) {
      let node = 0;
      steps.forEach((step, index) => (this.self[(node += step)] += weights[index]));
    }
    this.inclusive = this.sumSubtrees(this.self);
    const root = { frame: -1, weight: this.inclusive[0], parent: null, depth: 0 };
    if (!inverted) return { ...root, node: 0 };
    const leaves = [];
    this.self.forEach((weight, node) => weight > 0 && leaves.push(node));
    return { ...root, leaves, cursors: leaves };
  }

  sumSubtrees(self) {
    const sums = self.slice();
    for (let node = this.size - 1; node > 0; node--) sums[this.parentOf[node]] += sums[node];
    return sums;
  }

  childrenOf(flame) {
    flame.children ??= (flame.leaves ? this.callersOf(flame) : this.calleesOf(flame)).sort((a, b) => b.weight - a.weight);
    return flame.children;
  }

  calleesOf(parent) {
    const callees = [];
    for (let node = parent.node + 1; node < this.endOf[parent.node]; node = this.endOf[node]) {
      const weight = this.inclusive[node];
      if (weight > 0) callees.push({ frame: this.frameOf[node], weight, parent, depth: parent.depth + 1, node });
    }
    return callees;
  }

  /** An inverted flame holds the leaves of its samples, and for each the node that comes next on the way to the root. */
  callersOf(parent) {
    const callers = new Map();
    parent.cursors.forEach((node, index) => {
      if (node === 0) return;
      const frame = this.frameOf[node];
      let caller = callers.get(frame);
      if (!caller) callers.set(frame, (caller = { frame, weight: 0, parent, depth: parent.depth + 1, leaves: [], cursors: [] }));
      caller.weight += this.self[parent.leaves[index]];
      caller.leaves.push(parent.leaves[index]);
      caller.cursors.push(this.parentOf[node]);
    });
    parent.cursors = null;
    return [...callers.values()];
  }

  /** The nodes and weights of the samples under a flame. */
  scopeOf(flame) {
    if (!flame.leaves) return { first: Math.max(flame.node, 1), end: this.endOf[flame.node], self: this.self, inclusive: this.inclusive };
    const self = new Float64Array(this.size);
    for (const leaf of flame.leaves) self[leaf] = this.self[leaf];
    return { first: 1, end: this.size, self, inclusive: this.sumSubtrees(self) };
  }

  /** Self and total weight of each function in a scope. A recursive one counts once for a sample. */
  functionsIn({ first, end, self, inclusive }) {
    const rows = this.data.frames.map(([name, module, colour], frame) => ({ frame, name, module, colour, self: 0, total: 0 }));
    const countedTo = new Int32Array(rows.length);
    for (let node = first; node < end; node++) {
      const frame = this.frameOf[node];
      rows[frame].self += self[node];
      if (node < countedTo[frame]) continue;
      rows[frame].total += inclusive[node];
      countedTo[frame] = this.endOf[node];
    }
    return rows.filter((row) => row.total > 0);
  }

  /** The weight of a scope's samples that pass through any of the flagged frames. */
  weightThrough(flags, { first, end, inclusive }) {
    let weight = 0;
    for (let node = first; node < end; ) {
      const matches = flags[this.frameOf[node]];
      if (matches) weight += inclusive[node];
      node = matches ? this.endOf[node] : node + 1;
    }
    return weight;
  }

  formatWeight(weight) {
    const units = { nanoseconds: ["ns", "µs", "ms", "s"], bytes: ["B", "kB", "MB", "GB", "TB"] }[this.data.unit];
    if (!units) return (weight / 10 ** this.data.decimals).toLocaleString("en-US", { maximumFractionDigits: 6 });
    let unit = 0;
    for (; weight >= 999.5 && unit + 1 < units.length; unit++) weight /= 1000;
    return `${weight.toFixed(unit === 0 || weight >= 99.95 ? 0 : weight < 9.995 ? 2 : 1)} ${units[unit]}`;
  }
}
