// Runs in every page of the player's benchmark. While a video plays, it moves the mouse at MOUSE_HZ, and
// counts the frames and the paints with a moved aperture, in the same way for every technique.

const counts = { frames: 0, paints: 0, ms: 0 };
let apertureMoved = false;
let seed = 1;

const tremor = () => (seed = (seed * 16807) % 2147483647) / 2147483647 - 0.5;

// A hand that never rests is the hardest to store.
function moveMouse(ms) {
  const clientX = Math.round(960 + 550 * Math.sin(ms / 900) + 200 * Math.sin(ms / 230) + 3 * tremor());
  const clientY = Math.round(540 + 300 * Math.sin(ms / 1300) + 120 * Math.sin(ms / 310) + 3 * tremor());
  const event = new PointerEvent("pointermove", { clientX, clientY, pointerType: "mouse" });
  dispatchEvent(Object.defineProperty(event, "timeStamp", { value: ms }));
}

function count(video) {
  let painted = performance.now();
  let moved = painted;
  requestAnimationFrame(function paint() {
    const now = performance.now();
    counts.ms += now - painted;
    counts.paints += apertureMoved;
    [painted, apertureMoved] = [now, false];
    while (moved + 1000 / MOUSE_HZ <= now) moveMouse((moved += 1000 / MOUSE_HZ));
    if (!video.paused) requestAnimationFrame(paint);
  });
}

function countFrames(video) {
  video.requestVideoFrameCallback(() => (counts.frames++, countFrames(video)));
}

addEventListener("loadstart", (event) => countFrames(event.target), true);
addEventListener("playing", (event) => count(event.target), true);

// The player moves its aperture by drawing on a canvas, and the overlay by setting a style.
for (const [owner, method] of [
  [CanvasRenderingContext2D.prototype, "putImageData"],
  [CSSStyleDeclaration.prototype, "setProperty"],
]) {
  const original = owner[method];
  owner[method] = function (...values) {
    apertureMoved = true;
    return original.apply(this, values);
  };
}

window.probe = () => ({ frames: counts.frames, updates: (1000 * counts.paints) / counts.ms });

window.invitedOrDone = () =>
  new Promise(function look(resolve) {
    if (document.querySelector("#code")) resolve("done");
    else if (!document.querySelector("#target").hidden) resolve("invited");
    else setTimeout(look, 250, resolve);
  });
