// The API key: asked for in a dialog, and kept in memory only.

import { byId } from "./dom.js";

let key = "";
let asking = null;

export const authorization = () => (key ? { Authorization: `Bearer ${key}` } : {});

/** Resolves to whether a key was given. Requests that are refused together share one dialog. */
export function askForKey() {
  asking ??= new Promise((resolve) => {
    const dialog = byId("key-dialog");
    const onClose = () => {
      key = dialog.returnValue ? byId("key").value.trim() : "";
      byId("key").value = "";
      asking = null;
      resolve(Boolean(key));
    };
    byId("key-wrong").hidden = !key;
    dialog.addEventListener("close", onClose, { once: true });
    dialog.returnValue = "";
    dialog.showModal();
  });
  return asking;
}
