/* global clipName, searchFor */
// Zoom and search for the SVG flame graph. The controls are made here, so that a still image shows none.
(() => {
  const margin = 12;
  const graphWidth = 1176;
  const letterWidth = 7.25;
  const svg = document.documentElement;
  const boxes = [...document.querySelectorAll("#frames > g")].map((group) => ({
    group,
    rect: group.children[1],
    label: group.children[2],
    name: group.children[0].textContent.split("\n")[0],
    left: Number(group.dataset.left),
    width: Number(group.dataset.width),
    y: Number(group.children[1].getAttribute("y")),
  }));
  const root = boxes[0];

  function add(parent, namespace, tag, attributes) {
    const element = parent.appendChild(document.createElementNS(namespace, tag));
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }
  const holder = add(svg, svg.namespaceURI, "foreignObject", { x: 948, y: 9, width: 240, height: 28 });
  const input = add(holder, "http://www.w3.org/1999/xhtml", "input", { id: "search", placeholder: "Search" });
  const status = add(svg, svg.namespaceURI, "text", { id: "status", x: 1188, y: 69, "text-anchor": "end" });

  function zoom(target) {
    const scale = graphWidth / target.width;
    for (const box of boxes) {
      const overlaps = box.left < target.left + target.width && target.left < box.left + box.width;
      const isCaller = box.y < target.y;
      box.group.classList.toggle("hidden", !overlaps);
      box.group.classList.toggle("caller", isCaller);
      if (!overlaps) continue;
      const x = margin + (isCaller ? 0 : (box.left - target.left) * scale);
      const width = isCaller ? graphWidth : box.width * scale;
      box.rect.setAttribute("x", x);
      box.rect.setAttribute("width", width > 3 ? width - 0.8 : width);
      box.label.setAttribute("x", x + 3);
      box.label.textContent = clipName(box.name, Math.floor((width - 6) / letterWidth));
    }
  }

  function search() {
    const matches = searchFor(input.value);
    let matched = 0;
    let countedTo = 0;
    for (const box of boxes) {
      const isMatch = box !== root && matches(box.name);
      box.group.classList.toggle("match", isMatch);
      // Callers come before their callees, so a match inside a match is not counted again.
      if (!isMatch || box.left < countedTo) continue;
      matched += box.width;
      countedTo = box.left + box.width;
    }
    const share = ((100 * matched) / root.width).toFixed(1);
    status.textContent = input.value === "" ? "Click to zoom, Esc to reset" : `Matched ${share}%`;
  }

  for (const box of boxes) box.group.addEventListener("click", () => zoom(box));
  input.addEventListener("input", search);
  window.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      input.value = "";
      search();
      zoom(root);
    } else if (event.target !== input && (event.key === "/" || (event.key === "f" && (event.ctrlKey || event.metaKey)))) {
      event.preventDefault();
      input.focus();
    }
  });
  svg.classList.add("live");
  search();
})();
