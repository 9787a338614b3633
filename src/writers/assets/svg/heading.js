// Where scripts run, the still heading gives way to one in HTML, which wraps to the window and has the controls.
import { byId, button, make, swatch } from "../common/dom.js";

/** @param {() => void} reset */
export function makeLiveHeading(reset) {
  const paragraphs = [...byId("about").children].map((lines) => [...lines.children].map((line) => line.textContent).join(" "));
  const legend = [...byId("legend").querySelectorAll("rect")].map((rect) =>
    make("span", {}, swatch(rect.getAttribute("fill") ?? ""), rect.nextElementSibling?.textContent ?? ""),
  );
  const heading = make(
    "div",
    { id: "live" },
    ...paragraphs.map((text, index) => make(index === 0 ? "h1" : "p", {}, text)),
    make(
      "div",
      { class: "bar" },
      make("input", { id: "search", type: "search", placeholder: "Search", "aria-label": "Search", autocomplete: "off" }),
      button({ id: "reset" }, reset, "Reset"),
      make("b", { id: "matched", role: "status" }),
      ...legend,
    ),
    make("p", { id: "status", role: "status" }),
  );
  const holder = document.createElementNS("http://www.w3.org/2000/svg", "foreignObject");
  holder.setAttribute("width", "100%");
  holder.setAttribute("height", "100%");
  holder.append(heading);
  byId("heading").replaceWith(holder);
  return heading;
}
