/**
 * The bytes that packed_text.cpp has put into the elements of that name.
 * @param {string} name
 */
export async function unpack(name) {
  const parts = [...document.querySelectorAll(`[data-packed="${name}"]`)];
  const text = atob(parts.map((part) => part.textContent).join(""));
  const packed = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {string} name */
export async function unpackText(name) {
  return new TextDecoder().decode(await unpack(name));
}
