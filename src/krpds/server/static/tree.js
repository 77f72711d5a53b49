// A reply's paths merged into trees, so that a hop which several facts share is drawn once.
//
// A node is {name, facts, ending, branches, source}: the facts that pass through it, those that end in it,
// and where the hop that leads to it is stored.
// A branch is {relation, backwards, facts, targets}.

import { quotedText } from "./spans.js";

/** The hops that lead to `end`. Triples come as stored, so each is turned to meet the one after it. */
function hopsTo(end, path) {
  const hops = [];
  for (const [head, relation, tail] of [...path].reverse()) {
    const backwards = end === head && end !== tail;
    const [from, to] = backwards ? [tail, head] : [head, tail];
    hops.unshift({ from, relation, to, backwards, stored: JSON.stringify([head, relation, tail]) });
    end = from;
  }
  return hops;
}

const isConnected = (hops) => hops.every((hop, index) => index === 0 || hops[index - 1].to === hop.from);

/** A path ends in what the reply quotes, unless only the other way round makes a chain. */
function hopsOf(fact, quoted) {
  const quotesHead = quoted !== fact.tail && (quoted === fact.head || !fact.tail.includes(quoted));
  const ends = quotesHead ? [fact.head, fact.tail] : [fact.tail, fact.head];
  const walks = ends.map((end) => hopsTo(end, fact.path));
  return walks.find(isConnected) ?? walks[0];
}

function visit(items, identity, rest, fact) {
  let item = items.find((other) => Object.entries(identity).every(([name, value]) => other[name] === value));
  if (!item) items.push((item = { ...identity, ...rest, facts: [] }));
  item.facts.push(fact);
  return item;
}

/** The list that already holds a node of this name, so that a later fact goes on from there. */
function siblingsOf(nodes, name) {
  if (nodes.some((node) => node.name === name)) return nodes;
  return nodes.flatMap(({ branches }) => branches.map(({ targets }) => siblingsOf(targets, name))).find(Boolean);
}

export function trees({ reply: { text, facts }, hops }) {
  const sources = new Map(hops.map((hop) => [JSON.stringify(hop.slice(0, 3)), hop[3]]));
  const roots = [];
  for (const fact of facts) {
    const visitNode = (nodes, name) => visit(nodes, { name }, { ending: [], branches: [] }, fact);
    let node;
    for (const { from, relation, to, backwards, stored } of hopsOf(fact, quotedText(text, fact))) {
      if (node?.name !== from) node = visitNode(siblingsOf(roots, from) ?? roots, from);
      node = visitNode(visit(node.branches, { relation, backwards }, { targets: [] }, fact).targets, to);
      node.source = sources.get(stored);
    }
    node?.ending.push(fact);
  }
  return roots;
}
