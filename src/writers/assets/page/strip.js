// The strip of time, where the reader picks a range, threads, processes and requests.
/** @import { Go } from "./address.js" */
/** @import { Lane, LaneGroup } from "./lanes.js" */
/** @import { Selection } from "./selection.js" */
import { button, byId, fill, inputById, make, swatch } from "../common/dom.js";
import { currentTheme, penFor } from "./colours.js";
import { formatCount, formatDuration, formatTime, weightElement } from "./format.js";
import { laneGroups, overallLanes } from "./lanes.js";

const usualLanes = 5;

export class Strip {
  /** @param {Go} go @param {() => Selection} current */
  constructor(go, current) {
    this.go = go;
    this.current = current;
    this.mostLanes = { requests: usualLanes, processes: usualLanes, threads: usualLanes };
    /** @type {{canvas: HTMLCanvasElement, layers: ArrayLike<number>[], peak: number, key: string}[]} */
    this.charts = [];
    /** @type {unknown[]} */
    this.shownFor = [];
    byId("lanes").addEventListener("pointerdown", (event) => this.startDrag(event));
    for (const id of ["from", "to"]) byId(id).addEventListener("change", () => this.takeTypedRange(id));
  }

  show() {
    const selection = this.current();
    const { data, info, state, profile } = selection;
    const choices = [state.waits, state.slices, state.threads, state.processes, state.requests, Object.values(this.mostLanes)].join("/");
    const inputs = [selection.overTime, choices, innerWidth, currentTheme()];
    if (inputs.every((input, index) => input === this.shownFor[index])) return;
    this.shownFor = inputs;
    const groups = data.comparison ? [] : laneGroups(selection);
    const time = info.timed ? data.time : null;
    byId("strip").hidden = !time && groups.length === 0;
    byId("range").hidden = !time;
    byId("strip-title").textContent = time ? "Over time" : "Parts";
    const theme = currentTheme();
    const legend = profile.hasWaits && state.waits ? [swatch(theme.accent), "Work\u2003", swatch(theme.waits), "Waiting\u2003"] : [];
    fill(byId("strip-hint"), [...legend, time ? "Drag to select a range of time, and tick rows to see only those." : "Tick rows to see only those."]);
    this.charts = [];
    const { all, pauses } = overallLanes(selection);
    fill(byId("lanes"), [
      time !== null && make("div", { class: "lane axis" }, make("span"), make("div", {}, ...this.ticks())),
      time !== null && this.laneRows([all], "all")[0],
      pauses !== null && this.laneRows([pauses], "pauses")[0],
      ...groups.flatMap((group) => this.groupRows(group)),
    ]);
    if (time) {
      const [from = 0, to = time.count] = state.slices;
      const [min, max, step] = [time.first, time.first + time.count, 1].map((slices) => String((slices * time.length) / 1e9));
      Object.assign(inputById("from"), { min, max, step, value: ((time.first + from) * time.length) / 1e9 });
      Object.assign(inputById("to"), { min, max, step, value: ((time.first + to) * time.length) / 1e9 });
    }
    this.draw(state.slices);
  }

  ticks() {
    const { first = 0, count = 1, length = 1 } = this.current().data.time ?? {};
    const most = Math.max(3, Math.min(9, innerWidth / 130));
    const [start, span] = [first * length, count * length];
    // The ticks are at round times, which the edges of the slices need not be.
    const power = 10 ** Math.max(0, Math.floor(Math.log10(span / most)));
    const step = power * ([1, 2, 5].find((digit) => span / (digit * power) <= most) ?? 10);
    const ticks = [];
    for (let time = Math.ceil(start / step) * step; time < start + span * 0.94; time += step) {
      ticks.push(make("span", { style: `left:${(100 * (time - start)) / span}%` }, formatTime(time)));
    }
    return ticks;
  }

  /** @param {LaneGroup} group */
  groupRows({ title, noun, key, lanes }) {
    const ticked = new Set(this.current().state[key]);
    const most = this.mostLanes[key];
    const shown = lanes.filter((lane, index) => index < most || ticked.has(lane.id));
    /** @param {number} count @param {string} text */
    const resize = (count, text) =>
      button({ id: `${count > most ? "more" : "fewer"}-${key}`, class: "link" }, () => {
        this.mostLanes[key] = count;
        this.show();
        (document.getElementById(`more-${key}`) ?? byId(`fewer-${key}`)).focus();
      }, text);
    const more = shown.length < lanes.length && resize(most * 6, `Show more of ${formatCount(lanes.length)} ${noun}`);
    return [make("h3", {}, title, more, most > usualLanes && resize(usualLanes, "Show fewer")), ...this.laneRows(shown, key)];
  }

  /**
   * The lanes of a group share a scale.
   * @param {Lane[]} lanes
   * @param {LaneGroup["key"] | "all" | "pauses"} key
   */
  laneRows(lanes, key) {
    const { info, state } = this.current();
    const layers = lanes.map((lane) => lane.layers());
    let peak = 0;
    for (const [work = [], waits = []] of layers) {
      for (let slice = 0; slice < work.length; slice++) peak = Math.max(peak, work[slice] + (waits[slice] ?? 0));
    }
    return lanes.map(({ id, name, amount }, index) => {
      const canvas = make("canvas", { "aria-hidden": "true" });
      this.charts.push({ canvas, layers: layers[index], peak, key });
      const label = make("label", { title: name }, make("span", {}, name));
      if (key !== "all" && key !== "pauses") {
        const box = make("input", { type: "checkbox", id: id >= 0 && `${key}-${id}`, disabled: id < 0, checked: state[key].includes(id) });
        const others = state[key].filter((other) => other !== id);
        // The threads that were ticked may belong to other processes.
        box.addEventListener("change", () => this.go({ ...(key === "processes" && { threads: [] }), [key]: box.checked ? [...others, id] : others }));
        label.prepend(box);
      }
      const isEvent = key === "pauses" || key === "requests";
      const figure = Number.isNaN(amount) ? "" : isEvent ? formatDuration(amount) : weightElement(amount, info);
      return make("div", { class: `lane ${key}` }, label, canvas, make("span", { class: "number" }, figure));
    });
  }

  /** @param {number[]} range of slices */
  draw([from = 0, to = Infinity]) {
    const theme = currentTheme();
    const { timed } = this.current().info;
    const sizes = this.charts.map(({ canvas }) => [canvas.clientWidth, canvas.clientHeight]);
    this.charts.forEach(({ canvas, layers, peak, key }, index) => {
      const [width, height] = sizes[index];
      const pen = penFor(canvas, width, height);
      const colours = [key === "pauses" ? theme.grew : key === "requests" ? theme.requests : theme.accent, theme.waits];
      const count = layers[0]?.length ?? 0;
      for (let slice = 0; slice < count; slice++) {
        const [left, right] = [slice, slice + 1].map((edge) => Math.round((edge * width * devicePixelRatio) / count) / devicePixelRatio);
        pen.globalAlpha = slice >= from && slice < to ? 1 : 0.25;
        let filled = 0;
        layers.forEach((layer, depth) => {
          if (layer[slice] === 0) return;
          const size = Math.max(1, (layer[slice] / peak) * (timed ? height : width));
          pen.fillStyle = colours[depth];
          // Without time, a lane is one bar.
          if (timed) pen.fillRect(left, height - filled - size, right - left, size);
          else pen.fillRect(filled, 0, size, height);
          filled += size;
        });
      }
      pen.globalAlpha = 1;
      pen.fillStyle = theme.ink;
      const { sliceCount } = this.current().profile;
      for (const edge of to === Infinity ? [] : [from, to]) pen.fillRect(Math.min(width - 1, Math.round((edge * width) / sliceCount)), 0, 1, height);
    });
  }

  /** @param {PointerEvent} start */
  startDrag(start) {
    const { info, profile, state } = this.current();
    if (!(start.target instanceof HTMLCanvasElement) || !info.timed || start.button !== 0) return;
    const canvas = start.target;
    const { left, width } = canvas.getBoundingClientRect();
    /** @param {PointerEvent} event */
    const sliceAt = ({ clientX }) => Math.max(0, Math.min(profile.sliceCount - 1, Math.floor(((clientX - left) / width) * profile.sliceCount)));
    // A click clears the range.
    /** @param {PointerEvent} event */
    const rangeTo = (event) =>
      Math.abs(event.clientX - start.clientX) < 3 ? [] : [Math.min(sliceAt(start), sliceAt(event)), Math.max(sliceAt(start), sliceAt(event)) + 1];
    const drag = new AbortController();
    /** @param {"pointermove" | "pointerup" | "pointercancel"} type @param {(event: PointerEvent) => void} act */
    const on = (type, act) => addEventListener(type, act, { signal: drag.signal });
    start.preventDefault();
    on("pointermove", (event) => this.draw(rangeTo(event)));
    on("pointerup", (event) => {
      drag.abort();
      this.shownFor = [];
      this.go({ slices: rangeTo(event) });
    });
    on("pointercancel", () => {
      drag.abort();
      this.draw(state.slices);
    });
  }

  /** @param {string} changed the field that the other gives way to */
  takeTypedRange(changed) {
    const { first = 0, count = 1, length = 1 } = this.current().data.time ?? {};
    /** @param {string} id @param {number} otherwise */
    const sliceIn = (id, otherwise) => (inputById(id).value === "" ? otherwise : Math.round((inputById(id).valueAsNumber * 1e9) / length) - first);
    let from = Math.max(0, Math.min(count - 1, sliceIn("from", 0)));
    let to = Math.max(1, Math.min(count, sliceIn("to", count)));
    if (from >= to && changed === "from") to = count;
    if (from >= to) from = 0;
    // The fields show the edges of slices again, even if the range is the same.
    this.shownFor = [];
    this.go({ slices: to - from === count ? [] : [from, to] });
  }
}
