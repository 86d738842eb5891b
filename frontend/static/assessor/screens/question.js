import { choose, show } from "../core/dom.js";

/** @param {Step & {question: string, choices: string[]}} step */
export async function question(step) {
  // The researchers may have deleted the question since the session began.
  if (!step.choices.length) return { choice: 0 };
  return { choice: await choose(show("question", { question: step.question }), step.choices) };
}
