// Debian's Chromium and Firefox, for the tests and the benchmark.
const puppeteer = require("puppeteer-core");

const browserNames = ["chromium", "firefox"];

function launch(name, downloads) {
  const defaultViewport = { width: 1280, height: 900 };
  if (name === "firefox") {
    const extraPrefsFirefox = { "browser.download.folderList": 2, "browser.download.dir": downloads, "browser.download.alwaysOpenPanel": false };
    return puppeteer.launch({ browser: "firefox", executablePath: process.env.T2S_FIREFOX, defaultViewport, extraPrefsFirefox });
  }
  // Chromium's sandbox does not start for root or in a container.
  const args = ["--no-sandbox", "--disable-gpu", "--disable-quic", "--disable-component-update"];
  return puppeteer.launch({ executablePath: process.env.T2S_CHROMIUM, defaultViewport, args, downloadBehavior: { policy: "allow", downloadPath: downloads } });
}

module.exports = { browserNames, launch };
