// Which reply is explained and which facts are lit. A click, a tap or focus chooses; hovering only previews.
//
// A target is {turn, facts}, and a turn is {reply, hops, article, marks: [[element, facts]]}.

import * as panel from "./panel.js";

let chosen = null;
let shown = null;

function mark({ turn, facts }, on) {
  turn.article.classList.toggle("selected", on);
  turn.article.setAttribute("aria-current", on);
  for (const [node, stated] of turn.marks) {
    node.classList.toggle("lit", on && stated.some((fact) => facts.includes(fact)));
  }
}

function show(target) {
  if (shown) mark(shown, false);
  if (!target || target.turn !== shown?.turn) {
    panel.explain(target?.turn, (node, facts) => makePointable(node, target.turn, facts));
  }
  if (target) mark(target, true);
  panel.light(target?.facts ?? []);
  shown = target;
}

/** Explain `turn` from now on, with `facts` lit. Without a turn, explain nothing. */
export function choose(turn, facts = []) {
  if (turn !== chosen?.turn) panel.scrollToTop();
  chosen = turn ? { turn, facts } : null;
  show(chosen);
}

/** Choose, and enter the panel without letting a narrow screen's sheet hide `node`. */
export function reveal(node, turn, facts = []) {
  choose(turn, facts);
  panel.openPanel(node);
  node.scrollIntoView({ block: "nearest" });
}

/** A `button` cannot break across lines, so a fact is a plain element that acts as one. */
export function makePointable(node, turn, facts) {
  node.setAttribute("role", "button");
  node.tabIndex = 0;
  node.addEventListener("pointerenter", (event) => event.pointerType !== "touch" && show({ turn, facts }));
  node.addEventListener("pointerleave", () => show(chosen));
  node.addEventListener("focus", () => choose(turn, facts));
  node.addEventListener("click", (event) => {
    event.stopPropagation();
    reveal(node, turn, facts);
  });
  node.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    node.click();
  });
}
