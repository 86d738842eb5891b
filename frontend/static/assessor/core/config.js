import { part } from "./dom.js";

/** @type {Config} */
export const config = JSON.parse(part(document, "#config").textContent ?? "");
