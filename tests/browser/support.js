// What the browser tests share. scripts/end-to-end sets T2S_PROGRAM, T2S_MAKE_TRACES, T2S_CHROMIUM and T2S_FIREFOX.
const assert = require("node:assert/strict");
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { after, test } = require("node:test");
const { browserNames, launch } = require("./browsers.js");

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "t2s-"));
const oddName = '</script>]]><img src=x onerror="alert(1)">\\|';
const browsers = new Map();
execFileSync(process.env.T2S_MAKE_TRACES, { cwd: folder });

after(async () => {
  for (const browser of browsers.values()) await (await browser).close();
  fs.rmSync(folder, { recursive: true });
});

const projectFile = (name) => path.join(__dirname, "../..", name);

/** Status 3 is a verdict, and no failure. */
function tool(...words) {
  const { status, stdout, stderr } = spawnSync(process.env.T2S_PROGRAM, [...words, "-q"], { cwd: folder, encoding: "utf8", maxBuffer: 1e8 });
  assert.ok(status === 0 || status === 3, stderr);
  return stdout;
}

/** Both browsers ask for the same, and no input changes. */
function once(work) {
  const results = new Map();
  return (...words) => results.get(String(words)) ?? results.set(String(words), work(...words)).get(String(words));
}

const jsonOf = once((...words) => JSON.parse(tool(...words, "--json")));

let outputs = 0;
/** Runs the program with an output of that ending, and gives its path. */
const written = once((ending, ...words) => {
  const file = path.join(folder, `${++outputs}.${ending}`);
  tool(...words, "-o", file);
  return file;
});

function input(name, text) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), text);
  return name;
}

/** A test in each browser. It gets a new tab, and fails on any error, dialog or request there. */
function testInBrowsers(title, use, names = browserNames) {
  for (const name of names) {
    test(`${title} (${name})`, async (context) => {
      if (!browsers.has(name)) browsers.set(name, launch(name, folder));
      const page = await (await browsers.get(name)).newPage();
      const complaints = [];
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("dialog", (dialog) => complaints.push(dialog.message()));
      page.on("request", (request) => /^(file|data|blob):/.test(request.url()) || complaints.push(request.url()));
      // speedscope warns of the software renderer, and Chromium of the pixels that these tests read.
      page.on("console", (line) => /^(error|warn)$/.test(line.type()) && !/GL|GPU|getImageData/.test(line.text()) && complaints.push(line.text()));
      try {
        await use(page, context);
      } finally {
        await page.close();
        assert.deepEqual(complaints, []);
      }
    });
  }
}

/** Waits for what a browser does in its own time, and fails as `check` does if that never comes. */
async function eventually(check) {
  for (const end = Date.now() + 20_000; ; await new Promise((resume) => setTimeout(resume, 20))) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

const textOf = (page, selector) => page.$eval(selector, (element) => element.textContent);
const textsOf = (page, selector) => page.$$eval(selector, (elements) => elements.map((element) => element.textContent));

module.exports = { eventually, folder, input, jsonOf, oddName, projectFile, testInBrowsers, textOf, textsOf, tool, written };
