// Elements are made from nodes and never from markup, so text from a trace stays text.

/**
 * An HTML element, also inside an SVG file. Attributes and children that are false are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {...(Node | string | false)} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = /** @type {HTMLElementTagNameMap[Tag]} */ (document.createElementNS("http://www.w3.org/1999/xhtml", tag));
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, children);
  return element;
}

/**
 * @param {Element} element
 * @param {(Node | string | false)[]} children
 */
export function fill(element, children) {
  element.replaceChildren();
  for (const child of children) {
    if (child !== false) element.append(child);
  }
}

/**
 * @param {Record<string, string | number | boolean>} attributes
 * @param {() => void} act
 * @param {...(Node | string | false)} children
 */
export function button(attributes, act, ...children) {
  const element = make("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", act);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} colour */
export function swatch(colour) {
  const element = make("i", { class: "swatch" });
  element.style.background = colour;
  return element;
}
