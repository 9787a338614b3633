// Starts a page whose script was compressed to meet a size limit.
import { unpackText } from "./unpack.js";

unpackText("script").then((text) => document.body.append(Object.assign(document.createElement("script"), { text })));
