// What the strip of time has a lane for.
/** @import { Selection } from "./selection.js" */
/** @import { Track } from "./profile.js" */

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {number} id what its box selects, or -1
 * @property {() => ArrayLike<number>[]} layers by slice: the work, and the waits on top of it
 * @property {number} amount in the selected range of time
 * @property {boolean} [isEmpty] whether the chosen functions and requests leave it nothing
 */

/** @typedef {{title: string, noun: string, key: "processes" | "threads" | "requests", lanes: Lane[]}} LaneGroup */

/** @param {ArrayLike<number>} sums @param {number[]} range */
export function sumInRange(sums, [from = 0, to = sums.length]) {
  let sum = 0;
  for (let slice = from; slice < Math.min(to, sums.length); slice++) sum += sums[slice];
  return sum;
}

/**
 * One lane for each key, the one with most work in all of time first. A track whose key is -1 is in none.
 * @param {Selection} selection
 * @param {(track: Track) => number} keyOf
 * @param {(key: number) => string} nameOf
 * @returns {Lane[]}
 */
function lanesBy({ overTime, state, profile }, keyOf, nameOf) {
  /** @type {Map<number, {members: typeof overTime, work: number, all: number, amount: number}>} */
  const groups = new Map();
  for (const member of overTime) {
    const key = keyOf(member.track);
    if (key < 0) continue;
    const group = groups.get(key) ?? { members: [], work: 0, all: 0, amount: 0 };
    groups.set(key, group);
    const all = sumInRange(member.sums, []);
    group.all += all;
    if (!member.track.waits) group.work += all;
    if (member.track.waits && !state.waits) continue;
    group.members.push(member);
    group.amount += sumInRange(member.sums, state.slices);
  }
  /** @param {typeof overTime} members */
  function layersOf(members) {
    const layers = [new Float64Array(profile.sliceCount), new Float64Array(profile.sliceCount)];
    for (const { track, sums } of members) {
      const layer = layers[Number(track.waits)];
      for (let slice = 0; slice < sums.length; slice++) layer[slice] += sums[slice];
    }
    return layers;
  }
  return [...groups]
    .sort(([, a], [, b]) => b.work - a.work || b.all - a.all)
    .map(([id, { members, amount, all }]) => ({ id, name: nameOf(id), amount, isEmpty: all === 0, layers: () => layersOf(members) }));
}

/**
 * The lane of all that is selected, and that of the pauses if there were any.
 * @param {Selection} selection
 */
export function overallLanes(selection) {
  const { data, info, state, isSelected } = selection;
  const [all] = lanesBy(selection, (track) => (isSelected(track) ? 0 : -1), () => "Selection");
  const paused = info.timed ? (data.time?.paused ?? []) : [];
  const pauses = { id: -1, name: "Paused to collect garbage", amount: sumInRange(paused, state.slices), layers: () => [paused] };
  return { all: all ?? { id: -1, name: "Selection", amount: 0, layers: () => [] }, pauses: paused.length > 0 ? pauses : null };
}

/**
 * Requests are drawn by their events. They can be selected where this profile has their frames.
 * @param {Selection} selection
 * @returns {Lane[]}
 */
function requestLanes({ data, info, state, profile }) {
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  const timed = [...(data.time?.requests ?? [])].sort((a, b) => sumInRange(b.slices, []) - sumInRange(a.slices, []));
  for (const { name, slices } of info.timed ? timed : []) {
    lanes.set(name, { id: -1, name, amount: sumInRange(slices, state.slices), layers: () => [slices] });
  }
  data.functions.forEach(({ name, role }, id) => {
    if (role === "request" && profile.tree.has[id]) lanes.set(name, { name, amount: NaN, layers: () => [], ...lanes.get(name), id });
  });
  return [...lanes.values()];
}

/**
 * @param {Selection} selection
 * @returns {LaneGroup[]}
 */
export function laneGroups(selection) {
  const { data, info, state } = selection;
  /** @param {Track} track */
  const processOf = ({ thread }) => data.threads[thread].process;
  const processes = lanesBy(selection, processOf, (id) => data.processes[id] || "Unknown process");
  const threads = lanesBy(
    selection,
    (track) => (info.hasThreads && (state.processes.length === 0 || state.processes.includes(processOf(track))) ? track.thread : -1),
    (id) => [data.threads[id].name || "Thread", processes.length > 1 && data.processes[data.threads[id].process]].filter(Boolean).join(" · "),
  );
  /** @type {LaneGroup[]} */
  const groups = [
    { title: "Requests in progress", noun: "kinds", key: "requests", lanes: requestLanes(selection) },
    { title: "Processes", noun: "processes", key: "processes", lanes: processes.length > 1 ? processes : [] },
    { title: "Threads, the busiest first", noun: "threads", key: "threads", lanes: threads.length > 1 ? threads : [] },
  ];
  for (const group of groups) group.lanes = group.lanes.filter(({ id, isEmpty }) => !isEmpty || state[group.key].includes(id));
  return groups.filter(({ lanes }) => lanes.length > 0);
}
