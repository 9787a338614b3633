// What a reader does on the page, and what they then see.
const assert = require("node:assert/strict");
const { jsonOf } = require("./support.js");

class Reader {
  constructor(page) {
    this.page = page;
  }

  static async open(page, file, address = "") {
    await page.goto(`file://${file}${address}`);
    return new Reader(page).settled();
  }

  async settled() {
    await this.page.waitForFunction(() => document.querySelector('#explore[aria-busy="false"]') && !document.querySelector("#loading"), { polling: 10 });
    return this;
  }

  /** Clicks the first element that has the text. It is not done with the mouse, which the toolbar could be in the way of. */
  async click(selector, text = "") {
    const found = await this.page.$$eval(selector, (elements, wanted) => {
      const element = elements.find(({ textContent, disabled }) => textContent.includes(wanted) && !disabled);
      element?.click();
      return element !== undefined;
    }, text);
    assert.ok(found, `${selector} with "${text}"`);
    await this.settled();
  }

  async type(selector, text) {
    await this.page.$eval(selector, (field, value) => {
      field.value = value;
      for (const type of ["input", "change"]) field.dispatchEvent(new Event(type));
    }, text);
    await this.settled();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settled();
  }

  /** Where a part of an element's width is, in the window. */
  pointIn(selector, part, y) {
    return this.page.$eval(selector, (element, across, down) => {
      scrollBy(0, element.getBoundingClientRect().top + down - innerHeight / 2);
      const { left, top, width } = element.getBoundingClientRect();
      return [left + across * width, top + down];
    }, part, y);
  }

  async clickBox(part, row) {
    await this.page.mouse.click(...(await this.pointIn("#flames", part, 20 * row + 10)));
    await this.settled();
  }

  /** Each row as its name and its exact figures. */
  rows(selector = "#rows") {
    return this.page.$$eval(`${selector} tr`, (rows) =>
      rows.map((row) => [row.querySelector(".name button")?.title ?? row.querySelector(".name").textContent, ...[...row.querySelectorAll("data")].map(({ value }) => Number(value))]),
    );
  }

  async allRows() {
    while (await this.page.$("#more:not([hidden])")) await this.click("#more");
    return (await this.rows()).sort();
  }

  /** The table and the total are those of `top` with these words. */
  async agreesWithTop(...words) {
    const { rows, total } = jsonOf("top", ...(words.includes("--view") ? [] : ["--view", "readable"]), ...words);
    assert.deepEqual(await this.allRows(), rows.map((row) => [row.name, row.self, row.total]).sort(), words.join(" "));
    assert.equal(await this.page.$eval("#selected data", ({ value }) => Number(value)), total);
  }

  /** All that the controls and the figures say. */
  sight() {
    return this.page.evaluate(() => ({
      fields: [...document.querySelectorAll("input")].map(({ id, checked, value }) => [id, checked, value]),
      texts: ["#toolbar", "#graph", "#rows", "#panel:not([hidden])"].map((selector) => document.querySelector(selector)?.textContent),
    }));
  }
}

module.exports = { Reader };
