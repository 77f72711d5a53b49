// The panel that explains a reply: its path with the source of each hop, and the alternatives.

import { repairItem } from "./diff.js";
import { byId, element, isComposing, isolated } from "./dom.js";
import { Drawing } from "./drawing.js";
import { labels } from "./labels.js";
import { queryInWords } from "./query-words.js";

const drawing = new Drawing(byId("drawing"));
const panel = byId("panel");
let opener = null; // where the focus goes back to

const sameTriple = (a, b) => a.head === b.head && a.relation === b.relation && a.tail === b.tail;

function candidateItem(candidate, facts) {
  const { head, relation, tail, score } = candidate;
  const about = element("div", { class: "about" }, isolated(head), " · ", isolated(relation));
  if (facts.some((fact) => sameTriple(fact, candidate))) {
    about.append(" ", element("span", { class: "said" }, labels.said));
  }
  return element(
    "li",
    {},
    about,
    element("bdi", { class: "value", title: tail }, tail),
    element("span", { class: "score" }, score.toFixed(2)),
    element("meter", { value: score, "aria-label": labels.score }),
  );
}

function fillList(id, items) {
  byId(id).replaceChildren(...items);
  byId(id).closest("section").hidden = !items.length;
}

function noteOn({ kind, facts, query }) {
  if (kind !== "answer") return labels.kinds[kind];
  return facts.length || !query ? "" : labels.workedOut(queryInWords(query));
}

/** Explain `turn`, or with none go back to the empty panel. */
export function explain(turn, makePointable) {
  const { candidates = [], facts = [], repairs = [] } = turn?.reply ?? {};
  byId("path-note").textContent = turn ? noteOn(turn.reply) : labels.noReply;
  drawing.show(turn, makePointable);
  const hadRivals = candidates.some((candidate) => !facts.some((fact) => sameTriple(fact, candidate)));
  fillList("candidates", hadRivals ? candidates.map((candidate) => candidateItem(candidate, facts)) : []);
  fillList("reply-repairs", repairs.map(repairItem));
}

export const light = (facts) => drawing.light(facts);

export const scrollToTop = () => panel.scrollTo(0, 0);

/** The keyboard enters the panel at its top. On a narrow screen it is a sheet, which is shut until now. */
export function openPanel(from) {
  if (panel.contains(from)) return;
  opener = from;
  panel.classList.add("open");
  scrollToTop();
  panel.focus({ preventScroll: true });
}

export function closePanel() {
  panel.classList.remove("open");
  opener = null;
}

export function startPanel() {
  const leave = () => {
    const from = opener;
    closePanel();
    from?.focus();
  };
  byId("close-panel").addEventListener("click", leave);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape" && !isComposing(event) && !event.target.closest("dialog")) leave();
  });
}
