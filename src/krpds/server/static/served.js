// What the server is serving: its status, summary and schema, read again whenever they change.

import * as api from "./api.js";

export const served = { status: null, graph: null, kinds: new Map() };

const listeners = [];

export const onServed = (listener) => listeners.push(listener);

/** A `quiet` look, which nobody asked for, does not ask for the key. */
export async function refresh(quiet = false) {
  const status = await api.status(quiet);
  if (JSON.stringify(status) === JSON.stringify(served.status)) return;
  const [graph, { kinds }] = await Promise.all([api.graph(), api.schema()]);
  Object.assign(served, { status, graph, kinds: new Map(kinds.map((kind) => [kind.name, kind])) });
  for (const listener of listeners) listener();
}

/** The relation at the end of a query's path, unless the path ends in records by going backwards. */
export function relationAt(kind, path) {
  let relation;
  for (const step of path) {
    relation = served.kinds.get(kind)?.relations.find(({ name }) => name === step);
    kind = relation ? relation.targets?.[0] : kindBehind(step);
  }
  return relation;
}

export const kindBehind = (step) => [...served.kinds.keys()].find((kind) => step.startsWith(`~${kind}.`));
