/** @import { Flame } from "./flames.js" */

/** @typedef {{flame: Flame, left: number, width: number, row: number, isCaller: boolean, standsFor: number}} Box */

/**
 * The boxes that are wide enough to see, with `focus` across the whole width. Of a long way to it, only the ends are
 * shown, and one box stands for the rest.
 * @param {Flame} focus
 * @param {number} width
 * @param {number} mostRows
 * @param {number} leastWidth the graph ends at a row that has no box as wide
 */
export function layOut(focus, width, mostRows, leastWidth) {
  const nearCallers = 3;
  const callers = [];
  for (let flame = focus.parent; flame; flame = flame.parent) callers.unshift(flame);
  const skipped = callers.splice(1, Math.max(0, callers.length - nearCallers - 2)).length;
  /** @type {Box[]} */
  const boxes = callers.map((flame, row) => ({ flame, left: 0, width, row, isCaller: true, standsFor: row === 1 ? skipped + 1 : 1 }));

  const scale = width / focus.weight;
  let level = [{ flame: focus, left: 0, width, row: callers.length, isCaller: false, standsFor: 1 }];
  let rows = callers.length;
  for (; level.some((box) => box.width >= leastWidth) && rows < mostRows; rows++) {
    boxes.push(...level);
    level = level.flatMap((box) => {
      const children = [];
      let left = box.left;
      for (const flame of box.flame.children()) {
        if (flame.weight * scale < 1) break;
        children.push({ flame, left, width: flame.weight * scale, row: box.row + 1, isCaller: false, standsFor: 1 });
        left += flame.weight * scale;
      }
      return children;
    });
  }
  return { boxes, rows, goesDeeper: level.length > 0 };
}
