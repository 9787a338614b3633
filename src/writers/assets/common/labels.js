// The label of a box that is narrower than its name.

/**
 * The name with the insides of its brackets left out, and where each of its parts starts.
 * @param {string} name
 */
function outlineOf(name) {
  let text = "";
  const starts = [0];
  const position = name.search(/ (\/|node:|file:|- )|$/);
  let groupStart = 0;
  let depth = 0;
  for (let at = 0; at < name.length; at++) {
    const c = name[at];
    if (depth > 0) {
      if ("([<".includes(c)) depth++;
      if (!")]>".includes(c) || --depth > 0) continue;
      const group = name.slice(groupStart, at + 1);
      const isNote = text.endsWith(" ") && /^.[a-z]*.$/i.test(group);
      text += isNote || group.length < 4 ? group : `${group[0]}…${c}`;
      continue;
    }
    const isOperatorSign = text.endsWith("operator") || text.endsWith("operator ");
    if ("([<".includes(c) && text.length > starts[starts.length - 1] && !isOperatorSign && !text.endsWith("<")) {
      groupStart = at;
      depth = 1;
      continue;
    }
    text += c;
    const endsPart = ".:!+".includes(c) && name[at + 1] !== ":" && !text.endsWith("..");
    if (!endsPart || isOperatorSign || at + 1 === name.length || at > position) continue;
    if (c === "!") starts.length = 1;
    starts.push(text.length);
  }
  if (depth > 0) text += name.slice(groupStart);
  return { text, starts };
}

/**
 * A part tells little if it has no word, or one that compilers give to many functions.
 * @param {string} part
 */
function tellsLittle(part) {
  const word = /[A-Za-z_\u0080-\uffff]+/.exec(part)?.[0];
  const common = /^(MoveNext|MoveNextAsync|Invoke|invoke|get|set|this|ctor|cctor|lambda|closure)$/;
  return word === undefined || common.test(word) || part.startsWith("operator()");
}

/**
 * East Asian letters and emoji take two columns. The latter are two units long already.
 * @param {string} text
 */
function columnsOf(text) {
  return text.length + (text.match(/[\u1100-\u115f\u2e80-\ud7a3\uf900-\ufaff\uff00-\uff60]/g)?.length ?? 0);
}

/**
 * Fits a name into that many columns, as clip_name.cpp does, so that its most telling word survives.
 * @param {string} name
 * @param {number} columns
 */
export function clipName(name, columns) {
  if (columns < 3) return "";
  if (columnsOf(name) <= columns) return name;
  const { text, starts } = outlineOf(name);
  if (columnsOf(text) <= columns) return text;
  for (let end = text.length; starts.length > 1 && tellsLittle(text.slice(starts.at(-1), end)); ) end = starts.pop() ?? 0;
  const start = starts.find((index) => text.length - index < columns && columnsOf(text.slice(index)) < columns);
  if (start !== undefined) return `…${text.slice(start)}`;
  const rest = text.slice(starts.at(-1)).replace(/^<+(?=[^<])/, "");
  if (columnsOf(rest) <= columns) return rest;
  let kept = "";
  for (const letter of rest) {
    if ((columns -= columnsOf(letter)) < 1) break;
    kept += letter;
  }
  return `${kept}…`;
}
