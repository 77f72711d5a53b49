// Bringing files to the server, and removing them.

import * as api from "./api.js";
import { startAfresh } from "./chat.js";
import { confirmed } from "./dialogs.js";
import { button, byId, element, isolated, showError } from "./dom.js";
import { labels } from "./labels.js";
import { refresh, served } from "./served.js";

let maxBytes = Infinity;
let queue = Promise.resolve();

const size = (bytes) => (bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KB` : `${labels.number(+(bytes / 2 ** 20).toFixed(1))} MB`);

function tell(dropped, message) {
  const lost = dropped.length ? labels.dropped(dropped.join(", ")) : "";
  byId("file-news").append(element("p", {}, `${message} ${lost}`.trim()));
}

function clearNews() {
  byId("file-news").replaceChildren();
  byId("file-error").textContent = "";
  byId("try").hidden = true;
}

function fail(message) {
  showError(byId("file-error"), `${byId("file-error").textContent}\n${message}`.trim());
}

/** A file can be stopped until it has all been sent. */
async function upload(file) {
  if (file.size > maxBytes) return fail(labels.notAdded(labels.tooLarge(file.name, size(maxBytes))));
  const controller = new AbortController();
  const [bar, state] = [element("progress", { value: 0, "aria-label": file.name }), element("span", { class: "muted" })];
  const stop = button("link", labels.stop, () => controller.abort());
  const onProgress = (share) => {
    state.textContent = share < 1 ? labels.sending(Math.round(100 * share)) : labels.reading;
    stop.hidden = share >= 1;
    if (share < 1) bar.value = share;
    else bar.removeAttribute("value");
  };
  onProgress(0);
  byId("progress").replaceChildren(isolated(file.name), bar, state, stop);
  try {
    await file.slice(0, 1).arrayBuffer().catch(() => Promise.reject(new Error(labels.notAFile(file.name))));
    const { dropped } = await api.addFile(file, onProgress, controller.signal);
    await refresh();
    startAfresh();
    tell(dropped, labels.added(file.name));
    byId("try").hidden = !served.graph.examples.length;
  } catch (error) {
    if (!controller.signal.aborted) fail(error.status < 500 ? labels.notAdded(error.message) : error.message);
  }
  byId("progress").replaceChildren();
}

function bring(files) {
  if (!byId("progress").hasChildNodes()) clearNews();
  location.hash = "data";
  if (!served.status?.writable) return fail(labels.readOnly);
  for (const file of files) queue = queue.then(() => upload(file));
}

async function remove(name) {
  if (!(await confirmed(labels.removeFile(name), labels.remove))) return;
  clearNews();
  try {
    await api.removeFile(name);
    await refresh();
    tell([], labels.removed(name));
  } catch (error) {
    fail(error.message);
  }
}

export function showFiles({ given, uploads, changes }) {
  maxBytes = changes?.max_bytes ?? Infinity;
  const uploaded = ({ name, bytes }) =>
    element(
      "li",
      {},
      isolated(name),
      element("span", { class: "muted" }, size(bytes)),
      changes && button("link", labels.remove, () => remove(name), `${labels.remove}: ${name}`),
    );
  byId("files").replaceChildren(...given.map((name) => element("li", {}, isolated(name))), ...uploads.map(uploaded));
  byId("drop").hidden = !changes;
  const where = changes ? labels.keptIn(changes.folder) : labels.readOnly;
  byId("files-note").textContent = served.status.sample && changes ? `${labels.sampleNote} ${where}` : where;
}

export function startFiles() {
  const picker = byId("picker");
  for (const id of ["pick", "bring"]) byId(id).addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    bring([...picker.files]);
    picker.value = ""; // so that the same file can be picked again
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover" && Boolean(served.status?.writable));
      if (type === "drop") bring([...event.dataTransfer.files]);
    });
  }
}
