// What the dialogs share.

import { byId } from "./dom.js";

/** Resolves to whether the user agreed to `question` by pressing `action`. */
export function confirmed(question, action) {
  const dialog = byId("confirm-dialog");
  byId("confirm-question").textContent = question;
  byId("confirm").textContent = action;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(Boolean(dialog.returnValue)), { once: true });
  });
}

export function startDialogs() {
  for (const closer of document.querySelectorAll("dialog [data-close]")) {
    closer.addEventListener("click", () => closer.closest("dialog").close());
  }
}
