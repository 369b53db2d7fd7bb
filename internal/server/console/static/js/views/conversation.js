// The turns of a conversation, in order.

import { hasEnded } from "../net/tasks.js";
import { arrange, el, update } from "../ui/dom.js";
import { taskLink } from "../ui/route.js";
import { followEnd } from "../ui/scroll.js";
import { steadyWhenMoved } from "./approvals.js";
import { scroller } from "./pane.js";
import { Turn } from "./turn.js";
import { workOf } from "./words.js";

/** @import { Inbox } from "../net/inbox.js" */
/** @import { Task } from "../inbox.js" */

export class Conversation {
  #inbox;
  #signal;
  #list = el("div");
  #ending = el("div");
  /** @type {Map<string, Turn>} */
  #turns = new Map();
  #linked = "";
  /** @type {HTMLElement | undefined} an earlier turn that a link has led to */
  #pinned;
  #follow;
  #loading = Promise.resolve();

  /** @param {Inbox} inbox @param {AbortSignal} signal */
  constructor(inbox, signal) {
    this.#inbox = inbox;
    this.#signal = signal;
    const content = el("div", {}, this.#list, this.#ending);
    this.element = scroller("Conversation", content);
    const cards = content.getElementsByClassName("approval");
    this.#follow = followEnd(this.element, content, () => this.#pinned ?? cards.item(0), signal);
    steadyWhenMoved(this.element, cards, signal);
  }

  /**
   * @param {Task[]} tasks
   * @param {Task} current the one that is at work, or else the last
   * @param {string} linked the id in the address
   */
  show(tasks, current, linked) {
    // The newest are loaded first, and the past one turn at a time, which leaves connections for the rest of the page.
    const elements = tasks.toReversed().map((task) => {
      const turn = this.#turns.get(task.id) ?? this.#add(task, task === current || task.id === linked);
      turn.show(task, tasks, task === current);
      return turn.element;
    });
    arrange(this.#list, elements.reverse());
    update(this.#ending, ending(current, linked));

    if (linked === this.#linked) return;
    this.#linked = linked;
    const isEarlier = tasks.slice(0, -1).some((task) => task.id === linked && hasEnded(task));
    this.#pinned = isEarlier ? this.#turns.get(linked)?.element : undefined;
    this.#follow();
  }

  followEnd() {
    this.#pinned = undefined;
    this.#follow();
  }

  /** @param {Task} task @param {boolean} first whether it is loaded at once */
  #add(task, first) {
    const turn = new Turn(this.#inbox, task, () => this.element.focus({ preventScroll: true }), this.#signal);
    this.#turns.set(task.id, turn);
    const loaded = first ? turn.load() : this.#loading.then(() => turn.load());
    this.#loading = this.#loading.then(() => loaded);
    return turn;
  }
}

/** What is left to do with a worktree. @param {Task} current @param {string} linked */
function ending(current, linked) {
  const state = workOf(current);
  if (state === "discarded") return el("p", { class: "callout" }, "Its worktree was discarded, so it cannot go on.");
  if (state !== "open") return null;
  const review = el("a", { class: "button", href: taskLink(linked, "changes") }, "Review and bring it home");
  return el("p", { class: "callout" }, el("span", {}, "This work is only in its worktree."), review);
}
