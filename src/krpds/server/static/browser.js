// The view that finds a record by its name or any value, and lists what is known of it.

import { address, place, recordLink } from "./address.js";
import * as api from "./api.js";
import { button, byId, code, element, isolated, latestOnly, onSubmit } from "./dom.js";
import { labels } from "./labels.js";
import { storedValue } from "./values.js";

const CONTEXT = 60; // characters on either side of what was found in a long value
const MORE_VALUES = 100;

const latest = latestOnly(byId("browse-error"));

/** A list with a button that fetches its next `{items, more}`, given how many it has. */
function growing(list, first, next) {
  const add = ({ items, more }) => {
    list.append(...items);
    control.hidden = !more;
    return items;
  };
  const grow = async (signal) => {
    const [item] = add(await next(list.children.length, signal));
    item?.setAttribute("tabindex", -1);
    item?.focus();
  };
  const control = button("link more", labels.more, () => latest(grow));
  add(first);
  return [list, control];
}

function excerpt(text, words) {
  const found = Math.max(0, text.toLowerCase().indexOf(words.trim().toLowerCase().split(/\s/)[0]));
  const [start, end] = [Math.max(0, found - CONTEXT), found + 2 * CONTEXT];
  return `${start ? "…" : ""}${text.slice(start, end).toWellFormed()}${end < text.length ? "…" : ""}`;
}

async function showMatches(q, signal) {
  const item = ({ record, kind, relation, text }) =>
    element(
      "li",
      {},
      recordLink(record),
      isolated(kind, "tag"),
      relation && element("p", { class: "muted" }, isolated(relation), ": ", isolated(excerpt(text, q))),
    );
  const next = async (offset, signal) => {
    const { matches, more } = await api.search({ q, offset }, signal);
    return { items: matches.map(item), more };
  };
  const first = await next(0, signal);
  const shown = first.items.length ? growing(element("ul"), first, next) : [element("p", {}, labels.noRecord)];
  byId("found").replaceChildren(...shown);
  byId("entity").hidden = true;
}

function relationItem(name, { step, relation, from_kind, values, total }) {
  const page = (values, offset) => ({
    items: values.map((value) => element("li", {}, storedValue(value), code(value.source))),
    more: offset + values.length < total,
  });
  const next = async (offset, signal) => {
    const { relations } = await api.record({ name, step, offset, limit: MORE_VALUES }, signal);
    return page(relations[0]?.values ?? [], offset);
  };
  const title = from_kind ? labels.linkedFrom(from_kind, relation) : relation;
  return element(
    "div",
    {},
    element("dt", {}, isolated(title), total > 1 && element("span", { class: "tag" }, labels.number(total))),
    element("dd", {}, ...growing(element("ul"), page(values, 0), next)),
  );
}

async function showRecord(name, signal) {
  const { kind, source, relations } = await api.record({ name }, signal);
  byId("entity-name").replaceChildren(isolated(name));
  const table = element("a", { href: address("data", { kind }) }, isolated(kind));
  byId("entity-note").replaceChildren(table, " · ", code(source));
  byId("entity-facts").replaceChildren(...relations.map((relation) => relationItem(name, relation)));
  byId("found").replaceChildren();
  byId("entity").hidden = false;
  byId("entity-name").focus();
}

/** A name that is no one record's, as when several share it, is searched for. */
export const showBrowser = () =>
  latest(async (signal) => {
    const { record, q = "" } = place();
    byId("search").value = q;
    if (record === undefined) return showMatches(q, signal);
    await showRecord(record, signal).catch((error) => {
      if (error.status !== 404) throw error;
      byId("search").value = record;
      return showMatches(record, signal);
    });
  });

export function startBrowser() {
  onSubmit(byId("search-form"), () => {
    const wanted = address("browse", { q: byId("search").value });
    if (wanted === location.hash) showBrowser();
    else location.hash = wanted;
  });
}
