import { choose, part, show } from "../core/dom.js";
import { fetchSound } from "../core/downloads.js";

/** @param {CheckStep & {most: number}} step */
export async function sound({ kind, passed, most }) {
  const audio = new Audio(URL.createObjectURL(await fetchSound()));
  const screen = show("sound", {}, [kind, passed.length > 0 && "again"]);
  const [play, bar, notice] = ["#play", "progress", "#silent"].map((selector) => part(screen, selector));
  const allowAnswer = () => part(screen, "fieldset").removeAttribute("disabled");
  play.addEventListener("click", () => {
    notice.hidden = true;
    audio.currentTime = 0;
    audio.play().catch(() => (notice.hidden = false));
  });
  audio.addEventListener("timeupdate", () => {
    bar.setAttribute("value", String(audio.currentTime / audio.duration || 0));
  });
  audio.addEventListener("ended", allowAnswer);
  // Without a sound device the recording never ends, and the honest answer is 0.
  audio.addEventListener("error", allowAnswer);
  const count = await choose(screen, [...Array(most + 1).keys()]);
  audio.pause();
  URL.revokeObjectURL(audio.src);
  return { count };
}
