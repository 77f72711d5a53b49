// The list of kept conversations.

import { confirmed } from "./dialogs.js";
import { button, byId, element, isolated } from "./dom.js";
import { labels } from "./labels.js";
import * as saved from "./saved.js";

const LONGEST_TITLE = 80;

/** `open(conversation)` shows one, and `deleted(id)` is told of one that went. */
export function listConversations(currentId, open, deleted) {
  const dialog = byId("conversations-dialog");

  function item({ id, turns, draft, updated }) {
    const title = [...(turns[0]?.asked ?? draft)].slice(0, LONGEST_TITLE).join("");
    const when = new Date(updated).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const about = element("span", {}, isolated(title), element("small", { class: "muted" }, when));
    const opener = button("conversation", about, () => {
      dialog.close();
      open(saved.read(id) ?? saved.fresh());
    });
    opener.setAttribute("aria-current", id === currentId);
    const remove = async () => {
      if (!(await confirmed(labels.deleteConversation(title), labels.delete))) return;
      saved.forget(id);
      deleted(id);
      fill();
    };
    return element("li", {}, opener, button("link", labels.delete, remove, `${labels.delete}: ${title}`));
  }

  function fill() {
    const items = saved.all().map(item);
    byId("conversations").replaceChildren(...items);
    byId("no-conversations").hidden = items.length > 0;
  }

  fill();
  dialog.showModal();
}
