import { next, part, show } from "../core/dom.js";
import { prefetchClip } from "../core/downloads.js";
import { view } from "../player/viewing.js";

/**
 * @param {ClipStep} step
 * @param {State} state
 */
export async function clip(step, state) {
  if (step.position === 1) {
    prefetchClip(step.position);
    await next(part(show("briefing"), "button"), "click");
  }
  return view(step, state);
}
