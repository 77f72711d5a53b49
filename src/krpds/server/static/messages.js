// The messages of a conversation, as elements.

import { conditionChips } from "./conditions.js";
import { button, code, element, isolated } from "./dom.js";
import { labels } from "./labels.js";
import { choose, makePointable, reveal } from "./pointing.js";
import { resultView } from "./results.js";
import { pieces } from "./spans.js";

const MOST_PLACES = 8; // of one file, under a reply; its path has them all

function message(className, dir, speaker, ...content) {
  const text = element("p", { class: "text", dir }, ...content);
  return element("article", { class: `message ${className}` }, element("span", { class: "unseen" }, speaker), text);
}

export const userMessage = (text) => message("user", "auto", labels.you, text);

export const waitingMessage = () => element("p", { class: "waiting" }, labels.waiting);

export const offers = (texts, send) => texts.map((text) => button("offer", isolated(text), () => send(text)));

/** A file once, with its lines: `inns.csv:2, 3`. */
function sourcesOf(hops) {
  const sources = [...new Set(hops.map((hop) => hop[3]).filter(Boolean))];
  const files = Map.groupBy(sources, (source) => source.slice(0, source.lastIndexOf(":") + 1));
  return [...files].map(([file, own]) => {
    const places = own.map((source) => source.slice(file.length)).sort((a, b) => a - b);
    return code(file + places.slice(0, MOST_PLACES).join(", ") + (places.length > MOST_PLACES ? "…" : ""));
  });
}

/** A turn that can be pointed at. `send` is given a choice that is picked, and `run` a query that is changed. */
export function replyTurn(made, send, run) {
  const turn = { ...made, marks: [] };
  const { reply } = turn;
  const content = pieces(reply).map(({ text, facts }) => {
    if (!facts.length) return text;
    const mark = isolated(text, "fact");
    makePointable(mark, turn, facts);
    turn.marks.push([mark, facts]);
    return mark;
  });
  // Replies are English or Chinese, even when they open with a right-to-left name.
  turn.article = message("reply", "ltr", labels.bot, ...content);
  turn.article.querySelector(".text").addEventListener("click", () => choose(turn));
  if (reply.choices.length) {
    turn.article.append(element("div", { class: "offers" }, ...offers(reply.choices, send)));
  }
  const why = button("link why", reply.facts.length ? labels.showPath : labels.showWhy, () => reveal(why, turn));
  // The facts beside a figure are only the names of its groups, and their lines are not the figure's source.
  const computed = reply.kind === "answer" && reply.query?.select?.some((part) => part.aggregate);
  const sources = computed ? [element("small", {}, labels.computed)] : sourcesOf(turn.hops);
  turn.article.append(element("footer", {}, why, element("span", { class: "sources" }, ...sources)));
  if (reply.query) turn.article.append(conditionChips(reply.query, run), ...resultView(made));
  return turn;
}
