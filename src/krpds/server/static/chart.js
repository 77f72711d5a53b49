// Bars for a group's figures, and a line for figures over time. Only numbers that the server worked out are drawn.

import * as api from "./api.js";
import { element, isolated, shape } from "./dom.js";
import { labels } from "./labels.js";
import { relationAt, served } from "./served.js";

const MOST_BARS = 20;
const MOST_DOTS = 60;
const ISO = /^\d{4}(-\d\d){0,2}$/;

const isTime = (relation) => Boolean(relation?.is_year || relation?.type === "date");
const percent = (share) => `${(100 * share).toFixed(2)}%`;

/** Records that give one number for each year or date. A cell is text, so the typed numbers are asked for. */
export async function seriesOf({ kind, where, select = [], limit, offset, test }, signal) {
  const paths = [...select, ...(served.kinds.get(kind)?.named_by ?? []).map((name) => [name])];
  const time = paths.find((path) => path.length === 1 && isTime(relationAt(kind, path)));
  const isAmount = (relation) => relation?.type === "number" && !relation.is_year && !relation.many;
  const path = select.find((path) => path.length === 1 && isAmount(relationAt(kind, path)));
  if (!time || !path || limit || offset || test) return null;
  const figures = [{ aggregate: "count" }, { aggregate: "most", path }];
  const { result } = await api.query({ kind, where, group: time, select: figures, order: { path: time } }, signal);
  if (result.total > result.rows.length || result.rows.some(([, count]) => count > 1)) return null;
  return { title: path[0], points: result.rows.map(([when, , amount]) => [when, amount]) };
}

function bars(points) {
  const amounts = points.map(([, amount]) => amount);
  const low = Math.min(0, ...amounts);
  const span = Math.max(0, ...amounts) - low || 1;
  const bar = (amount) =>
    shape("rect", { x: percent((Math.min(0, amount) - low) / span), width: percent(Math.abs(amount) / span), height: "100%", rx: 3 });
  const parts = points.flatMap(([name, amount]) => [
    isolated(String(name)),
    shape("svg", {}, bar(amount)),
    element("span", { class: "number" }, labels.number(amount)),
  ]);
  return element("div", { class: "bars" }, ...parts);
}

function line(points) {
  const timed = points.map(([name, amount]) => ({ name, amount, time: Date.parse(name) })).sort((a, b) => a.time - b.time);
  const [first, last] = [timed[0], timed.at(-1)];
  const amounts = timed.map(({ amount }) => amount);
  const [low, high] = [Math.min(0, ...amounts), Math.max(0, ...amounts)];
  const x = ({ time }) => percent((time - first.time) / (last.time - first.time || 1));
  const y = ({ amount }) => percent((high - amount) / (high - low || 1));
  const segment = (to, at) => shape("line", { x1: x(timed[at]), y1: y(timed[at]), x2: x(to), y2: y(to) });
  const dot = (point) =>
    shape("circle", { cx: x(point), cy: y(point), r: 3.5 }, shape("title", {}, `${point.name}: ${labels.number(point.amount)}`));
  const ends = (className, ...texts) => element("div", { class: className }, ...texts.map((text) => element("span", {}, text)));
  return element(
    "div",
    { class: "line" },
    ends("amounts", labels.number(high), labels.number(low)),
    shape("svg", {}, ...timed.slice(1).map(segment), ...(timed.length > MOST_DOTS ? [] : timed.map(dot))),
    ends("times", first.name, last.name),
  );
}

/** The table beside it holds the same figures, so a screen reader is given only the caption. */
export function chartOf(query, { rows, total }, headings, series) {
  const column = query.group ? rows[0].findIndex((cell, at) => at > 0 && typeof cell === "number") : -1;
  if (!series && column < 0) return null;
  const title = series?.title ?? headings[column];
  const given = series?.points ?? rows.map((row) => [row[0], row[column]]);
  const points = given.filter(([, amount]) => typeof amount === "number");
  if (points.length < 2) return null;
  const whole = series || (rows.length === total && !query.limit);
  const overTime = series || query.per || isTime(relationAt(query.kind, query.group));
  const asLine = whole && overTime && points.every(([name]) => ISO.test(name) && !isNaN(Date.parse(name)));
  const drawn = asLine ? line(points) : bars(points.slice(0, MOST_BARS));
  drawn.setAttribute("aria-hidden", "true");
  const cut = !asLine && points.length > MOST_BARS ? ` · ${labels.first(MOST_BARS)}` : "";
  return element("figure", {}, element("figcaption", { class: "muted" }, isolated(title), cut), drawn);
}
