// Runs speedscope's importer on a file, without a browser, and prints the self weight of each of its frames as JSON.
const fs = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");

/** The package exports nothing, so its bundle is run up to where the page loads the importers. */
function loadImporters() {
  const folder = path.join(path.dirname(require.resolve("speedscope/package.json")), "dist/release");
  const bundle = fs.readFileSync(path.join(folder, fs.readdirSync(folder).find((name) => /^speedscope-.*\.js$/.test(name))), "utf8");
  const exports = /(\w+),\{importFromFileSystemDirectoryEntry:/.exec(bundle)[1];
  const loading = new RegExp(`var \\w+=Promise\\.resolve\\(\\)\\.then\\(\\(\\)=>(\\(\\w+\\(\\),${exports}\\))`).exec(bundle);
  /** Stands in for whatever the page asks of the browser on its way there. */
  const anything = new Proxy(function () {}, {
    get: (_, key) => (key === Symbol.toPrimitive ? () => "" : key === Symbol.iterator ? [][Symbol.iterator].bind([]) : anything),
    apply: () => anything,
  });
  const silent = { log() {}, warn() {} };
  const source = `return ${bundle.slice(bundle.indexOf("(()=>{"), loading.index)}return ${loading[1]}})()`;
  const run = vm.compileFunction(source, ["window", "document", "navigator", "matchMedia", "console"]);
  return run(anything, anything, anything, anything, silent);
}

/** @param {string} file */
async function printSelfWeights(file) {
  const bytes = fs.readFileSync(file);
  const buffer = bytes.length === bytes.buffer.byteLength ? bytes.buffer : new Uint8Array(bytes).buffer;
  const group = await loadImporters().importProfilesFromArrayBuffer(path.basename(file), buffer);
  const rows = [];
  for (const profile of group.profiles) {
    profile.forEachFrame((frame) => rows.push({ name: frame.name, file: frame.file, line: frame.line, self: frame.getSelfWeight() }));
  }
  console.log(JSON.stringify(rows));
}

printSelfWeights(process.argv[2]);
