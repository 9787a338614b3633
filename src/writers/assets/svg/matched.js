import { unpack, unpackText } from "../unpack.js";
import { findFunctions } from "../common/search.js";
import { Varints } from "../common/varints.js";

/**
 * Gives a search over all stacks, drawn or not. The data has the nodes of their tree, depth first. Each is a function,
 * then twice the number of levels to go up before it, plus one if a new weight follows.
 */
export async function loadSearch() {
  /** @type {[string, string][]} */
  const names = JSON.parse(await unpackText("names"));
  const functions = names.map(([name, module]) => ({ name, module }));
  const bytes = await unpack("nodes");

  /** @param {string} text */
  return (text) => {
    const flags = findFunctions(functions, text);
    let matched = 0;
    let weight = 0;
    let depth = 0;
    let depthOfMatch = Infinity;
    for (const nodes = new Varints(bytes); !nodes.atEnd; ) {
      const isMatch = flags[nodes.next()];
      const step = nodes.next();
      depth += 1 - (step >> 1);
      if (step & 1) weight = nodes.next();
      if (depth > depthOfMatch) continue;
      depthOfMatch = isMatch ? depth : Infinity;
      if (isMatch) matched += weight;
    }
    return { matched, found: functions.filter((_, index) => flags[index]) };
  };
}
