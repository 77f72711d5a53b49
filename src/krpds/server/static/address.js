// The page's place in its address, such as #browse?record=Mill+House, so that Back and links work.

import { element, isolated } from "./dom.js";

export function place() {
  const [view, parameters] = location.hash.slice(1).split(/\?(.*)/);
  return { ...Object.fromEntries(new URLSearchParams(parameters)), view };
}

export const address = (view, parameters) => `#${view}?${new URLSearchParams(parameters)}`;

export const recordLink = (record) => element("a", { href: address("browse", { record }) }, isolated(record));
