// The conversation: sending a message, and what happens when its reply comes or fails to.

import * as api from "./api.js";
import { listConversations } from "./conversations.js";
import { byId, isComposing, onSubmit, showError } from "./dom.js";
import { labels } from "./labels.js";
import { offers, replyTurn, userMessage, waitingMessage } from "./messages.js";
import { closePanel } from "./panel.js";
import { choose } from "./pointing.js";
import { queryInWords } from "./query-words.js";
import * as saved from "./saved.js";
import { messagesOf, turnOf } from "./turns.js";

const log = byId("log");
const input = byId("message");
let conversation = saved.current();
let pending = null; // the request in flight: its AbortController, and the text that was `typed` for it

const unanswered = () => [pending?.typed, input.value].filter(Boolean).join("\n");

function keep() {
  conversation.draft = unanswered();
  byId("unsaved").hidden = saved.keep(conversation);
}

function refresh() {
  const focused = [byId("send"), byId("stop")].includes(document.activeElement);
  byId("welcome").hidden = log.hasChildNodes();
  byId("restart").hidden = !log.hasChildNodes();
  byId("send").hidden = Boolean(pending);
  byId("stop").hidden = !pending;
  if (focused) byId(pending ? "stop" : "send").focus();
}

const shown = (turn) => replyTurn(turn, sendOffer, sendQuery);

/** Show `asked`, and then what `getReply(signal)` gives. Text that was `typed` comes back if there is no reply. */
async function send(asked, getReply, { typed = "", edited = false } = {}) {
  if (pending) return;
  const own = (pending = { typed, controller: new AbortController() });
  const { signal } = own.controller;
  const [question, waiting] = [userMessage(asked), waitingMessage()];
  byId("chat-error").textContent = "";
  log.append(question, waiting);
  closePanel();
  refresh();
  waiting.scrollIntoView({ block: "nearest" });
  try {
    const made = await turnOf(asked, edited, await getReply(signal), signal);
    if (pending !== own) return;
    const turn = shown(made);
    conversation.turns.push(made);
    waiting.replaceWith(turn.article);
    choose(turn);
    turn.article.scrollIntoView({ block: "nearest" });
    turn.article.querySelector(".text").scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (pending !== own) return;
    question.remove();
    waiting.remove();
    if (!signal.aborted) showError(byId("chat-error"), error.message);
    input.value = unanswered();
  }
  pending = null;
  keep();
  refresh();
}

const sendText = (text, how) => send(text, (signal) => api.reply(messagesOf(conversation.turns), text, signal), how);

const sendQuery = (query) => send(queryInWords(query), (signal) => api.query(query, signal), { edited: true });

/** Focus moves on from a picked offer, but not where that would raise an on-screen keyboard. */
function sendOffer(text) {
  location.hash = "chat";
  sendText(text);
  if (matchMedia("(pointer: fine)").matches) input.focus();
}

function sendTyped() {
  const typed = input.value;
  if (pending || !typed.trim()) return;
  input.value = "";
  sendText(typed.trim(), { typed });
}

/** Write the log anew, as after a change of language. */
export function showConversation() {
  if (pending) return;
  const turns = conversation.turns.map(shown);
  log.replaceChildren(...turns.flatMap(({ asked, article }) => [userMessage(asked), article]));
  choose(turns.at(-1));
  refresh();
  log.lastChild?.scrollIntoView({ block: "nearest" });
}

function open(other) {
  pending?.controller.abort();
  pending = null;
  conversation = other;
  saved.setCurrent(other.id);
  input.value = other.draft;
  byId("chat-error").textContent = "";
  closePanel();
  showConversation();
}

/** New data starts a new conversation, unless this one has not begun. */
export const startAfresh = () => conversation.turns.length && open(saved.fresh());

export function showExamples(examples) {
  for (const id of ["examples", "data-examples"]) byId(id).replaceChildren(...offers(examples, sendOffer));
}

export function startChat() {
  onSubmit(byId("composer"), sendTyped);
  input.addEventListener("input", keep);
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    event.preventDefault();
    sendTyped();
  });
  byId("stop").addEventListener("click", ({ detail }) => detail < 2 && pending?.controller.abort()); // not Send's second click
  byId("restart").addEventListener("click", () => {
    open(saved.fresh());
    input.focus();
  });
  byId("list-conversations").addEventListener("click", () => {
    listConversations(conversation.id, open, (id) => id === conversation.id && open(saved.fresh()));
  });
  saved.onChangeElsewhere((id) => id === conversation.id && !pending && open(saved.read(id) ?? saved.fresh()));
  open(conversation);
}
