/** @typedef {{left: number, width: number, row: number}} Placed */

/**
 * The box that an arrow key leads to: the same one at an edge, and nothing for any other key.
 * @template {Placed} Box
 * @param {Box[]} boxes
 * @param {Box} from
 * @param {string} key
 * @returns {Box | undefined}
 */
export function boxAfterKey(boxes, from, key) {
  /** @param {number} row */
  const inRow = (row) => boxes.filter((box) => box.row === row).sort((a, b) => a.left - b.left);
  /** @param {Box} inner @param {Box} outer */
  const liesIn = (inner, outer) => Math.abs(inner.left + inner.width / 2 - outer.left - outer.width / 2) < outer.width / 2;
  if (key === "ArrowUp") return inRow(from.row - 1).find((box) => liesIn(from, box)) ?? from;
  if (key === "ArrowDown") return inRow(from.row + 1).find((box) => liesIn(box, from)) ?? from;
  if (key !== "ArrowLeft" && key !== "ArrowRight") return undefined;
  const row = inRow(from.row);
  return row[row.indexOf(from) + (key === "ArrowLeft" ? -1 : 1)] ?? from;
}
