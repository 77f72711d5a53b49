// One kind of record as a table that pages, sorts and searches.

import { recordLink } from "./address.js";
import * as api from "./api.js";
import { button, byId, code, element, isolated, latestOnly, onTyping } from "./dom.js";
import { labels } from "./labels.js";
import { joined, storedValue } from "./values.js";

const ROWS = 25;
const MOST_VALUES = 10;
const LONGEST = 200;

const latest = latestOnly(byId("table-error"));
let shown = null; // {kind, editor, q, sort, descending, offset, total}

function typeWords({ type, unit, targets, is_year }) {
  if (targets) return labels.linkTo(targets.join(", "));
  return is_year ? labels.types.year : labels.types[type] + (unit ? `, ${unit}` : "");
}

/** `sort` is a relation's name, or empty for the record's. */
function heading(title, sort, ...details) {
  const sorted = shown.sort === sort;
  const order = () => change({ sort, descending: sorted && !shown.descending, offset: 0 });
  const direction = sorted ? (shown.descending ? "descending" : "ascending") : "none";
  return element("th", { scope: "col", "aria-sort": direction }, button("sort", isolated(title), order), ...details);
}

function columnHeading(relation) {
  const { name, synonyms } = relation;
  const [edit, words] = [shown.editor(name), isolated(typeWords(relation))];
  const type = edit ? button("type", words, edit, labels.correctColumn(name)) : element("span", { class: "type" }, words);
  return heading(name, name, type, synonyms && element("small", {}, isolated(labels.alsoCalled(synonyms))));
}

function cell(values) {
  const clipped = (value) =>
    value.is_record || value.text.length <= LONGEST ? storedValue(value) : isolated(`${value.text.slice(0, LONGEST).toWellFormed()}…`);
  const nodes = values.map((value, at) => (at < MOST_VALUES ? clipped(value) : "…"));
  return element("td", {}, ...joined(nodes, "; "));
}

/** A column that only repeats the records' names is drawn as their links. */
function draw({ columns, rows, total }) {
  const { kind, offset } = shown;
  const isLabel = (cell, record) => cell.length === 1 && `${record} (`.startsWith(`${cell[0].text} (`);
  const repeats = (name, at) => kind.named_by.includes(name) && rows.every((row) => isLabel(row.cells[at], row.record));
  const named = columns.findIndex(repeats);
  const others = (items) => items.filter((_, at) => at !== named);
  const relations = columns.map((name) => kind.relations.find((one) => one.name === name) ?? { name, type: "text" });
  const first = named < 0 ? heading(labels.record, "") : columnHeading(relations[named]);
  const source = element("th", { scope: "col" }, labels.source);
  const row = ({ record, cells, source }) =>
    element("tr", {}, element("th", { scope: "row" }, recordLink(record)), ...others(cells).map(cell), element("td", {}, code(source)));
  const focused = [...byId("table").querySelectorAll("button")].indexOf(document.activeElement);
  byId("table").replaceChildren(
    element("thead", {}, element("tr", {}, first, ...others(relations).map(columnHeading), source)),
    element("tbody", {}, ...rows.map(row)),
  );
  byId("table").querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  byId("table-count").textContent = total ? labels.rowRange(offset + 1, offset + rows.length, total) : labels.noRows;
  byId("previous").ariaDisabled = offset === 0;
  byId("next").ariaDisabled = offset + ROWS >= total;
  byId("previous").hidden = byId("next").hidden = total <= ROWS;
}

function change(changes) {
  const { kind, q, sort, descending, offset } = Object.assign(shown, changes);
  return latest(async (signal) => {
    const page = await api.table({ kind: kind.name, q, sort, descending, offset, limit: ROWS }, signal);
    if (offset && !page.rows.length) change({ offset: 0 });
    else draw(page);
  });
}

/** `editor(relation)` gives the function that corrects a column, if it may be corrected. */
export function showTable(kind, editor) {
  if (shown?.kind.name !== kind.name) {
    shown = { q: "", offset: 0 };
    byId("table-search").value = "";
    byId("table").replaceChildren();
  }
  if (shown.sort && !kind.relations.some(({ name }) => name === shown.sort)) shown.sort = null;
  return change({ kind, editor });
}

export function startTable() {
  onTyping(byId("table-search"), () => change({ q: byId("table-search").value, offset: 0 }));
  for (const [id, step] of [["previous", -ROWS], ["next", ROWS]]) {
    byId(id).addEventListener("click", () => {
      if (byId(id).ariaDisabled !== "true") change({ offset: Math.max(0, shown.offset + step) });
    });
  }
}
