// How the page behaves under a reader's hands.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { Reader } = require("./reader.js");
const { eventually, input, oddName, testInBrowsers, textOf, textsOf, tool, written } = require("./support.js");

const smallPage = (...options) => written("html", input("small.folded", `main;a;leaf 30\nmain;a 31\nmain;b;b;leaf 29\nmain;${oddName} 10\n`), ...options);

testInBrowsers("the table follows zoom, inversion and sorting, and says what its shares are of", async (page) => {
  const reader = await Reader.open(page, smallPage());
  assert.deepEqual(await reader.rows(), [["leaf", 59, 59], ["a", 31, 61], [oddName, 10, 10], ["main", 0, 100], ["b", 0, 29]]);
  assert.equal(await textOf(page, "#base"), "Shares are of the 100 in the selection.");
  await reader.clickBox(0.1, 2);
  assert.deepEqual(await textsOf(page, "#rows tr:first-child td"), ["3150.8%", "61100.0%", "a", ""]);
  assert.equal(await textOf(page, "#base"), "Shares are of the 61 in the zoomed box, a.");
  assert.equal(await textOf(page, "#at"), "Zoomed to a: 61, 61.0% of the selection");
  assert.deepEqual([await reader.rows("#callers"), await reader.rows("#callees")], [[["main", 61]], [["leaf", 30]]]);
  await reader.click("#inverted");
  await reader.clickBox(0.1, 1);
  await reader.click("#sort-name");
  assert.deepEqual(await reader.rows(), [["a", 0, 30], ["b", 0, 29], ["leaf", 59, 59], ["main", 0, 59]]);
  await reader.click("#sort-name");
  await reader.click("#unzoom");
  assert.deepEqual((await reader.rows()).map(([name]) => name), ["main", "leaf", "b", "a", oddName]);
});

testInBrowsers("the time axis has round times, also where a size limit has made the slices longer", async (page) => {
  const sample = (number) => `a 1/${1 + (number % 40)} ${(1 + number / 10000).toFixed(4)}: 1000 cycles:\n\t1 f${(number * number) % 9973 % 61} (/a)\n\n`;
  const trace = input("long.perf.txt", Array.from({ length: 30000 }, (_, number) => sample(number)).join(""));
  await Reader.open(page, written("html", trace));
  const ticks = await textsOf(page, ".axis div span");
  assert.deepEqual(ticks.slice(0, 3), ["0 s", "0.5 s", "1 s"]);
  await Reader.open(page, written("html", trace, "--max-size", "70kB"));
  assert.doesNotMatch(await page.evaluate(() => document.getElementById("from").step), /^0\.0*[125]$/);
  assert.deepEqual((await textsOf(page, ".axis div span")).slice(0, 3), ticks.slice(0, 3));
});

testInBrowsers("an inverted graph is right for each selection, whichever came first", async (page) => {
  const sample = (number) => `a 1/${1 + (number % 2)} 1.${String(number).padStart(4, "0")}: 1000 cycles:\n${[2, 3, 5, 7].map((base) => `\t1 f${base}_${(number * number) % (base + 2)} (/a)\n`).join("")}\n`;
  const trace = input("turned.perf.txt", Array.from({ length: 600 }, (_, number) => sample(number)).join(""));
  const reader = await Reader.open(page, written("html", trace, "--invert"));
  for (const words of [[], ["--thread", "2"]]) {
    const stacks = tool(trace, ...words, "--invert", "--format", "folded", "-o", "-").trim().split("\n").map((line) => line.split(/[; ]/));
    const way = [];
    for (let row = 1; row <= 4; row++) {
      await reader.clickBox(0.9, row);
      way.push(await textOf(page, "#panel h2"));
      const weight = stacks.filter((stack) => way.every((name, depth) => stack[depth] === name)).reduce((sum, stack) => sum + Number(stack[4]), 0);
      assert.match(await textOf(page, "#at"), new RegExp(`: ${weight.toLocaleString("en-US")}, `));
    }
    await reader.press("Escape");
    await reader.click(".threads label", "(2)");
  }
});

testInBrowsers("Back, a reload and a pasted link give the same view", async (page) => {
  const file = written("html", "causes.nettrace");
  const reader = await Reader.open(page, file);
  const opening = await reader.sight();
  await reader.click(".threads label", "(1)");
  const oneThread = await reader.sight();
  await page.type("#search", "Shop");
  await reader.settled();
  for (const id of ["raw", "inverted", "sort-total"]) await reader.click(`#${id}`);
  await reader.type("#to", "1.5");
  await reader.clickBox(0.1, 1);
  const narrowed = await reader.sight();
  const address = await page.evaluate(() => location.hash);
  const shows = (sight) => eventually(async () => assert.deepEqual(await reader.sight(), sight));
  assert.notDeepEqual(narrowed, opening);

  await page.reload();
  await shows(narrowed);
  await page.goto(`file://${smallPage()}`);
  await page.evaluate(() => void setTimeout(() => history.back()));
  await shows(narrowed);
  // The search is one step, for all its keys.
  await page.evaluate(() => history.go(-6));
  await shows(oneThread);
  await page.evaluate(() => history.back());
  await shows(opening);
  await page.goto("about:blank");
  await Reader.open(page, file, address);
  await shows(narrowed);
  await page.goto("about:blank");
  await Reader.open(page, file, "#metric=none&view=x&threads=99&slices=7.3&zoom=999999&chosen=x&%zz");
  await shows(opening);
});

testInBrowsers("the search takes a text as it stands, and also finds modules and shortened names", async (page) => {
  const stacks = "App!Shop.Main;Billing!Shop.Orders.Cart.AddItem(int32) 25\n[truncated];App!Shop.Walk 5\nApp!Shop.Main;App!Shop.Walk 70\n";
  const reader = await Reader.open(page, written("html", input("search.folded", stacks), "--view", "raw"));
  for (const [text, share] of [["[truncated]", 5], ["[absent]", 0], ["billing", 25], ["…Cart.AddItem(…)", 25], ["walk$|item", 100], ["(?", 0]]) {
    await reader.type("#search", text);
    assert.equal(await textOf(page, "#matched"), `Matched ${share}, ${share}.0% of the selection`, text);
  }
  await reader.type("#search", "walk");
  await reader.clickBox(0.1, 1);
  assert.equal(await textOf(page, "#matched"), "Matched 70, 73.7% of the zoomed box");
  await reader.click("#unzoom");
  await reader.type("#search", "trunc");
  assert.match(await textOf(page, "#rows small"), /cut this stack off/);
  await Reader.open(page, written("html", input("unnamed.folded", "?!? 60\nclr!? 40\n")));
  assert.match(await textOf(page, "#findings small"), /^\?!\?: code with no name.* clr!\?: code with no name/);
});

testInBrowsers("the graph and the controls work by keyboard", async (page) => {
  const reader = await Reader.open(page, smallPage());
  await reader.press("/", "Tab", "ArrowDown", "ArrowDown", "ArrowRight");
  assert.equal(await textOf(page, "#at"), "b: 29, 29.0% of the selection");
  await reader.press("Enter", "ArrowUp");
  assert.deepEqual([await textOf(page, "#panel h2"), await textOf(page, "#at")], ["b", "main: 100, 100.0% of the selection"]);
  await reader.press("Escape");
  assert.equal((await reader.rows()).length, 5);
  await page.focus("#sort-total");
  await reader.press("Enter", "Enter");
  assert.deepEqual((await reader.rows())[0], [oddName, 10, 10]);
});

testInBrowsers("a page made with --invert opens inverted, and can be turned upright", async (page) => {
  for (const options of [[], ["--min-percent", "1"]]) {
    const reader = await Reader.open(page, smallPage("--invert", ...options));
    assert.ok(await page.$("#inverted:checked"));
    await reader.clickBox(0.1, 1);
    assert.equal(await textOf(page, "#panel h2"), "leaf");
    await reader.click("#inverted");
    await reader.clickBox(0.1, 1);
    assert.equal(await textOf(page, "#panel h2"), "main");
  }
});

testInBrowsers("any depth can be reached, and a reset brings the graph back into sight", async (page) => {
  const chain = Array.from({ length: 1000 }, (_, depth) => `f${depth}`).join(";");
  const reader = await Reader.open(page, written("html", input("deep.folded", `${chain} 1\n`)));
  while (await page.$("#deeper:not([hidden])")) await reader.click("#deeper");
  for (const row of [380, 380, 200]) await reader.clickBox(0.5, row);
  assert.equal(await textOf(page, "#panel h2"), "f949");
  await page.evaluate(() => scrollTo(0, 1e6));
  await reader.press("Escape");
  assert.ok(await page.$eval("#flames", (canvas) => canvas.getBoundingClientRect().top >= 0 && canvas.getBoundingClientRect().top < innerHeight));
});

testInBrowsers("a narrow window shows names and notices whole, and nothing sticks out", async (page) => {
  const stacks = Array.from({ length: 30_000 }, (_, number) => `main;${[...String(number * 7919)].map((digit, index) => `f${index}${digit}`).join(";")} ${1 + (number % 97)}\n`);
  const file = written("html", input("wide.folded", `main;${"Long".repeat(900)} 1000000\n${stacks.join("")}`), "--max-size", "55kB", "--note", "x".repeat(300));
  assert.ok(fs.statSync(file).size <= 55_000);
  for (const width of [360, 640]) {
    await page.setViewport({ width, height: 800 });
    const reader = await Reader.open(page, file);
    await reader.click("#rows button", "Long");
    assert.match(await textOf(page, ".notice"), /To fit 55.0 kB: callers under .* shown as \[small\]/);
    assert.ok(await page.$eval("#rows .name", (cell) => cell.offsetWidth > 150));
    assert.ok(await page.evaluate(() => [document.documentElement, document.querySelector(".notice")].every((box) => box.scrollWidth <= box.clientWidth)));
    await page.goto("about:blank");
  }
});

testInBrowsers("text from a trace or an option stays text", async (page) => {
  const trace = input("odd.perf.txt", ["<i>", "<u>"].map((name, index) => `${name} ${index + 1}/${index + 1} 1.${index}: 1000 cpu-clock:\n\t10 ${oddName} (/a/<s>)\n\n`).join(""));
  const reader = await Reader.open(page, written("html", trace, "--title", oddName, "--note", oddName, "--exclude", "<img src=y>"));
  await reader.click(".threads label", "<u>");
  await reader.clickBox(0.5, 2);
  await page.mouse.move(...(await reader.pointIn("#flames", 0.4, 50)));
  for (const selector of ["title", "h1", ".note", "#panel h2", "#tooltip code", "#rows button"]) assert.equal(await textOf(page, selector), oddName);
  assert.equal(await page.$("img, u, s, i:not(.swatch)"), null);
});

testInBrowsers("the dark theme reaches the graph, and the top is there without scripts", async (page) => {
  const file = written("html", "causes.nettrace");
  await Reader.open(page, file);
  const brightness = () => page.$eval("#flames", (canvas) => canvas.getContext("2d").getImageData(500, 1, 1, 1).data[0]);
  assert.ok((await brightness()) > 200);
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  await eventually(async () => assert.ok((await brightness()) < 80));
  await page.setJavaScriptEnabled(false);
  await page.reload();
  assert.match(await page.$eval("body", ({ innerText }) => innerText), /summed over 4 threads[^]*Lock contention[^]*need scripts/);
}, ["chromium"]);
