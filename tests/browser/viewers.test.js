// Our files in a real browser. scripts/end-to-end sets T2S_PROGRAM and T2S_CHROMIUM.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { chromium } = require("playwright-core");

const knownSplit = path.join(__dirname, "../../examples/known-split.nettrace.gz");
const shop = path.join(__dirname, "../data/shop.pid.txt.gz");
const viewer = path.join(path.dirname(require.resolve("speedscope/package.json")), "dist/release/index.html");
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "t2s-"));
const oddName = '</script>]]><img src=x onerror="alert(1)">\\|';
let browser;

const tool = (...words) => execFileSync(process.env.T2S_PROGRAM, [...words, "-q"], { cwd: folder, stdio: "pipe" }).toString();

function converted(input, name, ...options) {
  tool(input, "-o", name, ...options);
  return path.join(folder, name);
}

function folded(text) {
  fs.writeFileSync(path.join(folder, "in"), text);
  return "in";
}

async function inPage(file, use) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
  page.setDefaultTimeout(20_000);
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => complaints.push(dialog.message()));
  page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || complaints.push(request.url()));
  // The viewer also warns of the software renderer.
  page.on("console", (line) => /^(error|warning)$/.test(line.type()) && !/GL|GPU/.test(line.text()) && complaints.push(line.text()));
  await page.goto(`file://${file}`);
  await use(page);
  assert.deepEqual(complaints, []);
  await page.close();
}

const cellsOf = (page, selector) => page.$$eval(selector, (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));

before(async () => {
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  browser = await chromium.launch({ executablePath: process.env.T2S_CHROMIUM, args });
});

after(async () => {
  await browser.close();
  fs.rmSync(folder, { recursive: true });
});

for (const [name, ...options] of [["a.json"], ["a.json.gz", "--all-threads"], ["a.chromium.json"], ["a.folded"], ["a.pb.gz"]]) {
  test(`speedscope shows our self shares for ${name}`, async () => {
    const expected = JSON.parse(tool("top", knownSplit, "--json", "-n", "3"));
    await inPage(viewer, async (page) => {
      await page.setInputFiles("input#file", converted(knownSplit, name, ...options));
      await page.waitForFunction(() => document.title.includes(" - speedscope"));
      await page.keyboard.press("3");
      await page.waitForSelector("tr:has(td)");
      const rows = (await cellsOf(page, "tr:has(td)")).slice(0, 3);
      expected.rows.forEach((row, index) => {
        assert.equal(rows[index][2], row.name);
        assert.ok(Math.abs(Number(/\(([\d.]+)%/.exec(rows[index][1])[1]) - (100 * row.self) / expected.total) <= 0.5, rows[index][1]);
      });
    });
  });
}

test("the SVG zooms, searches and resets", async () => {
  await inPage(converted(folded(`main;a;leaf 25\nmain;b;b 65\nmain;${oddName} 10\n`), "a.svg"), async (page) => {
    const box = (name) => page.locator("#frames > g").filter({ has: page.locator("title", { hasText: name }) }).first();
    const widthOf = async (name) => Math.round((await box(name).locator("rect").boundingBox()).width / 11.76);
    assert.equal(await widthOf("leaf"), 25);
    await box("leaf").click();
    assert.equal(await widthOf("leaf"), 100);
    assert.equal(await box(oddName).isVisible(), false);
    await page.keyboard.press("Escape");
    await box(oddName).click();
    assert.equal(await box(oddName).locator("text").textContent(), oddName);
    await page.keyboard.press("/");
    await page.keyboard.type("^B$");
    assert.equal(await page.locator("#status").textContent(), "Matched 65.0%");
  });
});

test("the page's table follows zoom, inversion, search and sorting", async () => {
  await inPage(converted(folded(`main;a;leaf 30\nmain;a 30\nmain;b;b;leaf 30\nmain;${oddName} 10\n`), "a.html"), async (page) => {
    const table = async () => (await cellsOf(page, "#rows tr")).map((cells) => `${cells[4]} ${cells[1]} ${cells[3]}`);
    const click = (x, row) => page.click("#flames", { position: { x, y: row * 18 + 9 } });
    assert.deepEqual(await table(), ["leaf 60.0% 60.0%", "a 30.0% 60.0%", `${oddName} 10.0% 10.0%`, "main 0.0% 100.0%", "b 0.0% 30.0%"]);
    await click(50, 2);
    assert.deepEqual(await table(), ["a 50.0% 100.0%", "leaf 50.0% 50.0%"]);
    await page.check("#invert");
    await click(50, 1);
    await page.click("[data-sort=name]");
    assert.deepEqual(await table(), ["a 0.0% 50.0%", "b 0.0% 50.0%", "leaf 100.0% 100.0%", "main 0.0% 100.0%"]);
    await page.click("#reset");
    await page.fill("#search", "^b");
    assert.deepEqual([await page.textContent("#matched"), await table()], ["Matched 30.0%", ["b 0.0% 30.0%"]]);
  });
});

test("the page's thread picker agrees with top", async () => {
  const [heaviest] = JSON.parse(tool("top", shop, "--view", "readable", "--thread", "13703", "--json")).rows;
  await inPage(converted(shop, "b.html"), async (page) => {
    await page.selectOption("#thread", { label: "shop (13700) · worker 1 (13703) · 123 ms" });
    const [first] = await cellsOf(page, "#rows tr");
    assert.deepEqual([first[4], first[0]], [heaviest.name, `${(heaviest.self / 1e6).toFixed(1)} ms`]);
  });
});

test("the page takes 100,000 distinct stacks and a very long name", async () => {
  const stacks = Array.from({ length: 100_000 }, (_, number) => `main;${[...String(number + 100_000)].map((digit, index) => `f${index}${digit}`).join(";")} 1\n`);
  await inPage(converted(folded(`main;${"Long".repeat(900)} 100000\n${stacks.join("")}`), "c.html"), async (page) => {
    await page.check("#invert");
    assert.deepEqual((await cellsOf(page, "#rows tr"))[1].slice(0, 2), ["10,000", "5.0%"]);
    assert.ok(await page.evaluate(() => document.querySelector("table").offsetWidth <= innerWidth));
  });
});
