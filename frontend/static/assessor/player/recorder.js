/** The cursor's path over an area, on a stopwatch that stands still during a pause. */

const GRID = 10_000;
// The last sample of each slot is kept, so a fast mouse or screen makes no larger a track than 60 Hz does.
const SLOT_MS = 16;

/** Where the mouse was last seen, in the window. A finger is no cursor. */
export const mouse = { x: NaN, y: NaN };

for (const type of /** @type {const} */ (["pointermove", "pointerdown"])) {
  addEventListener(
    type,
    (event) => event.pointerType !== "touch" && Object.assign(mouse, { x: event.clientX, y: event.clientY }),
    { capture: true },
  );
}

export class Recorder {
  /** @type {Sample[]} */
  samples = [];
  #elapsed = 0;
  #since = Infinity;

  /** @param {HTMLElement} area positions are shares of it */
  constructor(area) {
    this.area = area;
  }

  /** The stopwatch's reading, in ms, at a time on the page's clock. */
  time(at = performance.now()) {
    return this.#elapsed + Math.max(0, at - this.#since);
  }

  get cursor() {
    return this.samples[this.samples.length - 1];
  }

  /** @param {AbortSignal} signal ends this stretch of recording */
  record(signal) {
    const { left, top, width, height } = this.area.getBoundingClientRect();
    const note = (/** @type {number} */ at) => {
      const t = Math.max(this.time(at), this.cursor?.t ?? 0);
      this.samples.push({ t, x: (mouse.x - left) / width, y: (mouse.y - top) / height });
    };
    this.#since = performance.now();
    note(this.#since);
    addEventListener("pointermove", (event) => note(event.timeStamp), { signal });
    signal.addEventListener("abort", () => {
      this.#elapsed = this.time();
      this.#since = Infinity;
    });
  }
}

/**
 * A track as the server takes it: ms, x, y, ms, x, y..., from 0 to `end`.
 * @param {Sample[]} samples in order
 * @param {number} end
 */
export function pack(samples, end) {
  const [first, ...rest] = samples.filter((sample, i) => i === 0 || sample.t < end);
  const slot = (/** @type {Sample} */ sample) => Math.floor(sample.t / SLOT_MS);
  const lastInSlot = rest.filter((each, i) => !rest[i + 1] || slot(rest[i + 1]) > slot(each));
  const kept = [{ ...first, t: 0 }, ...lastInSlot];
  kept.push({ ...kept[kept.length - 1], t: end });
  return kept.flatMap(({ t, x, y }) => [t, x * GRID, y * GRID].map(Math.round));
}
