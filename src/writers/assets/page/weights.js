/** @import { Tree } from "./tree.js" */

/** The weight of each stack, with running sums, so that the weight through any node is one subtraction. */
export class Weights {
  /** @param {Float64Array} ofStack */
  constructor(ofStack) {
    this.ofStack = ofStack;
    const before = new Float64Array(ofStack.length + 1);
    for (let stack = 0; stack < ofStack.length; stack++) before[stack + 1] = before[stack] + ofStack[stack];
    this.before = before;
    this.total = before[ofStack.length];
  }

  /** @param {Tree} tree @param {number} node */
  through(tree, node) {
    return this.before[tree.endStack[node]] - this.before[tree.firstStack[node]];
  }

  /** @param {Uint8Array} kept by stack */
  only(kept) {
    const ofStack = new Float64Array(kept.length);
    for (let stack = 0; stack < kept.length; stack++) ofStack[stack] = this.ofStack[stack] * kept[stack];
    return new Weights(ofStack);
  }
}
