/**
 * The element that a page is known to hold.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function one(root, selector, type) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${selector}`);
  return element;
}

/**
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
export function all(root, selector, type) {
  return [...root.querySelectorAll(selector)].flatMap((element) => (element instanceof type ? [element] : []));
}

/**
 * Whether a key press is a shortcut, and not typing or a command to the browser.
 * @param {KeyboardEvent} event
 */
export function isShortcut(event) {
  const typing = "input:not([type=checkbox], [type=range]), textarea, select";
  const inField = event.target instanceof Element && event.target.matches(typing);
  return !(inField || event.ctrlKey || event.metaKey || event.altKey);
}
