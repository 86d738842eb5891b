/** All wording lives in the page's <template> elements, which Django translates. */

/**
 * @param {ParentNode} parent
 * @param {string} selector
 */
export function part(parent, selector) {
  const element = parent.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

const templates = new Map([...document.querySelectorAll("template")].map((each) => [each.id, each.content]));
const screen = part(document, "#screen");

/**
 * A copy of a template, with each {name} replaced by its value as plain text.
 * @param {string} name
 * @param {Record<string, string | number>} values
 * @param {unknown[]} cases an element with `data-when` stays only if it names one of these
 */
export function fill(name, values = {}, cases = []) {
  const copy = document.importNode(/** @type {DocumentFragment} */ (templates.get(name)), true);
  for (const element of copy.querySelectorAll("[data-when]")) {
    const wanted = element.getAttribute("data-when")?.split(" ");
    if (!wanted?.some((each) => cases.includes(each))) element.remove();
  }
  const texts = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = /** @type {Text} */ (texts.currentNode);
    text.data = text.data.replace(/\{(\w+)\}/g, (_, key) => String(values[key]));
  }
  return copy;
}

/**
 * Make a template the current screen. Takes the arguments of `fill`.
 * @param {Parameters<typeof fill>} template
 */
export function show(...template) {
  screen.replaceChildren(fill(...template));
  screen.dataset.name = template[0];
  screen.focus({ preventScroll: true }); // so that a screen reader starts at the new heading
  scrollTo(0, 0);
  return screen;
}

/**
 * @param {EventTarget} target
 * @param {string} type
 * @returns {Promise<Event>}
 */
export function next(target, type) {
  return new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
}

/**
 * Add options to the screen's form, and wait until one is chosen and confirmed.
 * @param {HTMLElement} parent
 * @param {(string | number)[]} labels
 * @returns {Promise<number>} the index of the option
 */
export async function choose(parent, labels = []) {
  const form = part(parent, "form");
  part(form, ".options").append(...labels.map((label) => fill("option", { label })));
  form.addEventListener("change", () => part(form, "[type=submit]").removeAttribute("disabled"));
  (await next(form, "submit")).preventDefault();
  return [...form.querySelectorAll("input")].findIndex((input) => input.checked);
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
