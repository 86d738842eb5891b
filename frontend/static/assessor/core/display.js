/** The screen's size, and full screen. */

import { sleep } from "./dom.js";

const SETTLE_MS = 300;

/** In full screen the window is the screen. Unlike `screen.width`, it agrees with the ratio under zoom. */
export function measure() {
  return { width: innerWidth, height: innerHeight, ratio: devicePixelRatio };
}

/** Call it from a click. Resolves to whether the browser agreed. */
export function enterFullScreen() {
  return document.documentElement.requestFullscreen({ navigationUI: "hide" }).then(
    () => true,
    () => false,
  );
}

/** Wait until the window has stopped growing, which some systems animate. */
export async function settled() {
  let before;
  do {
    before = measure();
    await sleep(SETTLE_MS);
  } while (resizedSince(before));
}

/** @param {{width: number, height: number}} size */
export function resizedSince({ width, height }) {
  return width !== innerWidth || height !== innerHeight;
}

export function leaveFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen().catch(() => {});
}
