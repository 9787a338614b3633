/** @import { Selection } from "./selection.js" */
import { make } from "../common/dom.js";

/**
 * Hands the selection to the browser as a speedscope file, with all its threads in one profile.
 * @param {Selection} selection
 */
export function saveForSpeedscope({ data, info, tree, weights }) {
  /** @type {Map<number, number>} */
  const frameOf = new Map();
  const samples = [];
  const sampleWeights = [];
  for (let stack = 0; stack < tree.stackCount; stack++) {
    if (weights.ofStack[stack] === 0) continue;
    const frames = [];
    for (let node = tree.leafOf[stack]; node !== 0; node = tree.parent[node]) {
      if (!frameOf.has(tree.func[node])) frameOf.set(tree.func[node], frameOf.size);
      frames.push(frameOf.get(tree.func[node]));
    }
    samples.push(frames.reverse());
    sampleWeights.push(weights.ofStack[stack] / 10 ** info.decimals);
  }
  const frames = [...frameOf.keys()].map((id) => {
    const { name, file, line } = data.functions[id];
    return { name, file: file || undefined, line: line || undefined };
  });
  const unit = info.unit === "count" ? "none" : info.unit;
  const endValue = weights.total / 10 ** info.decimals;
  const profiles = [{ type: "sampled", name: `${data.title}, ${info.metric}`, unit, startValue: 0, endValue, samples, weights: sampleWeights }];
  const file = { $schema: "https://www.speedscope.app/file-format-schema.json", name: data.title, exporter: data.exporter, shared: { frames }, profiles };

  const address = URL.createObjectURL(new Blob([JSON.stringify(file)], { type: "application/json" }));
  const stem = data.title.replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");
  make("a", { href: address, download: `${[...stem].slice(0, 60).join("") || "profile"}.speedscope.json` }).click();
  // The browser reads the file after the click has returned.
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
