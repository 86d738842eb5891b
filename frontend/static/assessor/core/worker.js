/** Who has come, from the link. */

import { Refusal } from "./api.js";
import { config } from "./config.js";
import { lasting, randomHex } from "./store.js";

// Braces mark a placeholder that the platform did not fill in. All who came by it would be one worker.
const USABLE = /^[^{}\0]{1,200}$/;

/** @returns {Assessor} */
export function identify() {
  const link = new URLSearchParams(location.search);
  const prolific = link.has("PROLIFIC_PID");
  if (config.trial) return { id: "preview", submission: "", prolific };
  const given = link.get(prolific ? "PROLIFIC_PID" : "worker")?.trim();
  const id = given ?? lasting("anonymous", `anonymous-${randomHex(8)}`);
  const submission = link.get("SESSION_ID") ?? "";
  if (!USABLE.test(id) || (submission && !USABLE.test(submission))) throw new Refusal("link");
  return { id, submission, prolific };
}
