// What was said in a task: the prompt, Claude's work, and what waits for an answer.

import { get } from "../net/api.js";
import { followTask } from "../net/inbox.js";
import { keepConnecting } from "../net/stream.js";
import { el, update } from "../ui/dom.js";
import { explain, problem } from "../ui/form.js";
import { clock } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { taskLink } from "../ui/route.js";
import { followEnd } from "../ui/scroll.js";
import { exact, reveal } from "../ui/text.js";
import { approval } from "./approval.js";
import { lateResult } from "./late.js";
import { scroller } from "./pane.js";
import { Transcript } from "./transcript.js";
import { hasEnded } from "./words.js";

/** @import { Inbox } from "../net/inbox.js" */
/** @import { Task, TaskEvent, TaskPage } from "../types.js" */

export class Conversation {
  #inbox;
  #transcript = new Transcript();
  #approvals = el("div", { class: "approvals" });
  #activity = el("p", { class: "activity" });
  #late = el("div");
  #ended = false;
  #signal;
  /** @type {Map<string, HTMLElement>} by request_id */
  #cards = new Map();

  /** @param {Inbox} inbox @param {Task} task @param {AbortSignal} signal */
  constructor(inbox, task, signal) {
    this.#inbox = inbox;
    this.#signal = signal;
    const earlier = el("div", { class: "earlier" });
    const prompt = el("div", { class: "prompt" }, reveal(task.title));
    const byline = el(
      "p",
      { class: "byline" },
      el("strong", {}, reveal(task.submitted_by)),
      " ",
      clock("ago", task.created),
    );
    const content = el(
      "div",
      {},
      earlier,
      byline,
      prompt,
      this.#transcript.element,
      this.#late,
      this.#approvals,
      this.#activity,
    );
    this.element = scroller("Conversation", content);
    followEnd(this.element, content, () => this.#approvals.firstElementChild, signal);

    /** @param {AbortSignal} attempt */
    const loadOpening = async (attempt) => {
      /** @type {{ text: string }} */
      const { text } = await get("v1/task/text", { task_id: task.id, part: "prompt" }, attempt);
      update(prompt, exact(text));
      update(earlier, await earlierTurns(task, attempt));
      return true;
    };
    const loading = [keepConnecting(loadOpening, signal), followTask(task.id, (event) => this.#add(event), signal)];
    Promise.all(loading).catch((error) => content.append(problem(explain(error))));
  }

  /** @param {Task} task */
  show(task) {
    this.#ended = hasEnded(task);
    update(this.#activity, activity(task));
    if (task.late && !this.#late.firstChild) this.#late.append(lateResult(task.id, task.late, this.#signal));
  }

  /** @param {TaskEvent} event */
  #add(event) {
    this.#transcript.add(event);
    if (event.type === "permission_request" && !this.#ended) {
      this.#cards.set(event.request_id, this.#approvals.appendChild(approval(event, this.#inbox.may("approve"))));
    } else if (event.type === "permission_decision" && event.request_id) {
      this.#settle(event.request_id);
    } else if (event.type === "done" || event.type === "error") {
      for (const id of this.#cards.keys()) this.#settle(id);
    }
  }

  /** @param {string} requestId */
  #settle(requestId) {
    const card = this.#cards.get(requestId);
    if (card?.contains(document.activeElement)) this.element.focus({ preventScroll: true });
    card?.remove();
    this.#cards.delete(requestId);
  }
}

/** @param {Task} task */
function activity(task) {
  if (task.status === "running") return [icon("running"), "Working…"];
  if (task.status !== "queued") return [];
  const blockers = (task.blocked_by ?? []).slice(0, 3).map((id) => el("a", { href: taskLink(id) }, id));
  return [icon("queued"), el("span", {}, reveal(explain(task.blocked_reason ?? "waiting for its turn"))), ...blockers];
}

/**
 * Links to the turns before this one, as far as the latest tasks hold them.
 * @param {Task} task
 * @param {AbortSignal} signal
 */
async function earlierTurns(task, signal) {
  if (!task.sessionId) return [];
  /** @type {TaskPage} */
  const { tasks } = await get("v1/tasks", { limit: 100 }, signal);
  return tasks
    .filter(({ sessionId, created }) => sessionId === task.sessionId && created < task.created)
    .reverse()
    .map(({ id, title }) => el("a", { href: taskLink(id) }, el("span", {}, "Earlier "), reveal(title)));
}
