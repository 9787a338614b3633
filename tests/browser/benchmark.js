// How long pages take to open and to answer. Usage: [ROUNDS=3] node benchmark.js PAGE.html...
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { browserNames, launch } = require("./browsers.js");

const rounds = Number(process.env.ROUNDS ?? 3);

/** Runs in the page. Each time is from an event to the frame after the answer, in milliseconds. */
async function timeAnswers() {
  const one = (selector) => document.querySelector(selector);
  const click = (selector) => () => (one(selector) && !one(selector).disabled ? one(selector).click() : false);
  const type = (selector, text, event) => () => Object.assign(one(selector), { value: text() }).dispatchEvent(new Event(event));
  const zoom = () => ["ArrowDown", "ArrowDown", "Enter"].forEach((key) => one("#flames").dispatchEvent(new KeyboardEvent("keydown", { key })));
  const actions = {
    function: click("#rows tr"),
    zoom,
    invert: click("#inverted"),
    "zoom, inverted": zoom,
    search: type("#search", () => "e", "input"),
    range: type("#from", () => one("#from").max / 10, "change"),
    waits: click("#waits"),
    "my code": click("#mine"),
    upright: click("#inverted"),
    "all code": click("#mine"),
    "raw view": click("#raw"),
    thread: click(".threads input"),
    sort: click("#sort-total"),
    metric: click("#metric-1"),
  };
  const times = {};
  for (const [name, act] of Object.entries(actions)) {
    await new Promise((resume) => setTimeout(resume, 300));
    const start = performance.now();
    if (act() === false) continue;
    do await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
    while (one("#explore").getAttribute("aria-busy") === "true");
    times[name] = performance.now() - start;
  }
  return times;
}

async function measure(browser, file) {
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(`file://${path.resolve(file)}`);
  await page.waitForFunction(() => document.querySelector('#explore[aria-busy="false"]'));
  const opens = performance.now() - start;
  // A reader starts with the findings, and meanwhile the page unpacks its other profiles.
  await new Promise((resume) => setTimeout(resume, 3000));
  const answers = await page.evaluate(timeAnswers);
  await page.close();
  return { opens, answers };
}

const median = (numbers) => Math.round([...numbers].sort((a, b) => a - b)[numbers.length >> 1]);

async function main() {
  console.log("| Page | Size | Browser | Opens | Usual answer | Slowest answers |\n| --- | --- | --- | --- | --- | --- |");
  for (const name of browserNames) {
    const browser = await launch(name, os.tmpdir());
    for (const file of process.argv.slice(2)) {
      const results = [];
      while (results.length < rounds) results.push(await measure(browser, file));
      const answers = Object.keys(results[0].answers).map((action) => [action, median(results.map((result) => result.answers[action]))]);
      const slowest = answers.sort((a, b) => b[1] - a[1]).slice(0, 3).map(([action, time]) => `${action} ${time} ms`);
      const [size, opens] = [Math.round(fs.statSync(file).size / 1000), median(results.map((result) => result.opens))];
      console.log(`| ${path.basename(file)} | ${size} kB | ${name} | ${opens} ms | ${median(answers.map(([, time]) => time))} ms | ${slowest.join(", ")} |`);
    }
    await browser.close();
  }
}

main();
