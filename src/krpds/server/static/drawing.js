// The trees of a reply, drawn. Names are HTML boxes, which wrap in any script; the arrows are SVG behind them.

import { code, element, isolated, shape } from "./dom.js";
import { labels } from "./labels.js";
import { trees } from "./tree.js";

const LONGEST_NAME = 60; // anything longer is set as running text
const WIDTH_OF_A_COLUMN = 150; // branches stand side by side only while each gets this many pixels

const columns = (node) =>
  Math.max(1, node.branches.reduce((sum, { targets }) => sum + Math.max(...targets.map(columns)), 0));

const arrowhead = (x, y, direction) => `M${x - 4} ${y - 6 * direction}L${x} ${y}L${x + 4} ${y - 6 * direction}`;

/** From a name down to its relation: a curve, or an elbow from the margin when branches are stacked. */
function lineToRelation(from, relation, stacked, backwards) {
  const x = stacked ? from.left + 14 : from.middle;
  const bend = (from.bottom + relation.top) / 2;
  const line = stacked
    ? `V${relation.centre - 8}q0 8 8 8H${relation.left}`
    : `C${x} ${bend + 6} ${relation.middle} ${bend - 6} ${relation.middle} ${relation.top}`;
  return `M${x} ${from.bottom + 1}${line}${backwards ? arrowhead(x, from.bottom + 1, -1) : ""}`;
}

function lineToTargets(relation, targets, stacked, backwards) {
  const x = stacked ? relation.left + 14 : relation.middle;
  return `M${x} ${relation.bottom}V${targets.top - 1}${backwards ? "" : arrowhead(x, targets.top - 1, 1)}`;
}

export class Drawing {
  #container;
  #parts = []; // [element, the facts whose path it is on]
  #edges = [];
  #columns = 1;

  constructor(container) {
    this.#container = container;
    new ResizeObserver(() => requestAnimationFrame(() => this.#route())).observe(container);
  }

  /** Draw `turn`'s reply. `makePointable(element, facts)` is called for each box in which facts end. */
  show(turn, makePointable) {
    this.#parts = [];
    this.#edges = [];
    const roots = turn ? trees(turn) : [];
    const drawn = roots.map((root) => this.#node(root, makePointable));
    const lines = shape("svg", { "aria-hidden": "true" }, ...this.#edges.map(({ line }) => line));
    this.#columns = Math.max(1, ...roots.map(columns));
    this.#container.replaceChildren(lines, ...drawn);
    this.#container.hidden = !roots.length;
    this.#route();
  }

  light(facts) {
    this.#container.classList.toggle("pointing", facts.length > 0);
    for (const [part, through] of this.#parts) {
      part.classList.toggle("lit", through.some((fact) => facts.includes(fact)));
    }
  }

  #node(node, makePointable) {
    const box = element("div", { class: node.name.length > LONGEST_NAME ? "node long" : "node" }, isolated(node.name));
    if (node.source) box.append(code(node.source));
    this.#parts.push([box, node.facts]);
    if (node.ending.length) {
      box.classList.add("stated");
      makePointable(box, node.ending);
    }
    const branches = node.branches.map((branch) => this.#branch(box, branch, makePointable));
    return element("div", { class: "tree" }, box, element("div", { class: "branches" }, ...branches));
  }

  #branch(from, { relation, backwards, facts, targets }, makePointable) {
    const label = element("div", { class: "relation" }, isolated(relation));
    if (backwards) label.append(element("span", { class: "unseen" }, labels.backwards));
    const drawn = targets.map((target) => this.#node(target, makePointable));
    const group = element("div", { class: drawn.length > 1 ? "targets several" : "targets" }, ...drawn);
    const line = shape("path", { class: backwards ? "edge backwards" : "edge" });
    this.#parts.push([label, facts], [line, facts]);
    this.#edges.push({ line, from, label, group, backwards });
    return element("div", { class: "branch" }, label, group);
  }

  #route() {
    const stacked = this.#columns > 1 && this.#columns * WIDTH_OF_A_COLUMN > this.#container.clientWidth;
    this.#container.classList.toggle("stacked", stacked);
    const origin = this.#container.getBoundingClientRect();
    const place = (node) => {
      const { x, y, width, height } = node.getBoundingClientRect();
      const [left, top] = [x - origin.x, y - origin.y];
      return { left, top, middle: left + width / 2, centre: top + height / 2, bottom: top + height };
    };
    for (const { line, from, label, group, backwards } of this.#edges) {
      const upper = lineToRelation(place(from), place(label), stacked, backwards);
      line.setAttribute("d", upper + lineToTargets(place(label), place(group), stacked, backwards));
    }
  }
}
