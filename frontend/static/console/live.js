/** Keeps the elements marked `data-live="SECONDS"` up to date, by fetching the page again. */

import { all } from "./dom.js";

/** @type {number | undefined} */
let timer;
let latest = 0;

/** @param {Element} region */
function fingerprint(region) {
  // The token is masked afresh in each response.
  return region.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
}

export async function refresh() {
  const mine = ++latest;
  try {
    const response = await fetch(location.href, { redirect: "error" });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    if (mine !== latest) return;
    for (const region of all(document, "[data-live]", HTMLElement)) {
      const replacement = fresh.getElementById(region.id);
      const inUse = region.matches(":active") || region.querySelector(":focus-visible");
      if (replacement && !inUse && fingerprint(replacement) !== fingerprint(region)) {
        region.replaceWith(replacement);
      }
    }
  } catch {
    // The server is away or the login has ended. What is shown stays until the next round.
  }
  schedule();
}

export function schedule() {
  clearTimeout(timer);
  const periods = all(document, "[data-live]", HTMLElement).map((region) => Number(region.dataset.live));
  const next = () => (document.hidden ? schedule() : refresh());
  if (periods.length) timer = setTimeout(next, 1000 * Math.min(...periods));
}
