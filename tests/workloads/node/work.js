// Computes in two functions, keeps some memory, and sleeps between rounds.
const { performance } = require("node:perf_hooks");

// As a global it is still alive when the heap profile is written.
const kept = (globalThis.kept = []);

/** @param {number} end */
function sixty(end) {
  let sum = 0;
  while (performance.now() < end) for (let i = 0; i < 1e5; i++) sum += Math.sqrt(i);
  return sum;
}

/** @param {number} end */
function thirty(end) {
  let sum = 0;
  while (performance.now() < end) for (let i = 0; i < 1e5; i++) sum += Math.cbrt(i);
  return sum;
}

/** @param {number} count */
function keep(count) {
  for (let i = 0; i < count; i++) kept.push({ index: i, squares: [i * i] });
}

/** @param {number} left */
function round(left) {
  sixty(performance.now() + 60);
  thirty(performance.now() + 30);
  keep(10000);
  if (left > 1) setTimeout(() => round(left - 1), 30);
}

round(4);
