// The server's API. Every failure is an Error whose message can be shown as it is.

import { askForKey, authorization } from "./key.js";
import { labels } from "./labels.js";

const MAX_MESSAGE_LENGTH = 4000; // in code points, as the server counts
const RECENT_MESSAGES = 32;
const SECONDS = 60;
const SECONDS_TO_LOAD = 900; // a change reads all the data again
const MOST_SOURCES = 1000;

/** `fetch` cannot tell how much of a file has been sent. */
function exchange(path, { method, body, file, signal, onProgress, seconds = SECONDS }) {
  return new Promise((resolve, reject) => {
    const xhr = new XMLHttpRequest();
    const fail = (message) => {
      reject(new Error(message));
      xhr.abort();
    };
    if (signal?.aborted) return fail(labels.stopped);
    const timer = setTimeout(() => fail(labels.timedOut(seconds)), seconds * 1000);
    signal?.addEventListener("abort", () => fail(labels.stopped));
    xhr.open(method ?? (body ? "POST" : "GET"), `api/${path}`);
    xhr.responseType = "json"; // null for a proxy's error page
    const type = file ? "application/octet-stream" : body && "application/json";
    const headers = { ...authorization(), ...(type && { "Content-Type": type }) };
    for (const header of Object.entries(headers)) xhr.setRequestHeader(...header);
    if (onProgress) xhr.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    xhr.onload = () => resolve(xhr);
    xhr.onerror = () => fail(labels.unreachable);
    xhr.onloadend = () => clearTimeout(timer);
    xhr.send(file ?? JSON.stringify(body));
  });
}

async function request(path, options = {}) {
  const xhr = await exchange(path, options);
  const { status, response } = xhr;
  if (status === 401) {
    if (!options.quiet && (await askForKey())) return request(path, options);
    throw new Error(labels.keyMissing);
  }
  if (status === 200 && response) return response;
  const seconds = Number(xhr.getResponseHeader("Retry-After"));
  const cause = (status < 500 && response?.error?.message) || labels.failed(status);
  throw Object.assign(new Error(seconds > 0 ? labels.busy(seconds) : cause), { status });
}

const at = (path, parameters) =>
  `${path}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null))}`;

function checked(text) {
  const { length } = [...text];
  if (length > MAX_MESSAGE_LENGTH) throw new Error(labels.tooLong(length, MAX_MESSAGE_LENGTH));
  return text;
}

const fromUser = (text) => ({ role: "user", content: checked(text) });

/** A reply may be longer than a message may be, and must not end the conversation. */
const clipped = ({ role, content }) => ({ role, content: [...content].slice(0, MAX_MESSAGE_LENGTH).join("") });

export async function reply(earlier, text, signal) {
  const messages = [...earlier.slice(1 - RECENT_MESSAGES).map(clipped), fromUser(text)];
  return request("reply", { body: { messages }, signal });
}

export async function verify(question, draft, signal) {
  const messages = question ? [fromUser(question)] : [];
  return request("verify", { body: { messages, draft: checked(draft) }, signal });
}

export const query = (query, signal) => request("query", { body: { query, language: labels.language }, signal });

export const sources = (facts, records, signal) =>
  request("sources", { body: { facts: facts.slice(0, MOST_SOURCES), records }, signal });

export const graph = () => request("graph");
export const schema = () => request("schema");
export const data = () => request("data");
export const status = (quiet) => request("data/status", { quiet });
export const table = (parameters, signal) => request(at("table", parameters), { signal });
export const record = (parameters, signal) => request(at("record", parameters), { signal });
export const search = (parameters, signal) => request(at("search", parameters), { signal });

const change = (path, options) => request(path, { ...options, seconds: SECONDS_TO_LOAD });

export const addFile = (file, onProgress, signal) =>
  change(at("files", { name: file.name }), { method: "PUT", file, onProgress, signal });
export const removeFile = (name) => change(at("files", { name }), { method: "DELETE" });
export const correct = (table, column, settings) => change("corrections", { body: { table, column, settings } });
export const undoCorrections = () => change("corrections", { method: "DELETE" });
