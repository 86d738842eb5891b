/** Takes an assessor through the session: the server names a step, and its screen gives the result. */

import { Refusal } from "./core/api.js";
import { config } from "./core/config.js";
import { part, show } from "./core/dom.js";
import { showProgress } from "./core/progress.js";
import { resume, start, startAfresh, submit } from "./core/session.js";
import { openStore } from "./core/store.js";
import { identify } from "./core/worker.js";
import { clip } from "./screens/clip.js";
import { consent } from "./screens/consent.js";
import { device } from "./screens/device.js";
import { ending } from "./screens/ending.js";
import { practice } from "./screens/practice.js";
import { question } from "./screens/question.js";
import { rating } from "./screens/rating.js";
import { reaction } from "./screens/reaction.js";
import { refusal } from "./screens/refusal.js";
import { sound } from "./screens/sound.js";

/** @type {Record<string, (step: any, state: State) => Promise<object>>} */
const SCREENS = { device, sound, sound_halfway: sound, reaction, practice, clip, question, rating };

/** @param {Assessor} worker */
async function enter(worker) {
  const state = await resume(worker);
  if (state) return state;
  if (config.door !== "open") throw new Refusal(config.door);
  await consent();
  show("waiting");
  return start(worker);
}

async function run() {
  const worker = identify();
  openStore(worker.id, yieldToOtherTab);
  document.querySelector("#restart")?.addEventListener("click", startAfresh);
  let state = await enter(worker);
  while (state.step.kind in SCREENS) {
    showProgress(state);
    const result = await SCREENS[state.step.kind](state.step, state);
    show("waiting", {}, ["saving"]);
    state = await submit(state.step.index, result);
  }
  ending(state.step, state, worker);
}

/** Whatever this tab was doing goes on unseen, and can neither store nor send anything. */
function yieldToOtherTab() {
  const live = part(document, "#screen");
  refusal("elsewhere");
  const notice = document.createElement("main");
  notice.append(...live.childNodes);
  document.body.replaceChildren(notice);
}

// A page that comes back from the browser's history cache may be several steps behind.
addEventListener("pageshow", (event) => event.persisted && location.reload());

run().catch((error) => {
  refusal(error instanceof Refusal ? error.code : "unexpected");
  if (!(error instanceof Refusal)) throw error;
});
