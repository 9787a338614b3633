/* exported clipName, searchFor */
"use strict";

/** Fits a name into that many letters, as clip_name.cpp does, so that the method's own name survives. */
function clipName(name, letters) {
  const clipEnd = (text) => (text.length <= letters ? text : `${text.slice(0, letters - 1)}…`);
  if (letters < 3) return "";
  if (name.length <= letters || name.endsWith("!?")) return clipEnd(name);
  let outline = "";
  const starts = [0];
  let groupStart = 0;
  let depth = 0;
  for (let at = 0; at < name.length; at++) {
    const c = name[at];
    const opens = "([<".includes(c) && (depth > 0 || (outline.length > starts.at(-1) && !outline.endsWith("operator")));
    if (opens && depth++ === 0) groupStart = at;
    if (depth === 0) outline += c;
    const endsPart = ".:!+".includes(c) && name[at + 1] !== ":" && !outline.endsWith("..") && at + 1 < name.length;
    if (depth === 0 && endsPart) starts.push(outline.length);
    if (depth > 0 && ")]>".includes(c) && --depth === 0) {
      outline += at - groupStart > 2 ? `${name[groupStart]}…${c}` : name.slice(groupStart, at + 1);
    }
  }
  if (depth > 0) outline += name.slice(groupStart);
  if (outline.length <= letters) return outline;
  const start = starts.find((place) => outline.length - place < letters);
  return start === undefined ? clipEnd(outline.slice(starts.at(-1))) : `…${outline.slice(start)}`;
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
