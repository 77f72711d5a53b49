// The view that shows how the data was read: its files, its kinds and their links, and what is hidden.

import { address, place } from "./address.js";
import * as api from "./api.js";
import { editColumn, editTable } from "./corrections.js";
import { confirmed } from "./dialogs.js";
import { button, byId, element, isolated, latestOnly, showError } from "./dom.js";
import { showFiles } from "./files.js";
import { labels } from "./labels.js";
import { refresh, served } from "./served.js";
import { showTable } from "./table.js";

const latest = latestOnly(byId("data-error"));

const kindLink = (kind, ...more) => element("a", { class: "kind", href: address("data", { kind }) }, isolated(kind), ...more);

function fill(id, items) {
  byId(id).replaceChildren(...items);
  byId(id).closest("[data-section]").hidden = !items.length;
}

const lines = (texts) => texts.map((text) => element("li", { dir: "auto" }, text));

function linksFrom({ name, relations }) {
  const arrow = (relation, target) =>
    element("li", {}, element("span", { class: "arrow" }, isolated(relation)), kindLink(target));
  const arrows = relations.flatMap(({ name, targets = [] }) => targets.map((target) => arrow(name, target)));
  return arrows.length ? [element("li", {}, kindLink(name), element("ul", {}, ...arrows))] : [];
}

function showKind(kind, { table, columns, notes, warnings }, tables) {
  const said = [
    labels.records(kind.rows),
    kind.named_by.length && labels.namedBy(kind.named_by),
    kind.key.length && labels.keyedBy(kind.key),
    kind.synonyms.length && labels.alsoCalled(kind.synonyms),
  ];
  byId("kind-summary").textContent = said.filter(Boolean).join(" · ");
  byId("edit-table").hidden = !(tables && table);
  byId("edit-table").onclick = () => editTable(tables, table);
  byId("edit-hint").hidden = !tables;
  fill("kind-notes", lines(notes));
  fill("kind-warnings", lines(warnings));
  byId("warning-count").textContent = labels.warnings(warnings.length);
  showTable(kind, (name) => tables && columns[name] && (() => editColumn(tables, ...columns[name])));
}

async function change(work) {
  try {
    await work();
    await refresh();
  } catch (error) {
    showError(byId("hidden-error"), labels.notSaved(error.message));
  }
}

function hiddenItem([table, column]) {
  const name = column === null ? table : `${table} › ${column}`;
  const show = () => change(() => api.correct(table, column, { hide: false }));
  return element("li", {}, isolated(name), button("link", labels.showAgain, show, `${labels.showAgain}: ${name}`));
}

export const showData = () =>
  latest(async (signal) => {
    if (!served.status) return;
    const data = await api.data();
    if (signal.aborted) return;
    const kinds = [...served.kinds.values()].filter(({ name }) => Object.hasOwn(data.kinds, name));
    const kind = kinds.find(({ name }) => name === place().kind) ?? kinds[0];
    const tab = ({ name, rows }) => {
      const link = kindLink(name, element("small", {}, labels.number(rows)));
      link.setAttribute("aria-current", name === kind.name);
      return link;
    };
    const focused = byId("kinds").contains(document.activeElement);
    showFiles(data);
    fill("kinds", kinds.map(tab));
    if (focused) byId("kinds").querySelector("[aria-current=true]")?.focus();
    fill("links", kinds.flatMap(linksFrom));
    fill("other-notes", lines(data.notes));
    fill("hidden", data.changes?.hidden.map(hiddenItem) ?? []);
    byId("hidden-error").textContent = "";
    byId("undo").hidden = !data.changes?.corrected;
    if (kind) showKind(kind, data.kinds[kind.name], data.changes?.tables);
  });

export function startData() {
  byId("undo").addEventListener("click", async () => {
    if (await confirmed(labels.undoQuestion, labels.undo)) change(api.undoCorrections);
  });
  byId("links").addEventListener("click", ({ target }) => target.closest("a") && byId("kinds").scrollIntoView());
}
