/* global Profile, clipName, searchFor */
// The page's flame graph, table and controls. Names only ever reach the page as text.
(() => {
  const rowHeight = 18;
  const rowsAtOnce = 200;
  const font = '12px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace';
  const byId = (id) => document.getElementById(id);
  const data = JSON.parse(byId("profile").textContent);
  const profile = new Profile(data);
  const [graph, canvas, tooltip] = ["graph", "flames", "tooltip"].map(byId);
  const state = { sort: "self", descending: true, rowLimit: rowsAtOnce, matches: [], boxes: [] };

  const nameOf = (flame) => (flame.frame < 0 ? "all" : data.frames[flame.frame][0]);
  const share = (part, whole) => `${((100 * part) / whole).toFixed(1)}%`;

  function add(parent, tag, properties = {}) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  function layOut() {
    const width = graph.clientWidth;
    const scale = width / state.focus.weight;
    state.boxes = [];
    for (let flame = state.focus.parent; flame; flame = flame.parent) state.boxes.push({ flame, x: 0, width });
    let rows = 0;
    for (const waiting = [{ flame: state.focus, x: 0, width }]; waiting.length > 0; ) {
      const box = waiting.pop();
      state.boxes.push(box);
      rows = Math.max(rows, box.flame.depth + 1);
      let x = box.x;
      for (const flame of profile.childrenOf(box.flame)) {
        if (flame.weight * scale < 0.5) break;
        waiting.push({ flame, x, width: flame.weight * scale });
        x += flame.weight * scale;
      }
    }
    byId("extent").style.height = `${Math.max(rows * rowHeight, graph.clientHeight)}px`;
    draw();
  }

  // The canvas is only as large as its window, however deep the stacks are.
  function draw() {
    const [width, height] = [graph.clientWidth, graph.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = font;
    const letterWidth = pen.measureText("m").width;
    const top = graph.scrollTop;
    for (const { flame, x, width: boxWidth } of state.boxes) {
      const y = flame.depth * rowHeight - top;
      if (y < -rowHeight || y > height) continue;
      const isMatch = state.matches[flame.frame];
      pen.globalAlpha = flame.depth < state.focus.depth ? 0.55 : 1;
      pen.fillStyle = isMatch ? "#3b1d8f" : (data.frames[flame.frame]?.[2] ?? "#e6e6e6");
      pen.fillRect(x, y, boxWidth > 3 ? boxWidth - 0.8 : boxWidth, rowHeight - 1);
      const label = clipName(nameOf(flame), Math.floor((boxWidth - 6) / letterWidth));
      pen.fillStyle = isMatch ? "#fff" : "#1c1c1c";
      if (label !== "") pen.fillText(label, x + 3, y + 13, boxWidth - 6);
    }
  }

  function showTable() {
    const { sort, descending } = state;
    const rows = state.functions.filter((row) => byId("search").value === "" || state.matches[row.frame]);
    rows.sort((a, b) => (a[sort] === b[sort] ? b.total - a.total : (a[sort] < b[sort]) === descending ? 1 : -1));
    for (const button of document.querySelectorAll("th button")) {
      const order = descending ? "descending" : "ascending";
      button.parentElement.setAttribute("aria-sort", button.dataset.sort === sort ? order : "none");
    }
    const body = byId("rows");
    const letters = Math.floor((document.querySelector("[data-sort=name]").parentElement.clientWidth - 24) / 7.25);
    body.replaceChildren();
    for (const row of rows.slice(0, state.rowLimit)) {
      const line = add(body, "tr");
      for (const weight of [row.self, row.total]) {
        add(line, "td", { className: "number", textContent: profile.formatWeight(weight) });
        add(line, "td", { className: "share", textContent: share(weight, state.focus.weight) });
      }
      const name = add(line, "td", { className: "name", textContent: clipName(row.name, Math.max(letters, 8)), title: row.name });
      name.style.borderColor = row.colour;
      add(line, "td", { className: "module", textContent: row.module, title: row.module });
    }
    Object.assign(byId("more"), { hidden: rows.length <= state.rowLimit, textContent: `Show more of ${rows.length} functions` });
  }

  function search() {
    const text = byId("search").value;
    const test = searchFor(text);
    state.matches = data.frames.map(([name]) => test(name));
    const weight = text === "" ? 0 : profile.weightThrough(state.matches, state.scope);
    byId("matched").textContent = text === "" ? "" : `Matched ${share(weight, state.focus.weight)}`;
    draw();
    showTable();
  }

  function zoom(flame) {
    state.focus = flame;
    state.scope = profile.scopeOf(flame);
    state.functions = profile.functionsIn(state.scope);
    state.rowLimit = rowsAtOnce;
    const whole = flame === state.root;
    const amount = `${profile.formatWeight(flame.weight)}, ${share(flame.weight, state.root.weight)} of all`;
    byId("focus").textContent = whole ? "Click a box to zoom" : `${clipName(nameOf(flame), 60)}: ${amount}`;
    byId("reset").disabled = whole;
    layOut();
    search();
  }

  function select() {
    const chosen = byId("thread").selectedIndex;
    state.root = profile.select(chosen === 0 ? data.threads : [data.threads[chosen - 1]], byId("invert").checked);
    graph.scrollTop = 0;
    zoom(state.root);
  }

  function flameAt({ offsetX, offsetY }) {
    const depth = Math.floor((offsetY + graph.scrollTop) / rowHeight);
    return state.boxes.find(({ flame, x, width }) => flame.depth === depth && offsetX >= x && offsetX < x + width)?.flame;
  }

  function showTooltip(event) {
    const flame = flameAt(event);
    tooltip.hidden = !flame;
    if (!flame) return;
    const amount = `${profile.formatWeight(flame.weight)} (${share(flame.weight, state.root.weight)})`;
    tooltip.textContent = [nameOf(flame), amount, data.frames[flame.frame]?.[1] ?? ""].join("\n").trim();
    tooltip.style.left = "0";
    tooltip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 8))}px`;
    tooltip.style.top = `${event.clientY + 16}px`;
  }

  function sortBy(column) {
    state.descending = state.sort === column ? !state.descending : column === "self" || column === "total";
    state.sort = column;
    showTable();
  }

  byId("title").textContent = data.title;
  byId("subtitle").textContent = data.subtitle;
  for (const line of data.about) add(byId("about"), "div", { textContent: line });
  for (const [label, colour] of data.legend) {
    const entry = add(byId("legend"), "span");
    add(entry, "i").style.background = colour;
    entry.append(label);
  }
  add(byId("thread"), "option", { textContent: "All threads" });
  for (const { name, weights } of data.threads) {
    const weight = weights.reduce((sum, part) => sum + part, 0);
    add(byId("thread"), "option", { textContent: `${name || "Thread"} · ${profile.formatWeight(weight)}`, disabled: weight === 0 });
  }
  byId("thread").addEventListener("change", select);
  byId("invert").addEventListener("change", select);
  byId("search").addEventListener("input", search);
  byId("reset").addEventListener("click", () => zoom(state.root));
  byId("more").addEventListener("click", () => {
    state.rowLimit *= 3;
    showTable();
  });
  for (const button of document.querySelectorAll("th button")) button.addEventListener("click", () => sortBy(button.dataset.sort));
  canvas.addEventListener("click", (event) => zoom(flameAt(event) ?? state.focus));
  canvas.addEventListener("mousemove", showTooltip);
  canvas.addEventListener("mouseleave", () => (tooltip.hidden = true));
  graph.addEventListener("scroll", draw);
  window.addEventListener("resize", () => zoom(state.focus));
  window.addEventListener("keydown", (event) => event.key === "Escape" && zoom(state.root));
  select();
})();
