// The view that checks a pasted draft, claim by claim.

import * as api from "./api.js";
import { diff, repairItem } from "./diff.js";
import { byId, code, element, isComposing, isolated, latestOnly, onSubmit } from "./dom.js";
import { labels } from "./labels.js";
import { pieces, quotedText } from "./spans.js";

const STATUSES = ["contradicted", "unsupported", "unchecked", "supported"]; // the gravest first

const latest = latestOnly(byId("verify-error"));

function marked(draft, claims) {
  return pieces({ text: draft, facts: claims }).map(({ text, facts }) => {
    const status = STATUSES.find((one) => facts.some((claim) => claim.status === one));
    return status ? element("mark", { class: status, title: labels.statuses[status] }, text) : text;
  });
}

function claimItem(draft, claim) {
  const { status, reason, facts } = claim;
  const fact = ({ head, relation, tail, source }) =>
    element("p", { class: "evidence" }, isolated(head), " › ", isolated(relation), " › ", isolated(tail), " ", code(source));
  return element(
    "li",
    {},
    element("span", { class: `status ${status}` }, labels.statuses[status]),
    element(
      "div",
      {},
      element("p", { class: "text", dir: "auto" }, quotedText(draft, claim)),
      status !== "supported" && reason ? element("p", { class: "reason", dir: "auto" }, reason) : null,
      ...facts.map(fact),
    ),
  );
}

function say(verdict, className = "") {
  byId("verdict").textContent = verdict;
  byId("verdict").className = className;
  byId("checked").hidden = !className;
  byId("copy").textContent = labels.copy;
}

/** A draft that needs no change is not called sound unless each of its claims was found in the data. */
function showVerdict(draft, { ok, text, repairs, claims = [] }) {
  const open = claims.filter(({ status }) => status !== "supported").length;
  if (!ok) say(labels.mended(repairs.length), "mended");
  else if (claims.length && !open) say(labels.passed, "passed");
  else say(open ? labels.partlyChecked(open) : labels.nothingChecked, "open");
  byId("marked").replaceChildren(...marked(draft, claims));
  byId("claims").replaceChildren(...claims.map((claim) => claimItem(draft, claim)));
  byId("diff").replaceChildren(...diff(draft, text));
  byId("repairs").replaceChildren(...repairs.map(repairItem));
  byId("mended").textContent = text;
  byId("mended").hidden = byId("changes").hidden = ok;
  byId("final-title").textContent = ok ? "" : labels.mendedDraft;
}

const check = () =>
  latest(async (signal) => {
    const draft = byId("draft").value;
    say(labels.checking);
    try {
      showVerdict(draft, await api.verify(byId("question").value.trim(), draft, signal));
    } catch (error) {
      if (!signal.aborted) say("");
      throw error;
    }
    byId("verdict").scrollIntoView({ block: "center" });
  });

/** A page that is served over plain HTTP to another machine has no `navigator.clipboard`. */
async function copy() {
  const text = byId("mended").textContent;
  const byCommand = () => {
    const fill = (event) => (event.preventDefault(), event.clipboardData.setData("text/plain", text));
    document.addEventListener("copy", fill);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", fill);
    return copied;
  };
  const copied = await (navigator.clipboard?.writeText(text).then(() => true, byCommand) ?? byCommand());
  byId("copy").textContent = copied ? labels.copied : labels.notCopied;
}

export const clearVerdict = () => latest(() => say(""));

export function startVerifier() {
  onSubmit(byId("verify-form"), check);
  byId("verify-form").addEventListener("input", clearVerdict);
  byId("copy").addEventListener("click", copy);
  byId("draft").addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event)) {
      byId("verify-form").requestSubmit();
    }
  });
}
