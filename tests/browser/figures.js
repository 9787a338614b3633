// The page's figures are those of `top`, `report`, `diff` and `check`, to the last digit.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { Reader } = require("./reader.js");
const { eventually, folder, input, jsonOf, projectFile, testInBrowsers, textOf, textsOf, tool, written } = require("./support.js");

// Two processes. `walk` calls itself through `visit`, and has samples on two lines.
function perfWithLines() {
  const stacks = [["walk:7", "visit:20", "walk:9", "main:3"], ["walk:7", "main:3"], ["hash:31", "walk:9", "walk:9", "main:4"], ["hash:32", "main:5"]];
  const sample = (number) => {
    const frames = stacks[(number * number + (number >> 2)) % 4].map((frame) => frame.split(":")).map(([name, line]) => `\t${line}0 ${name} (/bin/shop)\n  shop.c:${line}\n`);
    return `${number % 3 ? "shop 10/11" : "worker 20/21"} ${(1 + number * 0.003).toFixed(6)}: 1300000 cpu-clock:\n${frames.join("")}\n`;
  };
  return input("lines.perf.txt", Array.from({ length: 200 }, (_, number) => sample(number)).join(""));
}

/** Goes through the metrics, and for each through the switches that it has. */
async function checkEverySwitch(reader, trace) {
  const can = async (id) => (await reader.page.$(`#${id}:enabled`)) !== null;
  const metrics = await textsOf(reader.page, "#metrics button");
  assert.deepEqual([...metrics].sort(), jsonOf("info", trace).metrics.map(({ name }) => name).sort());
  for (const [index, metric] of metrics.entries()) {
    await reader.click(`#metric-${index}`);
    await reader.agreesWithTop(trace, "--metric", metric);
    for (const [id, ...words] of [["waits", "--no-waits"], ["mine", "--preset", "my-functions"], ["raw", "--view", "raw"]]) {
      if (!(await can(id))) continue;
      await reader.click(`#${id}`);
      if (await reader.page.$("#empty[hidden]")) await reader.agreesWithTop(trace, "--metric", metric, ...words);
      else assert.throws(() => tool("top", trace, "--view", "readable", "--metric", metric, ...words), /leave no samples/);
      await reader.click(`#${id}`);
    }
  }
}

testInBrowsers("every metric and switch agrees with top", async (page) => {
  await checkEverySwitch(await Reader.open(page, written("html", "causes.nettrace")), "causes.nettrace");
});

testInBrowsers("so do they for requests, ETL and perf", async (page) => {
  for (const trace of ["requests.nettrace", projectFile("tests/golden/inputs/app.etl"), projectFile("tests/data/sched.switch-events.txt.gz")]) {
    await checkEverySwitch(await Reader.open(page, written("html", trace)), trace);
  }
}, ["chromium"]);

testInBrowsers("so do they on real recordings", async (page, context) => {
  if (!process.env.T2S_CORPUS) return context.skip("set T2S_CORPUS");
  for (const name of ["causes/cputpl.nettrace.gz", "causes/orders.srcline.perf.txt.gz", "etl/win11-cswitch-plain.etl.gz"]) {
    const trace = path.join(process.env.T2S_CORPUS, name);
    await checkEverySwitch(await Reader.open(page, written("html", trace)), trace);
  }
}, ["chromium"]);

testInBrowsers("threads, a range of time and the switches narrow together", async (page) => {
  const reader = await Reader.open(page, written("html", "causes.nettrace"));
  await reader.click(".threads label", "(1)");
  await reader.click(".threads label", "(3)");
  const threads = ["causes.nettrace", "--thread", "1", "--thread", "3"];
  await reader.agreesWithTop(...threads);
  await page.mouse.move(...(await reader.pointIn(".all canvas", 0.6, 5)));
  await page.mouse.down();
  await page.mouse.move(...(await reader.pointIn(".all canvas", 0.2, 5)));
  await page.mouse.up();
  await reader.settled();
  const [from, to] = await page.$$eval("#range input", (fields) => fields.map(({ value }) => value));
  assert.ok(Math.abs(from - 0.38) < 0.02 && Math.abs(to - 1.14) < 0.02, `${from} to ${to}`);
  const window = ["--from", `${from}s`, "--to", `${to}s`];
  await reader.agreesWithTop(...threads, ...window);
  const lanes = await page.$$eval(".threads data", (figures) => figures.map(({ value }) => Number(value)));
  assert.deepEqual(lanes.sort(), jsonOf("top", "causes.nettrace", "--by", "thread", ...window).rows.map((row) => row.total).sort());
  for (const id of ["raw", "waits", "mine"]) await reader.click(`#${id}`);
  await reader.agreesWithTop(...threads, ...window, "--view", "raw", "--no-waits", "--preset", "my-functions");
  await reader.click("#clear");
  await reader.agreesWithTop("causes.nettrace", "--view", "raw", "--preset", "my-functions");
  assert.equal(await textOf(page, ".pauses .number"), `${jsonOf("report", "causes.nettrace").gc.pause_ns / 1e6} ms`);
});

testInBrowsers("a request is selected in every metric", async (page) => {
  const reader = await Reader.open(page, written("html", "requests.nettrace"));
  await reader.click(".requests label", "GET /cart");
  await reader.agreesWithTop("requests.nettrace", "--include", "GET /cart");
  await reader.click("#metrics button", "latency");
  await reader.type("#from", "0.31");
  await reader.type("#to", "0.95");
  await reader.agreesWithTop("requests.nettrace", "--include", "GET /cart", "--metric", "latency", "--from", "0.31s", "--to", "0.95s");
});

testInBrowsers("callers, callees and lines count a recursive sample once", async (page) => {
  const trace = perfWithLines();
  input("code/shop.c", Array.from({ length: 40 }, (_, index) => `  <b>line ${index + 1}</b>`).join("\r\n"));
  const reader = await Reader.open(page, written("html", trace, "--sources", "code"));
  await reader.agreesWithTop(trace);
  await reader.click(".processes label", "worker");
  await reader.click("#rows button", "walk");
  const top = (...words) => jsonOf("top", trace, "--view", "readable", "--process", "worker", ...words).rows;
  assert.deepEqual((await reader.rows("#callers")).sort(), top("--callers", "walk").map((row) => [row.name, row.total]).sort());
  const fromWalk = (callee) => [callee, top("--callers", callee).find(({ name }) => name === "walk").total];
  assert.deepEqual((await reader.rows("#callees")).sort(), [fromWalk("hash"), fromWalk("visit")]);
  const lines = top("--by", "line").filter(({ name }) => name === "walk");
  assert.deepEqual((await reader.rows("#lines")).sort(), lines.map((row) => [`${row.file}:${row.line}`, row.total]).sort());
  assert.deepEqual(await textsOf(page, ".source .hot td:last-child"), ["<b>line 7</b>", "<b>line 9</b>"]);
  await reader.click("#callees button", "hash");
  await reader.click("#through");
  await reader.agreesWithTop(trace, "--process", "worker", "--include", "hash");
});

testInBrowsers("the options that the page was made with hold in every view, and are named", async (page) => {
  for (const options of [["--no-waits"], ["--from", "0.5s", "--exclude", "Flush"], ["--count-samples", "--fold", "lock"], ["--focus", "Read|Write", "--collapse-recursion", "--names", "full"]]) {
    const reader = await Reader.open(page, written("html", "causes.nettrace", ...options));
    assert.match(await textOf(page, ".notice code"), new RegExp(options[0]));
    await reader.agreesWithTop("causes.nettrace", ...options);
    await reader.click("#raw");
    await reader.agreesWithTop("causes.nettrace", ...options, "--view", "raw");
  }
  // A wait is still one when its frames have been folded away.
  const reader = await Reader.open(page, written("html", "causes.nettrace", "--view", "raw", "--preset", "my-functions"));
  await reader.click("#waits");
  await reader.agreesWithTop("causes.nettrace", "--view", "raw", "--preset", "my-functions", "--no-waits");
});

testInBrowsers("the findings are those of report, and each leads to its evidence", async (page) => {
  const evidence = {
    lock: ["Shop.Read", "--metric", "contention"],
    gc: ["Shop.Buffer", "--metric", "alloc"],
    awaiting: ["A.Load", "--metric", "latency", "--include", "\\[awaiting\\]"],
  };
  const seen = new Set();
  for (const trace of ["causes.nettrace", "requests.nettrace"]) {
    const { findings } = jsonOf("report", trace);
    const reader = await Reader.open(page, written("html", trace));
    assert.deepEqual(await textsOf(page, "#findings p"), findings.map(({ text }) => text));
    assert.deepEqual(await textsOf(page, "#findings .share"), findings.map(({ share }) => `${Math.round(100 * share)}%`));
    for (const [index, { kind, frames }] of findings.entries()) {
      const [culprit, ...words] = evidence[kind] ?? [frames[0], "--no-waits"];
      await reader.click(`#findings li:nth-child(${index + 1}) button`);
      await eventually(async () => assert.equal(await textOf(page, "#panel h2"), culprit));
      await reader.agreesWithTop(trace, ...words, "--preset", "my-functions");
      seen.add(kind);
    }
  }
  assert.deepEqual([...seen].sort(), ["awaiting", "gc", "hot-code", "lock"]);
});

testInBrowsers("the saved speedscope file holds the selection", async (page) => {
  const reader = await Reader.open(page, written("html", "causes.nettrace", "--title", "Slow: start/up"));
  await reader.click("#waits");
  await page.click("#save");
  const saved = path.join(folder, "Slow-start-up.speedscope.json");
  const figures = (...words) => JSON.parse(tool("top", ...words, "--json")).rows.map(({ name, self, total }) => [name, self, total]).sort();
  assert.deepEqual(await eventually(() => figures(saved, "--strict")), figures("causes.nettrace", "--view", "readable", "--no-waits"));
  fs.rmSync(saved);
});

/** Whether the box in that row and place is red, blue or grey. */
const hueAt = (page, part, row) =>
  page.$eval("#flames", (canvas, x, y) => {
    const [red, , blue] = canvas.getContext("2d").getImageData(x * canvas.width, y * devicePixelRatio, 1, 1).data;
    return red - blue > 15 ? "red" : blue - red > 15 ? "blue" : "grey";
  }, part, 20 * row + 1);

// `sort` gets slower, and yet its share shrinks, since `hash` gets slower still.
const oldStacks = (noise) => `main;hash ${400 + noise}\nmain;sort ${400 - noise}\nmain;gone 200\n`;
const newStacks = (noise) => `main;hash ${1500 + noise}\nmain;sort ${500 - noise}\n`;

testInBrowsers("diff's page has its verdict and its rows, and colours by share", async (page) => {
  const words = ["diff", input("old.folded", oldStacks(0)), input("new.folded", newStacks(0)), "--fail-over", "5"];
  const reader = await Reader.open(page, written("html", ...words));
  assert.match(await textOf(page, "h1.regression + p"), /^Failed: the self share of hash grew by 35.0 points/);
  const rows = (await reader.allRows()).map(([name, ...figures]) => [name, ...figures.slice(0, 5)]);
  assert.deepEqual(rows, jsonOf(...words).rows.map((row) => [row.name, row.old_self, row.new_self, row.new_self / 20 - row.old_self / 10, row.old_total, row.new_total]).sort());
  assert.deepEqual([await hueAt(page, 0.5, 1), await hueAt(page, 0.5, 2), await hueAt(page, 0.9, 2)], ["grey", "red", "blue"]);
  await reader.click("#old");
  await reader.clickBox(0.9, 2);
  assert.equal(await textOf(page, "#at"), "Zoomed to gone: from 200 (20.0% of its side) to 0 (0.0% of its side); change: −20.0 points");
});

testInBrowsers("check's page has the mean run, and what got slower is never blue", async (page) => {
  for (const run of [0, 1, 2, 3]) input(`old/${run}.folded`, oldStacks(2 * run));
  for (const run of [0, 1, 2]) input(`new/${run}.folded`, newStacks(3 * run));
  const reader = await Reader.open(page, written("html", "check", "old", "new"));
  assert.equal(await textOf(page, "h1.regression"), tool("check", "old", "new").split("\n")[0]);
  const totals = (await reader.allRows()).map(([name, , , , before, after]) => [name, before, after]);
  const { rows } = jsonOf("check", "old", "new");
  assert.ok(rows.length >= 3);
  for (const row of rows) assert.deepEqual(totals.find(([name]) => name === row.name), [row.name, row.old, row.new]);
  for (const row of [2, 1]) {
    assert.deepEqual([await hueAt(page, 0.5, row), await hueAt(page, 0.9, row)], ["red", "red"]);
    await reader.click("#inverted");
  }
  await reader.click("#changes button", "hash");
  await eventually(async () => assert.equal(await textOf(page, "#panel h2"), "hash"));
});
