// The SVG flame graph where its script runs.
const assert = require("node:assert/strict");
const { eventually, input, oddName, testInBrowsers, textOf, textsOf, written } = require("./support.js");

/** The place and the label of the first box of that name. */
const boxNamed = (page, name) =>
  page.$$eval("#frames > g", (groups, wanted) => {
    const [, rect, label] = groups.find((group) => group.firstChild.textContent.startsWith(`${wanted}\n`)).children;
    const { left, top, width } = rect.getBoundingClientRect();
    return { point: [left + width / 2, top + 8], percent: Math.round((100 * width) / (document.documentElement.clientWidth - 24)), label: label.textContent };
  }, name);

testInBrowsers("the SVG fills its window, zooms by mouse and keys, and resets", async (page) => {
  await page.setViewport({ width: 700, height: 600 });
  await page.goto(`file://${written("svg", input("a.folded", `main;a;leaf 25\nmain;b;b 65\nmain;${oddName} 10\n`))}`);
  assert.equal((await boxNamed(page, "leaf")).percent, 25);
  await page.mouse.click(...(await boxNamed(page, "leaf")).point);
  assert.deepEqual([(await boxNamed(page, "leaf")).percent, (await boxNamed(page, oddName)).percent], [100, 0]);
  assert.equal(await textOf(page, "#status"), "Zoomed to leaf: 25 (25.00%), self 25. Shares are of all.");
  await page.click("#reset");
  assert.equal((await boxNamed(page, "leaf")).percent, 25);
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  assert.equal((await boxNamed(page, oddName)).label, oddName);
  await page.keyboard.press("Escape");
  await page.setViewport({ width: 1500, height: 600 });
  await eventually(async () => assert.equal((await boxNamed(page, "leaf")).percent, 25));
});

testInBrowsers("the SVG's search counts the boxes that are too narrow to draw", async (page) => {
  const stacks = Array.from({ length: 20_000 }, (_, number) => `main;caller${number};hot;${number % 4 ? "hot;cold" : "[truncated]"} 1\n`);
  await page.goto(`file://${written("svg", input("b.folded", stacks.join("")))}`);
  assert.equal((await textsOf(page, "#frames > g")).length, 2);
  for (const [text, share] of [["hot", "100.0"], ["[truncated]", "25.0"], ["^(hot|cold)$", "100.0"], ["cold", "75.0"]]) {
    await page.click("#reset");
    await page.keyboard.press("/");
    await page.keyboard.type(text);
    await eventually(async () => assert.equal(await textOf(page, "#matched"), `Matched ${share}% of all`));
  }
});

testInBrowsers("no label is cut inside a character, and the context is above the graph", async (page) => {
  const stacks = Array.from({ length: 30 }, (_, number) => `${"x".repeat(number % 2)}${"😀".repeat(40)}${number} ${20 + number}\n`);
  await page.goto(`file://${written("svg", input("c.folded", stacks.join("")))}`);
  const labels = await page.$$eval("#frames text", (texts) => texts.map(({ textContent }) => [textContent.includes("😀"), textContent.isWellFormed()]));
  assert.ok(labels.filter(([hasEmoji]) => hasEmoji).length > 10 && labels.every(([, isWhole]) => isWhole));
  await page.goto(`file://${written("svg", "causes.nettrace", "--to", "1.8s")}`);
  assert.match(await textOf(page, "#live"), /summed over 4 threads.*% of it is waiting.*--to 1.8s.*Finding 1: /);
  const bottom = await page.$eval("#live", (heading) => heading.getBoundingClientRect().bottom);
  assert.ok(Math.abs((await boxNamed(page, "all")).point[1] - 8 - bottom) < 2);
});
