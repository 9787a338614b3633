/** @typedef {{name: string, module: string}} Named */

/**
 * Flags the functions that a text finds, in any letter case. It is looked for as it stands, in names and modules, and
 * "…" stands for what a shortened name has lost. Only a text that finds nothing that way, and has one of ^ $ | \ * + ?,
 * is a regular expression. Brackets alone do not make it one, or [truncated] would find nearly every name.
 * @param {Named[]} functions
 * @param {string} text
 */
export function findFunctions(functions, text) {
  const pieces = text.trim().toLowerCase().split("…").filter(Boolean);
  /** @param {Named} named */
  function holdsPieces({ name, module }) {
    const whole = `${module}!${name}`.toLowerCase();
    let at = 0;
    return pieces.every((piece) => {
      const found = whole.indexOf(piece, at);
      at = found + piece.length;
      return found >= 0;
    });
  }
  const flags = Uint8Array.from(functions, (named) => Number(pieces.length > 0 && holdsPieces(named)));
  if (flags.includes(1) || !/[\^$|\\*+?]/.test(text)) return flags;
  try {
    const pattern = new RegExp(text, "i");
    return Uint8Array.from(functions, ({ name, module }) => Number(pattern.test(name) || (module !== "" && pattern.test(module))));
  } catch {
    return flags;
  }
}

/**
 * Whether the key asks for the search field.
 * @param {KeyboardEvent} event
 */
export function asksForSearch(event) {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type === "search";
  return event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey;
}
