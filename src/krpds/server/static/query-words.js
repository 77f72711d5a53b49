// A query's parts in words, from the tree that docs/queries.md describes.

import { labels } from "./labels.js";
import { kindBehind, relationAt } from "./served.js";

const MOST_LISTED = 4;

function stepWords(step) {
  const kind = kindBehind(step);
  return kind ? labels.via(kind, step.slice(kind.length + 2)) : step.replace(/^~/, "← ");
}

/** Of a path, or of a figure over one. */
export function columnWords({ path = [], aggregate }) {
  const words = path.map(stepWords).join(" › ");
  return aggregate ? labels.figures[aggregate](words) : words || labels.name;
}

/** A unit is said only if it is not the column's own. */
function valueWords(kind, { path = [], value, unit }) {
  if (typeof value === "boolean") return value ? labels.yes : labels.no;
  if (value?.kind) return `(${queryInWords(value)})`;
  return [value?.record ?? value, unit === relationAt(kind, path)?.unit ? "" : unit].filter((part) => part != null && part !== "").join(" ");
}

export const isCondition = (filter) => !(filter.all || filter.any || filter.not || filter.some);

const opWords = ({ op = "=", value }) =>
  (typeof value === "string" && /^(\d{4}|-)-\d\d/.test(value) && labels.dateOps[op]) || labels.ops[op];

/** Conditions such as `city is Leeds` and `city is York`, which can be said as one. */
const areOptions = (filters) =>
  filters.every((one) => isCondition(one) && (one.op ?? "=") === "=" && columnWords(one) === columnWords(filters[0]));

/** One step backwards to a name is said the other way round: "manager of Mill House". */
function comparison(condition, value) {
  const { path = [], op = "=", aggregate } = condition;
  const owner = path.length === 1 && op === "=" && !aggregate && kindBehind(path[0]);
  if (owner) return labels.roleOf(path[0].slice(owner.length + 2), value);
  return `${columnWords(condition)} ${opWords(condition)} ${value}`.trim();
}

function filterWords(kind, filter) {
  const inner = (one) => (one.all || one.any ? `(${filterWords(kind, one)})` : filterWords(kind, one));
  if (filter.not) return labels.not(filterWords(kind, filter.not));
  if (filter.some) return `${columnWords(filter)}: ${filter.some.map(inner).join(labels.and) || labels.any}`;
  if (filter.all) return filter.all.map(inner).join(labels.and);
  if (!filter.any) return comparison(filter, valueWords(kind, filter));
  if (!areOptions(filter.any)) return filter.any.map(inner).join(labels.or);
  const values = filter.any.map((one) => valueWords(kind, one));
  return comparison(filter.any[0], values.length > MOST_LISTED ? labels.oneOf(values.length) : values.join(labels.or));
}

export const flattened = (filters = []) => filters.flatMap((one) => (one.all ? flattened(one.all) : [one]));

/** Each part as `{words}`, with the `field` that holds it and, for a filter, its `index` there. */
export function partsOf(query) {
  const { kind, select = [], group, per, order, limit } = query;
  const filters = (field, say = (words) => words) =>
    flattened(query[field]).map((filter, index) => ({ field, index, filter, words: say(filterWords(kind, filter)) }));
  const columns = select.map((part) => columnWords(Array.isArray(part) ? { path: part } : part));
  return [
    { field: "kind", words: kind },
    ...filters("where"),
    group && { field: "group", words: labels.groupedBy(columnWords({ path: group }), labels.periods[per]) },
    ...filters("having"),
    order && { field: "order", words: labels.orderedBy(columnWords(order), order.descending) },
    limit && { field: "limit", words: labels.first(limit) },
    columns.length && { field: "select", words: labels.showing(columns) },
    ...filters("test", labels.whether),
  ].filter(Boolean);
}

export const queryInWords = (query) => partsOf(query).map(({ words }) => words).join(" · ");
