/** Drawing one person's cursor, and how hot the map was under it. */

import { pointAt } from "./heat.js";

/** @import { Heat, Paths } from "./heat.js" */

const COLOUR = "#5ff2e0";
const TRAIL_SECONDS = 0.7;

/** @param {HTMLCanvasElement} canvas */
export function cleared(canvas) {
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.clearRect(0, 0, canvas.width, canvas.height);
  return pen;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Paths} paths
 * @param {number} seconds
 */
export function drawCursor(canvas, { own, own_hertz: hertz, scale }, seconds) {
  const pen = cleared(canvas);
  if (!own) return;
  const shape = new Path2D();
  const now = seconds * hertz;
  let joined = false;
  for (let back = Math.floor(Math.min(TRAIL_SECONDS * hertz, now)); back >= 0; back--) {
    const point = pointAt(own, now - back, scale);
    if (point) {
      const [x, y] = [point[0] * canvas.width, point[1] * canvas.height];
      if (joined) shape.lineTo(x, y);
      else shape.moveTo(x, y);
      if (back === 0) {
        shape.moveTo(x + 15, y);
        shape.arc(x, y, 15, 0, 2 * Math.PI);
      }
    }
    joined = point !== null;
  }
  // A dark edge keeps it visible on any picture.
  Object.assign(pen, { lineJoin: "round", lineCap: "round", strokeStyle: "#06211e", lineWidth: 7 }).stroke(shape);
  Object.assign(pen, { strokeStyle: COLOUR, lineWidth: 3.5 }).stroke(shape);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Heat} heat
 */
export function drawTrace(canvas, heat) {
  const { own, own_hertz: hertz, scale, seconds } = heat.paths;
  const pen = cleared(canvas);
  canvas.hidden = !own;
  if (!own) return;
  pen.fillStyle = COLOUR;
  for (let x = 0; x < canvas.width; x += 5) {
    const time = (x / canvas.width) * seconds;
    const point = pointAt(own, time * hertz, scale);
    const height = point ? 1 + heat.at(time, point) * (canvas.height - 1) : 0;
    pen.fillRect(x, canvas.height - height, 3.5, height);
  }
}
