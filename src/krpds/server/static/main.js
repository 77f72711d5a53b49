// Starts the page, shows the view that its address names, and follows changes to the data.

import { place } from "./address.js";
import { showBrowser, startBrowser } from "./browser.js";
import { showConversation, showExamples, startChat } from "./chat.js";
import { showData, startData } from "./data.js";
import { startDialogs } from "./dialogs.js";
import { byId } from "./dom.js";
import { startFiles } from "./files.js";
import { labels, setLanguage } from "./labels.js";
import { startPanel } from "./panel.js";
import { onServed, refresh, served } from "./served.js";
import { startTable } from "./table.js";
import { clearVerdict, startVerifier } from "./verifier.js";

const SECONDS_BETWEEN_LOOKS = 5;

function showView() {
  const views = [...document.querySelectorAll("[data-view]")];
  const current = views.find((view) => view.dataset.view === place().view) ?? views[0];
  for (const view of views) view.hidden = view !== current;
  for (const link of document.querySelectorAll(".top nav a")) {
    link.setAttribute("aria-current", link.hash === `#${current.dataset.view}` ? "page" : "false");
  }
  if (served.status) ({ browse: showBrowser, data: showData })[current.dataset.view]?.();
}

let first = true;

function showServed() {
  const { graph, status } = served;
  if (setLanguage(graph.language) || first) showConversation();
  first = false;
  byId("size").textContent = labels.size(graph, status.sample);
  byId("sample").hidden = !(status.sample && status.writable);
  byId("reload-failure").textContent = status.failure ? labels.reloadFailed(status.failure) : "";
  byId("load-failure").hidden = true;
  showExamples(graph.examples);
  clearVerdict();
  showView();
}

async function load() {
  byId("load-failure").hidden = true;
  try {
    await refresh();
  } catch (error) {
    byId("load-failure").hidden = false;
    byId("load-error").textContent = error.message;
  }
}

/** A look that fails is of no interest: the next thing that the user does will say what is wrong. */
async function lookForChanges() {
  if (served.status && !document.hidden) await refresh(true).catch(() => {});
  setTimeout(lookForChanges, SECONDS_BETWEEN_LOOKS * 1000);
}

setLanguage(navigator.language); // until the data's own language is known
showView();
for (const start of [startDialogs, startPanel, startChat, startData, startFiles, startTable, startBrowser, startVerifier]) start();
onServed(showServed);
addEventListener("hashchange", showView);
byId("reload").addEventListener("click", load);
if (matchMedia("(pointer: fine)").matches) byId("message").focus();
load().then(() => setTimeout(lookForChanges, SECONDS_BETWEEN_LOOKS * 1000));
