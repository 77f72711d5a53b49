// Conversations, kept in this browser. Each has an entry of its own, so that two tabs do not overwrite each other's.
//
// An entry is {version, id, updated, draft, turns}. A turn is {asked, edited, reply, hops, rowSources, series}:
// `edited` marks a query that was changed by hand, and `hops` is a list of [head, relation, tail, source].

const VERSION = 1;
const PREFIX = "krpds.conversation.";
const CURRENT = "krpds.current";
const ROWS_KEPT = 60; // the rest are fetched again when they are wanted

/** A browser may refuse its storage altogether. */
function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

export const fresh = () => ({
  version: VERSION,
  id: crypto.getRandomValues(new Uint32Array(2)).join("-"),
  updated: Date.now(),
  draft: "",
  turns: [],
});

const isTurn = ({ asked, reply, hops }) =>
  typeof asked === "string" && typeof reply.text === "string" && [reply.facts, hops].every(Array.isArray);

export const read = (id) =>
  attempt(() => {
    const entry = JSON.parse(localStorage.getItem(PREFIX + id));
    const sound = entry.version === VERSION && typeof entry.draft === "string" && entry.turns.every(isTurn);
    return sound ? { ...entry, id } : null;
  });

export const all = () =>
  (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((name) => name.startsWith(PREFIX))
    .map((name) => read(name.slice(PREFIX.length)))
    .filter(Boolean)
    .sort((a, b) => b.updated - a.updated);

export const forget = (id) => attempt(() => localStorage.removeItem(PREFIX + id));

/** Whether it could be kept. An empty conversation needs no entry. */
export function keep(conversation) {
  if (!conversation.turns.length && !conversation.draft.trim()) return forget(conversation.id), true;
  const short = (name, value) => (name === "rows" || name === "rowSources" ? value?.slice(0, ROWS_KEPT) : value);
  const entry = JSON.stringify({ ...conversation, updated: Date.now() }, short);
  return attempt(() => localStorage.setItem(PREFIX + conversation.id, entry)) !== null;
}

export const setCurrent = (id) => attempt(() => sessionStorage.setItem(CURRENT, id));

/** The one that this tab had open; in a new tab, the latest. */
export function current() {
  const id = attempt(() => sessionStorage.getItem(CURRENT));
  return (id ? read(id) : all()[0]) ?? fresh();
}

export const onChangeElsewhere = (listener) =>
  addEventListener("storage", ({ key }) => key?.startsWith(PREFIX) && listener(key.slice(PREFIX.length)));
