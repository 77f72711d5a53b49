// A query's rows: a chart where one suits, a table that grows, and a download of them all.

import { recordLink } from "./address.js";
import * as api from "./api.js";
import { chartOf } from "./chart.js";
import { downloadCsv } from "./csv.js";
import { button, code, element, isolated, latestOnly } from "./dom.js";
import { labels } from "./labels.js";
import { columnWords } from "./query-words.js";
import { isOfRecords, rowSources } from "./turns.js";
import { joined, linkedText } from "./values.js";

const FIRST_ROWS = 12;
const MORE_ROWS = 50;

/** The server spells a heading as a path, such as `sum(owner.fee)`. */
function headingsOf({ select = [], group, order, having = [] }, columns) {
  const parts = [...select, group, order, ...having].filter(Boolean).map((part) => (Array.isArray(part) ? { path: part } : part));
  const spelt = ({ path = [], aggregate }) => (aggregate ? aggregate + (path.length ? `(${path.join(".")})` : "") : path.join("."));
  const words = new Map(parts.map((part) => [spelt(part), columnWords(part)]));
  return columns.map((column) => words.get(column) ?? column);
}

function cell(value) {
  if (typeof value === "number") return element("td", { class: "number" }, labels.number(value));
  return element("td", {}, ...joined([value ?? []].flat().map(linkedText), "; "));
}

export function resultView({ reply: { query, result }, rowSources: firstSources, series }) {
  const start = query.offset ?? 0;
  const total = result.total - start;
  if (total < 2) return [];
  const [rows, sources] = [[...result.rows], [...firstSources]];
  const [headings, ofRecords] = [headingsOf(query, result.columns), isOfRecords(query)];
  const [body, count] = [element("tbody"), element("span", { class: "muted", role: "status" })];
  const error = element("p", { class: "error", role: "alert" });
  const latest = latestOnly(error);

  /** Each page begins with the last row that is known, to show that the data still gives the same rows. */
  async function fetchUpTo(wanted, signal) {
    while (rows.length < Math.min(wanted, total)) {
      const page = (await api.query({ ...query, offset: start + rows.length - 1 }, signal)).result;
      const [known, ...next] = page.rows;
      const same = page.total === result.total && JSON.stringify(known) === JSON.stringify(rows.at(-1));
      if (!same || !next.length) throw new Error(labels.dataChanged);
      const found = await rowSources(query, next, signal);
      sources.length = rows.length;
      sources.push(...found);
      rows.push(...next);
    }
  }

  function row(values, at) {
    if (!ofRecords) return element("tr", {}, ...values.map(cell));
    const name = element("th", { scope: "row" }, recordLink(values[0]));
    return element("tr", {}, name, ...values.slice(1).map(cell), element("td", {}, code(sources[at] ?? "")));
  }

  function show(wanted) {
    const shown = body.children.length;
    body.append(...rows.slice(shown, wanted).map((values, at) => row(values, shown + at)));
    count.textContent = labels.rowsShown(body.children.length, total);
    if (body.children.length >= total && document.activeElement === more) download.focus({ preventScroll: true });
    more.hidden = body.children.length >= total;
  }

  const more = button("link more", labels.more, () =>
    latest(async (signal) => {
      const wanted = body.children.length + MORE_ROWS;
      await fetchUpTo(wanted, signal);
      show(wanted);
    }),
  );
  const download = button("link download", labels.download, () =>
    latest(async (signal) => {
      count.textContent = labels.preparing;
      await fetchUpTo(total, signal).finally(() => show(0));
      downloadCsv(query.kind, [headings, ...rows]);
    }),
  );
  const heading = (text, at) =>
    element("th", { scope: "col", class: typeof rows[0][at] === "number" ? "number" : "" }, isolated(text));
  const head = element("tr", {}, ...[...headings, ...(ofRecords ? [labels.source] : [])].map(heading));
  const table = element("table", {}, element("thead", {}, head), body);
  show(FIRST_ROWS);
  const scroller = element("div", { class: "table", tabindex: 0, role: "group", "aria-label": labels.rows }, table);
  const footer = element("div", { class: "under" }, count, more, download);
  return [element("section", { class: "result" }, chartOf(query, result, headings, series), scroller, footer, error)];
}
