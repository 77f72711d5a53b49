// A stored value as elements: its line breaks kept, and its web and e-mail addresses as links.

import { recordLink } from "./address.js";
import { element } from "./dom.js";

const ADDRESS = /((?:https?:\/\/|\bwww\.)[^\s<>"，。；、）]*[^\s<>".,;:!?'，。；、）]|(?<![\w.+-])[\w.+-]{1,64}@[a-z\d-]+(?:\.[a-z\d-]+)+)/i;

function link(found) {
  const text = found.includes("(") ? found : found.replace(/\)+$/, "");
  const scheme = /^https?:\/\//i.test(text) ? "" : /^www\./i.test(text) ? "https://" : "mailto:";
  const anchor = element("a", { href: scheme + text, target: "_blank", rel: "noopener noreferrer" }, text);
  return [anchor, found.slice(text.length)];
}

export const linkedText = (text) =>
  element("bdi", { class: "text" }, ...text.split(ADDRESS).flatMap((part, index) => (index % 2 ? link(part) : part)));

export const storedValue = ({ text, is_record }) => (is_record ? recordLink(text) : linkedText(text));

export const joined = (nodes, joint) => nodes.flatMap((node, index) => (index ? [joint, node] : [node]));
