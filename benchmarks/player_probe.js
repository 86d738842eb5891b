// Runs in every page of the player's benchmark. While a video plays, it moves the mouse at MOUSE_HZ, and
// counts the frames, the paints, and the paints with a moved aperture.

const counts = { frames: 0, paints: 0, updates: 0, ms: 0 };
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
    counts.paints++;
    if (apertureMoved) counts.updates++;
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

// The player moves its aperture by drawing on a canvas.
const { putImageData } = CanvasRenderingContext2D.prototype;
CanvasRenderingContext2D.prototype.putImageData = function (...values) {
  apertureMoved = true;
  return putImageData.apply(this, values);
};

const perSecond = (count) => (1000 * count) / counts.ms;
window.probe = () => ({
  frames: counts.frames,
  updates: perSecond(counts.updates),
  paints: perSecond(counts.paints),
});

window.invitedOrDone = () =>
  new Promise(function look(resolve) {
    if (document.querySelector("#code")) resolve("done");
    else if (!document.querySelector("#target").hidden) resolve("invited");
    else setTimeout(look, 250, resolve);
  });
