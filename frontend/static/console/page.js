/** What every page of the console can ask for through its data attributes. */

import { all, isShortcut, one } from "./dom.js";
import { schedule } from "./live.js";

/** @param {KeyboardEvent} event */
function pressShortcut(event) {
  const { target, key } = event;
  if (target instanceof HTMLInputElement && target.form?.matches("[data-no-enter]")) {
    // Enter would press the form's first button, and so decide something that nobody chose.
    if (key === "Enter" || key === "Escape") {
      event.preventDefault();
      target.blur();
    }
  }
  // A held key must not decide one session after another.
  if (!isShortcut(event) || event.repeat) return;
  const pressable = target instanceof Element && target.matches("button:not([data-choose]), [type=checkbox]");
  if (key === " " && pressable) return;
  const control = all(document, "[data-key]", HTMLElement).find((it) => it.dataset.key === key.toLowerCase());
  if (!control) return;
  event.preventDefault();
  if (control instanceof HTMLInputElement) control.focus();
  else control.click();
}

/** @param {HTMLFormElement} form */
function trackSelection(form) {
  const every = one(form, "[data-select-all]", HTMLInputElement);
  const boxes = all(form, "[name=id]", HTMLInputElement);
  const show = () => {
    const count = boxes.filter((box) => box.checked).length;
    every.checked = count > 0 && count === boxes.length;
    every.indeterminate = count > 0 && !every.checked;
    one(form, ".dock output", HTMLOutputElement).value = count ? `${count} selected` : "Select all";
    for (const button of all(form, ".dock button", HTMLButtonElement)) button.disabled = !count;
  };
  form.addEventListener("change", (event) => {
    if (event.target === every) for (const box of boxes) box.checked = every.checked;
    show();
  });
  addEventListener("pageshow", show);
  show();
}

/** @param {HTMLButtonElement} button */
async function copy(button) {
  const field = one(document, `[id="${button.dataset.copy}"]`, HTMLInputElement);
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  } catch {
    button.textContent = "Press Ctrl+C";
  }
  setTimeout(() => (button.textContent = "Copy"), 2000);
}

/** @param {SubmitEvent} event */
function beforeSending(event) {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  // Logging in again in another tab renews the token, and this page's form would be refused and lost.
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  if (!token) return;
  for (const field of all(document, "[name=csrfmiddlewaretoken]", HTMLInputElement)) field.value = token;
}

addEventListener("keydown", pressShortcut);
addEventListener("submit", beforeSending);
all(document, "[data-selection]:has(.dock)", HTMLFormElement).forEach(trackSelection);
// On the window, since a live region brings new buttons each time it is replaced.
addEventListener("click", ({ target }) => {
  if (target instanceof HTMLButtonElement && target.dataset.copy) copy(target);
});
for (const select of all(document, "[data-submit-on-change] select", HTMLSelectElement)) {
  select.addEventListener("change", () => select.form?.requestSubmit());
}
schedule();
