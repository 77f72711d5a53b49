// The page's own words, in the language of the data.

import { ENGLISH } from "./labels-en.js";
import { CHINESE } from "./labels-zh.js";

export let labels = null;

/** Fill in every element that names a label in `data-text`, `data-label` or `data-placeholder`. False if they are so already. */
export function setLanguage(language) {
  const wanted = language.startsWith("zh") ? CHINESE : ENGLISH;
  if (wanted === labels) return false;
  labels = wanted;
  document.documentElement.lang = labels === CHINESE ? "zh-Hans" : "en";
  const each = (name) => document.querySelectorAll(`[data-${name}]`);
  for (const node of each("text")) node.textContent = labels[node.dataset.text];
  for (const node of each("label")) node.setAttribute("aria-label", labels[node.dataset.label]);
  for (const node of each("placeholder")) node.placeholder = labels[node.dataset.placeholder];
  return true;
}
