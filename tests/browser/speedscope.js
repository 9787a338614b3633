// Our profiles in the real speedscope.
const assert = require("node:assert/strict");
const path = require("node:path");
const { jsonOf, projectFile, testInBrowsers, written } = require("./support.js");

const knownSplit = projectFile("examples/known-split.nettrace.gz");
const viewer = path.join(path.dirname(require.resolve("speedscope/package.json")), "dist/release/index.html");

for (const [ending, ...options] of [["json"], ["json.gz", "--all-threads"], ["chromium.json"], ["folded"], ["pb.gz"]]) {
  testInBrowsers(`speedscope shows our self shares for .${ending}`, async (page) => {
    const expected = jsonOf("top", knownSplit, "-n", "3");
    await page.goto(`file://${viewer}`);
    await (await page.waitForSelector("input#file")).uploadFile(written(ending, knownSplit, ...options));
    await page.waitForFunction(() => document.title.includes(" - speedscope"));
    await page.keyboard.press("3");
    await page.waitForSelector("tr:has(td)");
    const rows = await page.$$eval("tr:has(td)", (lines) => lines.map((row) => [...row.cells].map((cell) => cell.textContent)));
    expected.rows.forEach((row, index) => {
      assert.equal(rows[index][2], row.name);
      assert.ok(Math.abs(Number(/\(([\d.]+)%/.exec(rows[index][1])[1]) - (100 * row.self) / expected.total) <= 0.5, rows[index][1]);
    });
  }, ["chromium"]);
}
