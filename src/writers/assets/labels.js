/* exported clipName, searchFor */
"use strict";

/** The name with the insides of its brackets left out, and where each of its parts starts. */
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
    if ("([<".includes(c) && text.length > starts.at(-1) && !isOperatorSign && !text.endsWith("<")) {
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

/** A part tells little if it has no word, or one that compilers give to many functions. */
function tellsLittle(part) {
  const word = /[A-Za-z_\u0080-\uffff]+/.exec(part)?.[0];
  const common = /^(MoveNext|MoveNextAsync|Invoke|invoke|get|set|this|ctor|cctor|lambda|closure)$/;
  return word === undefined || common.test(word) || part.startsWith("operator()");
}

/** Fits a name into that many letters, as clip_name.cpp does, so that its most telling word survives. */
function clipName(name, letters) {
  if (letters < 3) return "";
  if (name.length <= letters) return name;
  const { text, starts } = outlineOf(name);
  if (text.length <= letters) return text;
  for (let end = text.length; starts.length > 1 && tellsLittle(text.slice(starts.at(-1), end)); ) end = starts.pop();
  const start = starts.find((index) => text.length - index < letters);
  if (start !== undefined) return `…${text.slice(start)}`;
  const rest = text.slice(starts.at(-1)).replace(/^<+(?=[^<])/, "");
  return rest.length <= letters ? rest : `${rest.slice(0, letters - 1)}…`;
}

/** A test of names that ignores case: for the text itself, or for it as a regular expression. */
function searchFor(text) {
  if (text === "") return () => false;
  const holdsText = (name) => name.toLowerCase().includes(text.toLowerCase());
  try {
    const pattern = new RegExp(text, "i");
    return (name) => holdsText(name) || pattern.test(name);
  } catch {
    return holdsText;
  }
}
