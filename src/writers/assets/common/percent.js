/**
 * Like toFixed(), but an exact half goes to the even digit, as it does in the program's own reports.
 * @param {number} value
 * @param {number} digits
 */
export function toDigits(value, digits) {
  const half = /^(.*[02468])\.?50{24}$/.exec(value.toFixed(digits + 25));
  return half ? half[1] : value.toFixed(digits);
}

/** @param {number} part @param {number} whole */
export const percentOf = (part, whole) => (whole === 0 ? 0 : (100 * part) / whole);

/** @param {number} part @param {number} whole */
export const formatShare = (part, whole) => `${toDigits(percentOf(part, whole), 1)}%`;
