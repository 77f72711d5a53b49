// How a question was understood, as chips that change or remove its conditions.

import { button, byId, element, isolated, options } from "./dom.js";
import { labels } from "./labels.js";
import { columnWords, flattened, isCondition, partsOf } from "./query-words.js";
import { relationAt, served } from "./served.js";

const COMPARED = ["=", "!=", "<", "<=", ">", ">="];
const DATE = "\\d{4}(-\\d\\d){0,2}(T.*)?|--\\d\\d(-\\d\\d)?";

/** With `filters` in place of the one at `index`. A changed query starts at its first row. */
function spliced(query, field, index, ...filters) {
  return { ...query, offset: undefined, [field]: flattened(query[field]).toSpliced(index, 1, ...filters) };
}

const firstCondition = (filter) =>
  isCondition(filter) ? filter : filter.some ? {} : firstCondition(filter.not ?? (filter.any ?? filter.all)[0]);

function typeOf(kind, { path = [], aggregate }) {
  const relation = relationAt(kind, path);
  if (aggregate === "count") return "number";
  return relation?.is_hours ? "hours" : (relation?.type ?? "text");
}

function opsOf(type, { path = [], aggregate }) {
  const own = { number: COMPARED, date: COMPARED, "yes-no": ["="], hours: ["open", "contains"] }[type];
  return [...(own ?? ["=", "!=", "contains"]), ...(path.length && !aggregate ? ["empty"] : [])];
}

/** Ask for a condition in place of `old`, if there is one, and give it to `done`. */
function editCondition(kind, field, old, done) {
  const [column, op, value, flag] = ["column", "op", "value", "flag"].map((id) => byId(`condition-${id}`));
  const start = old ? firstCondition(old) : null;
  const relations = field === "having" ? [] : (served.kinds.get(kind)?.relations ?? []);
  const all = [...(start ? [start] : []), ...relations.map(({ name }) => ({ path: [name] }))];
  const columns = all.filter((one, at) => all.findIndex((other) => columnWords(other) === columnWords(one)) === at);
  if (!columns.length) columns.push({});
  const chosen = () => columns[column.value];
  const unit = () => (chosen() === start && start.unit) || "";

  function showValue() {
    const type = typeOf(kind, chosen());
    const relation = relationAt(kind, chosen().path ?? []);
    byId("condition-values").hidden = op.value === "empty";
    flag.hidden = type !== "yes-no";
    value.hidden = !flag.hidden;
    value.disabled = value.hidden || op.value === "empty";
    value.type = type === "number" ? "number" : "text";
    value.pattern = type === "date" ? DATE : ".*\\S.*";
    const shownUnit = chosen().aggregate === "count" ? "" : unit() || relation?.unit;
    byId("condition-hint").textContent = labels.valueHints[type] ?? (shownUnit ? labels.inUnit(shownUnit) : "");
    const samples = ["text", "link"].includes(type) ? (relation?.samples ?? []) : [];
    byId("condition-samples").replaceChildren(...options(samples.map((sample) => [sample, ""])));
  }

  function showColumn() {
    const type = typeOf(kind, chosen());
    const own = chosen() === start && start === old ? start : {};
    const ops = new Set([...opsOf(type, chosen()), ...(own.op ? [own.op] : [])]);
    op.replaceChildren(...options([...ops].map((name) => [name, (type === "date" && labels.dateOps[name]) || labels.ops[name]])));
    op.value = own.op ?? [...ops][0];
    showValue();
    flag.value = own.value !== false;
    value.value = own.value?.record ?? (typeof own.value === "object" ? "" : (own.value ?? ""));
  }

  function given() {
    const { path, aggregate } = chosen();
    if (op.value === "empty") return { path, op: "empty" };
    const text = value.value.trim();
    const same = text === old?.value?.record && op.value !== "contains" ? old.value : text;
    const typed = value.hidden ? flag.value === "true" : value.type === "number" ? value.valueAsNumber : same;
    return { path, aggregate, op: op.value, value: typed, unit: unit() };
  }

  column.replaceChildren(...options(columns.map((one, at) => [at, columnWords(one)])));
  byId("condition-title").textContent = old ? labels.changeCondition : labels.addCondition;
  column.onchange = showColumn;
  op.onchange = showValue;
  byId("condition-form").onsubmit = () => done(given());
  showColumn();
  byId("condition-dialog").showModal();
  if (old && !value.disabled) value.select(), value.focus();
}

/** `run` is given the query as it has been changed. */
export function conditionChips(query, run) {
  const { kind, group, select = [], order } = query;

  function chip({ field, index, filter, words }) {
    const change = () => editCondition(kind, field, filter, (made) => run(spliced(query, field, index, made)));
    const without = () => (filter ? spliced(query, field, index) : { ...query, offset: undefined, [field]: undefined });
    const removable = filter || field === "limit" || (field === "order" && !query.limit);
    return element(
      "li",
      { class: filter ? "chip condition" : "chip" },
      filter ? button("words", isolated(words), change, `${labels.change}: ${words}`) : isolated(words, "words"),
      removable ? button("remove", "×", () => run(without()), `${labels.remove}: ${words}`) : null,
    );
  }

  const add = () => editCondition(kind, "where", null, (made) => run(spliced(query, "where", Infinity, made)));
  const figures = select.filter((part) => part.aggregate);
  const paths = [group, ...figures.map(({ path }) => path)].filter((path) => path?.length);
  const listable = figures.length > 0 && !(group && (query.having || query.limit)); // else only some groups count
  const records = () => run({ kind, where: query.where, select: paths, ...(!group && { order, limit: query.limit }) });
  return element(
    "ul",
    { class: "chips", "aria-label": labels.understood },
    element("li", { class: "muted", "aria-hidden": "true" }, labels.understood),
    ...partsOf(query).map(chip),
    element("li", {}, button("link add", `+ ${labels.addCondition}`, add)),
    listable && element("li", {}, button("link records", labels.showRecords, records)),
  );
}
