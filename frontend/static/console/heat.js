/** Heat maps from paths, as the export makes them: a sum of Gaussians, stretched by its own peak. */

/**
 * A path is x, y, x, y... in units of `scale`, with -1 where it is outside the picture.
 * @typedef {object} Paths
 * @property {number} width
 * @property {number} height
 * @property {number} seconds
 * @property {number} sigma As a share of the picture's long side.
 * @property {number} scale
 * @property {number} hertz Of `crowd` and `truth`.
 * @property {number[][]} crowd
 * @property {number[][]} truth
 * @property {number} own_hertz
 * @property {number[] | null} own
 */
/** @typedef {[x: number, y: number]} Point Shares of the picture. */

// A map has no detail, so a small canvas, stretched by the browser, can carry it.
const CELLS = 160;
const REACH = 3.5; // sigmas
const PEAK_TRIES = 20; // viewers, one of whom is all but sure to be near the peak
// Red, green, blue and opacity, from cold to hot. The cold end dims the picture, so the hot one stands out.
const STOPS = [
  [8, 10, 30, 70],
  [110, 30, 140, 150],
  [215, 60, 90, 180],
  [250, 150, 40, 200],
  [255, 245, 170, 215],
];
const COLOURS = Uint8ClampedArray.from({ length: 256 * 4 }, (_, index) => {
  const place = ((index >> 2) / 256) * (STOPS.length - 1);
  const [from, to] = [0, 1].map((step) => STOPS[Math.floor(place) + step][index % 4]);
  return from + (to - from) * (place % 1);
});

/**
 * @param {number[]} path
 * @param {number} place In samples, with a fraction.
 * @param {number} scale
 * @returns {Point | null}
 */
export function pointAt(path, place, scale) {
  const index = 2 * Math.min(Math.floor(place), path.length / 2 - 1);
  const [x, y, nextX = x, nextY = y] = path.slice(index, index + 4);
  if (!(x >= 0)) return null;
  const share = nextX < 0 ? 0 : place % 1;
  return [(x + (nextX - x) * share) / scale, (y + (nextY - y) * share) / scale];
}

export class Heat {
  /**
   * @param {Paths} paths
   * @param {number[][]} viewers
   */
  constructor(paths, viewers) {
    const cell = Math.max(paths.width, paths.height) / CELLS;
    this.paths = paths;
    this.viewers = viewers;
    this.width = Math.round(paths.width / cell);
    this.height = Math.round(paths.height / cell);
    this.sigma = paths.sigma * CELLS;
  }

  /**
   * Where the viewers are, in cells.
   * @param {number} seconds
   */
  #spots(seconds) {
    return this.viewers
      .map((path) => pointAt(path, seconds * this.paths.hertz, this.paths.scale))
      .flatMap((point) => (point ? [[point[0] * this.width, point[1] * this.height]] : []));
  }

  /**
   * @param {number} centre
   * @param {number} size
   */
  #profile(centre, size) {
    const first = Math.max(Math.floor(centre - REACH * this.sigma), 0);
    const length = Math.min(Math.ceil(centre + REACH * this.sigma), size) - first;
    const weights = Array.from({ length }, (_, i) => this.#weight(first + i + 0.5 - centre));
    return { first, weights };
  }

  /** @param {number} distance */
  #weight(distance) {
    return Math.exp(-0.5 * (distance / this.sigma) ** 2);
  }

  /** @param {number} seconds */
  picture(seconds) {
    const sums = new Float32Array(this.width * this.height);
    for (const [x, y] of this.#spots(seconds)) {
      const columns = this.#profile(x, this.width);
      const rows = this.#profile(y, this.height);
      rows.weights.forEach((weight, row) => {
        const start = (rows.first + row) * this.width + columns.first;
        for (let i = 0; i < columns.weights.length; i++) sums[start + i] += weight * columns.weights[i];
      });
    }
    const peak = sums.reduce((most, sum) => Math.max(most, sum), 1e-9);
    const image = new ImageData(this.width, this.height);
    const [pixels, colours] = [new Uint32Array(image.data.buffer), new Uint32Array(COLOURS.buffer)];
    sums.forEach((sum, index) => (pixels[index] = colours[Math.floor((255 * sum) / peak)]));
    return image;
  }

  /**
   * How hot it is at a point, from 0 to 1, where 1 is the hottest place at which any viewer is.
   * @param {number} seconds
   * @param {Point} point
   */
  at(seconds, point) {
    const spots = this.#spots(seconds);
    /** @param {number[]} here */
    const sum = ([x, y]) => spots.reduce((total, [u, v]) => total + this.#weight(Math.hypot(u - x, v - y)), 0);
    const own = sum([point[0] * this.width, point[1] * this.height]);
    return own / Math.max(own, 1, ...spots.slice(0, PEAK_TRIES).map(sum));
  }
}
