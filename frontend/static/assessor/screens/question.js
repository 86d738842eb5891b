import { config } from "../core/config.js";
import { choose, show } from "../core/dom.js";

/** @param {Step & {question: string, choices: string[]}} step */
export async function question(step) {
  // The researchers may have deleted the question since the session began.
  if (!step.choices.length) return { choice: 0 };
  const phrases = new Map(step.question in config.phrases ? Object.entries(config.phrases) : []);
  const [question, ...choices] = [step.question, ...step.choices].map((text) => phrases.get(text) ?? text);
  return { choice: await choose(show("question", { question }), choices) };
}
