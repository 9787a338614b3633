/** @import { Data, ProfileInfo } from "./data.js" */
import { Varints } from "../common/varints.js";
import { ownCodeTree, Tree } from "./tree.js";
import { Weights } from "./weights.js";

/** @typedef {{thread: number, waits: boolean, first: number, end: number}} Track a range of cells */

/**
 * The samples of one metric in one view. A cell is the weight of one stack in one slice of a track. The block is
 * varints, in this order:
 *
 *   the number of nodes, with the root
 *   for each other node, its location
 *   for each again, twice the number of levels to go up from the node before it, plus one if it has samples
 *   the number of tracks, and that of cells
 *   for each track: twice its thread, plus one for waits; the number of its cells; and three columns: the step from the
 *   slice before, the stack (as a step within a slice), and the weight
 */
export class Profile {
  /**
   * @param {Data} data
   * @param {ProfileInfo} info
   * @param {Uint8Array} block
   */
  constructor(data, info, block) {
    const numbers = new Varints(block);
    this.data = data;
    this.info = info;
    this.tree = readTree(numbers, data);
    /** @type {Tree | undefined} */
    this.ownTree = undefined;
    const trackCount = numbers.next();
    const cellCount = numbers.next();
    this.slices = new Uint16Array(cellCount);
    this.stacks = new Int32Array(cellCount);
    this.weights = new Float64Array(cellCount);
    /** @type {Track[]} */
    this.tracks = [];
    while (this.tracks.length < trackCount) this.tracks.push(this.readTrack(numbers, this.tracks.at(-1)?.end ?? 0));
    this.hasWaits = this.tracks.some((track) => track.waits);
    this.sliceCount = info.timed && data.time ? data.time.count : 1;
    this.wholeOverTime = this.overTime(null);
    this.total = this.wholeOverTime.reduce((total, { sums }) => sums.reduce((sum, weight) => sum + weight, total), 0);
  }

  /** @param {Varints} numbers @param {number} first */
  readTrack(numbers, first) {
    const { slices, stacks, weights } = this;
    const owner = numbers.next();
    const end = first + numbers.next();
    let slice = this.info.timed && this.data.time ? -this.data.time.first : 0;
    for (let cell = first; cell < end; cell++) slices[cell] = slice += numbers.next();
    for (let cell = first; cell < end; cell++) {
      stacks[cell] = numbers.next() + (cell > first && slices[cell] === slices[cell - 1] ? stacks[cell - 1] : 0);
    }
    for (let cell = first; cell < end; cell++) weights[cell] = numbers.next();
    return { thread: owner >> 1, waits: (owner & 1) === 1, first, end };
  }

  /** @param {boolean} ownCode */
  treeOf(ownCode) {
    return ownCode ? (this.ownTree ??= ownCodeTree(this.tree, this.data)) : this.tree;
  }

  /**
   * @param {Track[]} tracks
   * @param {number[]} range of slices, without its end; empty for all
   * @param {Uint8Array | null} kept by stack
   * @param {number} divisor the number of runs, for a mean
   */
  weigh(tracks, [from = 0, to = this.sliceCount], kept, divisor = 1) {
    const { slices, stacks, weights } = this;
    const ofStack = new Float64Array(this.tree.stackCount);
    for (const { first, end } of tracks) {
      for (let cell = first; cell < end && slices[cell] < to; cell++) {
        if (slices[cell] >= from && (kept === null || kept[stacks[cell]])) ofStack[stacks[cell]] += weights[cell];
      }
    }
    return new Weights(divisor === 1 ? ofStack : ofStack.map((weight) => weight / divisor));
  }

  /**
   * For each track, its weight in each slice.
   * @param {Uint8Array | null} kept by stack
   */
  overTime(kept) {
    const { slices, stacks, weights } = this;
    return this.tracks.map((track) => {
      const sums = new Float64Array(this.sliceCount);
      for (let cell = track.first; cell < track.end; cell++) {
        if (kept === null || kept[stacks[cell]]) sums[slices[cell]] += weights[cell];
      }
      return { track, sums };
    });
  }
}

/** @param {Varints} numbers @param {Data} data */
function readTree(numbers, { locations, functions }) {
  const size = numbers.next();
  const tree = new Tree(size, size);
  const functionAt = Int32Array.from(locations, ([func]) => func);
  for (let node = 1; node < size; node++) tree.location[node] = numbers.next();
  for (let node = 1; node < size; node++) {
    const step = numbers.next();
    let parent = node - 1;
    for (let up = step >> 1; up > 0; up--) parent = tree.parent[parent];
    tree.addNode(parent, tree.location[node], functionAt[tree.location[node]]);
    if (step & 1) tree.addStack(node);
  }
  return tree.finish(functions.length);
}
