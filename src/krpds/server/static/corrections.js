// The dialogs that correct how a table or a column was read. Only what the user changed is saved.

import * as api from "./api.js";
import { byId, element, isolated, options, showError } from "./dom.js";
import { labels } from "./labels.js";
import { refresh } from "./served.js";

const TYPES = ["text", "number", "date", "yes-no", "passage"];
const LINK = "link:"; // before a table's name, among the types

const listOf = (text) => text.split(/[,，、;；\n]/).map((word) => word.trim()).filter(Boolean);

// A field is {node, read}, where `read()` gives the settings that it stands for.

function field(name, control, read) {
  control.id = `correct-${name}`;
  const hint = labels.hints[name] && element("small", { class: "muted" }, labels.hints[name]);
  const label = element("label", { for: control.id }, labels.fields[name]);
  return { node: element("div", {}, label, control, hint), control, read };
}

function textField(name, text, parse = (typed) => typed.trim(), tag = "input") {
  const input = Object.assign(element(tag, { dir: "auto", autocomplete: "off" }), { value: text });
  return field(name, input, () => ({ [name]: parse(input.value) }));
}

function choiceField(name, pairs, value, read = (chosen) => ({ [name]: chosen })) {
  const select = Object.assign(element("select", {}, ...options(pairs)), { value });
  return field(name, select, () => read(select.value));
}

const tick = (text, checked) =>
  element("label", { class: "tick" }, Object.assign(element("input", { type: "checkbox" }), { checked }), isolated(text));

function columnsField(name, headings, chosen) {
  const ordered = [...new Set([...chosen, ...headings])];
  const ticks = ordered.map((heading) => tick(heading, chosen.includes(heading)));
  const node = element("fieldset", { id: `correct-${name}` }, element("legend", {}, labels.fields[name]), ...ticks);
  return { node, read: () => ({ [name]: ordered.filter((_, at) => ticks[at].control.checked) }) };
}

function hideField() {
  const node = tick(labels.fields.hide, false);
  node.control.id = "correct-hide";
  return { node, read: () => ({ hide: node.control.checked }) };
}

function pairsOf(text) {
  const pairs = text.split("\n").filter((line) => line.trim()).map((line) => line.split(/[=＝](.*)/, 2));
  if (pairs.some((pair) => pair.length < 2)) throw new Error(labels.hints.values);
  return Object.fromEntries(pairs.map((pair) => pair.map((part) => part.trim())));
}

function edit(title, table, column, fields) {
  const [dialog, form, error] = ["dialog", "form", "error"].map((id) => byId(`correction-${id}`));
  const before = fields.map(({ read }) => JSON.stringify(read()));
  byId("correction-title").replaceChildren(isolated(title));
  byId("correction-fields").replaceChildren(...fields.map(({ node }) => node));
  error.textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = true;
    byId("save").textContent = labels.saving;
    try {
      const changed = fields.map(({ read }) => read()).filter((own, at) => JSON.stringify(own) !== before[at]);
      if (changed.length) await api.correct(table, column, Object.assign({}, ...changed));
      await refresh();
      dialog.close();
    } catch ({ message }) {
      if (!dialog.open) dialog.showModal();
      showError(error, labels.notSaved(message));
    }
    form.ariaBusy = null;
    byId("save").textContent = labels.save;
  };
  dialog.showModal();
}

const namesOf = ({ rename, synonyms }) => [textField("rename", rename), textField("synonyms", synonyms.join(", "), listOf)];

export function editTable(tables, table) {
  const own = tables[table];
  const headings = Object.keys(own.columns).filter((heading) => !own.columns[heading].hide);
  const identity = [columnsField("name", headings, own.name), columnsField("key", headings, own.key)];
  edit(labels.correctTable(table), table, null, [...namesOf(own), ...identity, hideField()]);
}

export function editColumn(tables, table, heading) {
  const own = tables[table].columns[heading];
  const targets = new Set([...Object.keys(tables).filter((name) => !tables[name].hide), ...(own.link ? [own.link] : [])]);
  const types = [
    ["", labels.automatic],
    ...[...TYPES, ...(own.type === "link" ? ["link"] : [])].map((type) => [type, labels.types[type]]),
    ...[...targets].map((name) => [LINK + name, labels.linkTo(name)]),
  ];
  const type = choiceField("type", types, own.link ? LINK + own.link : own.type, (chosen) =>
    chosen.startsWith(LINK) ? { type: "", link: chosen.slice(LINK.length) } : { type: chosen, link: "" },
  );
  const unit = textField("unit", own.unit);
  const order = choiceField("date_order", [["", labels.automatic], ...Object.entries(labels.dateOrders)], own.date_order);
  type.control.onchange = () => {
    unit.node.hidden = type.control.value !== "number";
    order.node.hidden = type.control.value !== "date";
  };
  type.control.onchange();
  const words = Object.entries(own.values).map((pair) => pair.join(" = ")).join("\n");
  const values = textField("values", words, pairsOf, "textarea");
  edit(labels.correctColumn(heading), table, heading, [type, unit, order, ...namesOf(own), values, hideField()]);
}
