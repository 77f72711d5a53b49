// A turn's data: a reply with all that the page shows beside it, and the messages that lead to the next.

import * as api from "./api.js";
import { seriesOf } from "./chart.js";

const STATED_WHOLE = 12; // rows that a reply's text lists in full

export const isOfRecords = ({ group, distinct, select = [] }) =>
  !group && select.every(Array.isArray) && !(distinct && select.some((path) => path.length));

export const rowSources = async (query, rows, signal) =>
  isOfRecords(query) ? (await api.sources([], rows.map(([name]) => name), signal)).records : [];

async function hopsOf(facts, signal) {
  const known = new Map(facts.map(({ head, relation, tail, source }) => [JSON.stringify([head, relation, tail]), source]));
  const paths = new Set(facts.flatMap(({ path }) => path.map((hop) => JSON.stringify(hop))));
  const others = [...paths].filter((hop) => !known.has(hop)).map((hop) => JSON.parse(hop));
  const found = others.length ? (await api.sources(others, [], signal)).facts : [];
  return [...[...known].map(([hop, source]) => [...JSON.parse(hop), source]), ...others.map((hop, at) => [...hop, found[at]])];
}

/** What only adorns a reply may fail without it. */
export async function turnOf(asked, edited, reply, signal) {
  const { query, result, facts } = reply;
  const listed = result?.total > 1;
  const [hops, sources, series] = await Promise.allSettled([
    hopsOf(facts, signal),
    listed ? rowSources(query, result.rows, signal) : [],
    listed && isOfRecords(query) ? seriesOf(query, signal) : null,
  ]);
  const own = facts.map(({ head, relation, tail, source }) => [head, relation, tail, source]);
  return { asked, edited, reply, hops: hops.value ?? own, rowSources: sources.value ?? [], series: series.value };
}

/**
 * The server works out what "those" means from the messages, where a changed query leaves no trace. So the messages
 * begin again there: with its reply if that names every record found, and otherwise with nothing.
 */
export function messagesOf(turns) {
  let messages = [];
  for (const { asked, edited, reply } of turns) {
    const said = { role: "assistant", content: reply.text };
    if (!edited) messages.push({ role: "user", content: asked }, said);
    else messages = isOfRecords(reply.query) && reply.result.total <= STATED_WHOLE ? [said] : [];
  }
  return messages;
}
