// What all profiles of the page share, as html_data.cpp and html.cpp write it.
import { unpackText } from "../unpack.js";

/**
 * @typedef {object} Func
 * @property {string} name
 * @property {string} module
 * @property {number} origin whose code it is; 0 is the application's
 * @property {string} colour
 * @property {"" | "process" | "thread" | "request" | "type" | "unnamed"} role
 * @property {string} file
 * @property {number} line
 */

/**
 * @typedef {object} ProfileInfo One metric in one view.
 * @property {"readable" | "raw"} view
 * @property {string} metric
 * @property {"nanoseconds" | "bytes" | "count"} unit
 * @property {number} decimals a weight is in units of 10^-decimals
 * @property {string} meaning
 * @property {boolean} hasThreads
 * @property {boolean} timed
 */

/**
 * @typedef {object} Time
 * @property {number} length of a slice, in nanoseconds
 * @property {number} first the number of the first slice since time zero
 * @property {number} count
 * @property {number[]} paused by slice, the time that the runtime paused for collections
 * @property {{name: string, slices: number[]}[]} requests by slice, the time that they were in progress
 */

/**
 * @typedef {object} Data
 * @property {string} title
 * @property {Func[]} functions the last is OTHER, for stacks with none of the application's code
 * @property {[number, string, number][]} locations a function, a file and a line; the last is in OTHER
 * @property {[string, string][]} origins a label and a colour
 * @property {string[]} processes
 * @property {{process: number, name: string}[]} threads
 * @property {ProfileInfo[]} profiles the page opens with the first
 * @property {Time | null} time
 * @property {string} [exporter]
 * @property {boolean} [opensInverted]
 * @property {string} [metricWithoutWaits]
 * @property {[string, [number, string][]][]} [sourceText] for each file, numbered lines
 * @property {{kind: string, functions: string[], other: string}[]} [findings]
 * @property {{by: "share" | "weight", runs: [number, number]}} [comparison] then thread 0 is the old side, and 1 the new
 */

/** @returns {Promise<Data>} */
export async function loadData() {
  const index = JSON.parse(await unpackText("index"));
  /** @type {[string, string, number, string, Func["role"], string, number][]} */
  const rows = index.functions;
  const groups = 5;
  rows.push(["OTHER", "", groups, index.origins[groups][1], "", "", 0]);
  index.locations.push([rows.length - 1, "", 0]);
  const functions = rows.map(([name, module, origin, colour, role, file, line]) => ({ name, module, origin, colour, role, file, line }));
  return { ...index, functions };
}
