/** The exchange with the server. A result stays in the outbox until the server has acknowledged it. */

import { persist, Refusal, transfer } from "./api.js";
import { config } from "./config.js";
import { sleep } from "./dom.js";
import { ownsStore, randomHex, save, stored } from "./store.js";

const ENDINGS = ["finished", "screened_out"];

export function authorised() {
  return { Authorization: `Bearer ${stored.token}` };
}

/**
 * @param {string} url
 * @param {object} [body] makes it a POST
 * @returns {Promise<State>}
 */
function exchange(url, body) {
  const headers = { ...authorised(), "Content-Type": "application/json" };
  const options = body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers };
  return persist(async () => {
    if (!ownsStore()) await new Promise(() => {}); // the other tab speaks for the session now
    return JSON.parse(await (await transfer(url, options)).text());
  });
}

/** @param {Assessor} worker */
export async function start({ id, submission, prolific }) {
  save({ token: stored.token ?? randomHex(24), submission });
  const { token } = stored;
  const terms = { consent: config.consent.version, permit: config.permit };
  const state = await exchange(config.start_url, { token, worker: id, submission, prolific, ...terms });
  save({ started: true });
  return state;
}

/**
 * The session that this browser holds for the worker, or null if a new one is due.
 * @param {Assessor} worker
 */
export async function resume(worker) {
  if (!stored.token) return null;
  let state;
  try {
    state = await (stored.outbox ? deliver(stored.outbox) : exchange(config.session_url));
  } catch (error) {
    if (error instanceof Refusal && !stored.started) return null; // the start never arrived, or was refused
    throw error;
  }
  save({ started: true });
  keepCode(state);
  const sentAgain = worker.submission && worker.submission !== stored.submission;
  if (!(sentAgain && ENDINGS.includes(state.step.kind))) return state;
  forgetSession();
  return null;
}

/**
 * @param {number} index
 * @param {object} result
 */
export async function submit(index, result) {
  const outbox = { index, result };
  save({ outbox });
  return keepCode(await deliver(outbox));
}

/**
 * @param {{index: number, result: object}} outbox
 * @returns {Promise<State>}
 */
async function deliver(outbox) {
  try {
    const state = await exchange(`${config.session_url}steps/${outbox.index}`, outbox.result);
    save({ outbox: undefined, begun: undefined });
    return state;
  } catch (error) {
    if (!(error instanceof Refusal) || error.code === "unknown_session") throw error;
    if (error.code === "too_soon") return sleep(1000).then(() => deliver(outbox));
    // The server will never take this result. `begun` stays, so a second viewing is marked as one.
    save({ outbox: undefined });
    if (["superseded", "out_of_order"].includes(error.code)) return exchange(config.session_url);
    throw error;
  }
}

/** @param {State} state */
function keepCode(state) {
  const { kind, code } = state.step;
  if (kind === "finished" && code) save({ codes: { ...stored.codes, [String(stored.token)]: code } });
  return state;
}

function forgetSession() {
  save({ token: undefined, started: false, outbox: undefined, begun: undefined });
}

export function startAfresh() {
  forgetSession();
  location.reload();
}
