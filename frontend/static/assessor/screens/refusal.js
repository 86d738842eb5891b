import { leaveFullScreen } from "../core/display.js";
import { show } from "../core/dom.js";
import { hideProgress } from "../core/progress.js";
import { startAfresh } from "../core/session.js";
import { present } from "../player/stage.js";
import { listEarlierCodes } from "./ending.js";

/** @param {string} code why the assessor cannot go on */
export function refusal(code) {
  present("");
  leaveFullScreen();
  hideProgress();
  let screen = show("refusal", { code }, [code]);
  if (!screen.querySelector("h1")) screen = show("refusal", { code }, ["unexpected"]);
  screen.querySelector("#reload")?.addEventListener("click", () => location.reload());
  screen.querySelector("#again")?.addEventListener("click", startAfresh);
  listEarlierCodes(screen);
}
