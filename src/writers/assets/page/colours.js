// The colours of the canvases, which cannot follow the style sheet by themselves.

/** @param {string} colour "#rrggbb" @param {string} other @param {number} part of the other */
function mix(colour, other, part) {
  /** @param {number} at */
  const channel = (at) => Math.round(parseInt(colour.slice(at, at + 2), 16) * (1 - part) + parseInt(other.slice(at, at + 2), 16) * part);
  return `rgb(${channel(1)}, ${channel(3)}, ${channel(5)})`;
}

export const darkScheme = matchMedia("(prefers-color-scheme: dark)");

/** @type {Map<boolean, ReturnType<typeof readTheme>>} */
const themes = new Map();

/** It is read once for each scheme, since that makes the browser work out the style of the whole page. */
export function currentTheme() {
  const theme = themes.get(darkScheme.matches) ?? readTheme();
  themes.set(darkScheme.matches, theme);
  return theme;
}

function readTheme() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const value = (name) => style.getPropertyValue(`--${name}`).trim();
  const [paper, neutral, grew, shrank, dimming] = ["paper", "neutral", "grew", "shrank", "dimming"].map(value);
  /** @type {Map<string, string>} */
  const fills = new Map();
  return {
    ink: value("ink"),
    accent: value("accent"),
    waits: value("waits"),
    requests: value("requests"),
    match: value("match"),
    font: `12px ${value("code")}`,
    neutral,
    grew,
    /** @param {string} colour of a function or an origin */
    fillFor: (colour) => fills.get(colour) ?? /** @type {string} */ (fills.set(colour, mix(colour, paper, Number(dimming))).get(colour)),
    /** @param {number} change from -1 to 1 */
    fillForChange: (change) => mix(neutral, change > 0 ? grew : shrank, Math.abs(change) < 0.03 ? 0 : Math.sqrt(Math.abs(change))),
  };
}

/**
 * Clears the canvas, and gives a pen that draws sharply in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function penFor(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
