/** Clips and sounds, each downloaded whole before it plays. */

import { persist, transfer } from "./api.js";
import { config } from "./config.js";
import { authorised } from "./session.js";

/** @type {Map<number, Promise<Blob | null>>} the clip that is being fetched ahead, by position */
const ahead = new Map();
/** @type {(share: number) => void} */
let report = () => {};

/** @param {string} path */
function download(path) {
  return transfer(config.session_url + path, { headers: authorised() }, (share) => report(share));
}

export function fetchSound() {
  return persist(() => download("sound"));
}

/**
 * Start on a clip that will be needed soon. A failure is silent: `fetchClip` tries again.
 * @param {number} position
 */
export function prefetchClip(position) {
  if (ahead.has(position)) return;
  const attempt = download(`clips/${position}`).catch(() => null);
  ahead.set(position, attempt);
}

/**
 * @param {number} position
 * @param {(share: number) => void} onProgress
 */
export async function fetchClip(position, onProgress) {
  report = onProgress;
  const clip = (await ahead.get(position)) ?? (await persist(() => download(`clips/${position}`)));
  ahead.delete(position);
  report = () => {};
  return clip;
}
