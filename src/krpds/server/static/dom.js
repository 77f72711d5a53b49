// Building elements. Strings become text nodes, so nothing from a graph or a user is read as markup.

export const byId = (id) => document.getElementById(id);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(className, content, onClick, label) {
  const node = element("button", { type: "button", class: className }, content);
  if (label) node.setAttribute("aria-label", label);
  node.addEventListener("click", onClick);
  return node;
}

/** Text whose direction is its own, and cannot reorder its neighbours. */
export const isolated = (text, className = "") => element("bdi", { class: className }, text);

/** Safari ends a composition before the Enter that ended it arrives, and marks that key with 229. */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

export const code = (source) => element("code", { dir: "ltr" }, source);

export const options = (pairs) => pairs.map(([value, text]) => element("option", { value }, text));

export function onSubmit(form, handle) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

export function showError(node, message) {
  node.textContent = message;
  node.scrollIntoView({ block: "nearest" });
}

/** A way to run `work(signal)` that drops whatever ran before it, and shows a failure in `errorNode`. */
export function latestOnly(errorNode) {
  let pending = null;
  return async (work) => {
    pending?.abort();
    const { signal } = (pending = new AbortController());
    errorNode.textContent = "";
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) showError(errorNode, error.message);
    }
  };
}

/** Call `search` when typing pauses, but not for the letters of an unfinished composition. */
export function onTyping(input, search) {
  let timer;
  const later = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(search, 250);
  };
  input.addEventListener("input", later);
  input.addEventListener("compositionend", later);
}
