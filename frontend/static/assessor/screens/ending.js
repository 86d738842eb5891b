/** The last screen, of a session that was finished or screened out. */

import { config } from "../core/config.js";
import { leaveFullScreen } from "../core/display.js";
import { fill, part, show } from "../core/dom.js";
import { hideProgress } from "../core/progress.js";
import { startAfresh } from "../core/session.js";
import { stored } from "../core/store.js";

const DEVICE_FAULTS = ["mouse", "screen", "browser"];

/**
 * @param {State["step"]} step
 * @param {State} state
 * @param {Assessor} worker
 */
export function ending({ kind, reason, code, return_url }, { preview }, worker) {
  leaveFullScreen();
  hideProgress();
  const exit = preview ? "preview" : return_url ? "prolific" : "code";
  const sessionsLeft = Object.keys(stored.codes ?? {}).length < config.sessions_per_worker;
  // On Prolific a further session needs a further submission, which brings a link of its own.
  const more = kind === "finished" && !preview && sessionsLeft && !worker.prolific;
  const retry = !preview && DEVICE_FAULTS.includes(reason);
  const screen = show("ending", { code }, [kind, reason, exit, more && "more", retry && "retry"]);
  screen.querySelector("#return")?.setAttribute("href", return_url);
  screen.querySelector("#again")?.addEventListener("click", startAfresh);
  screen.querySelector("#copy")?.addEventListener("click", () => copy(screen));
  listEarlierCodes(screen, code);
}

/** @param {HTMLElement} screen */
async function copy(screen) {
  const code = part(screen, "#code");
  getSelection()?.selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.innerText);
    part(screen, "#copy").replaceChildren(fill("copied"));
  } catch {
    // Plain HTTP has no clipboard. The code is selected, ready for the keyboard.
  }
}

/**
 * @param {HTMLElement} screen
 * @param {string} [current] a code that is on the screen already
 */
export function listEarlierCodes(screen, current) {
  const codes = new Set(Object.values(stored.codes ?? {}).filter((code) => code !== current));
  if (codes.size) screen.append(fill("earlier-codes", { codes: [...codes].join(", ") }));
}
