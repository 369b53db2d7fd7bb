// A task's page, which is its whole conversation: the header, the tabs, and the box that continues it.

import { fetchTurns, hasEnded, Outcomes } from "../net/tasks.js";
import { announce, el, update } from "../ui/dom.js";
import { button, emptyState, explain } from "../ui/form.js";
import { clock, count, dollars, duration } from "../ui/format.js";
import { go, taskLink } from "../ui/route.js";
import { efforts, isolations, labelOf, modes } from "../ui/terms.js";
import { code, reveal } from "../ui/text.js";
import { Changes, hasChanges } from "./changes.js";
import { Conversation } from "./conversation.js";
import { paneTitle, titleBar } from "./pane.js";
import { Reply } from "./reply.js";
import { tagsOf } from "./row.js";
import { confirmCancel } from "./turn.js";
import { outcomeOf, statusIcon, statusLabel, whereItRuns, workOf } from "./words.js";

/** @import { Inbox } from "../net/inbox.js" */
/** @import { Task, Usage } from "../inbox.js" */
/** @import { View } from "../types.js" */

/** @implements {View} */
export class TaskView {
  #inbox;
  #signal;
  #place;
  /** @type {Task[]} the oldest first */
  #turns = [];
  /** @type {Task | undefined} the turn that is at work, or else the last */
  #current;
  /** @type {string | undefined} a follow-up that has been sent, and may not be among the turns yet */
  #awaited;
  #title = paneTitle("Task");
  #facts = el("div", { class: "facts", tabindex: 0 });
  #cancel = button("Cancel", () => this.#current && confirmCancel(this.#current));
  #conversationTab = el("a", {}, "Conversation");
  #changesTab = el("a", {}, "Changes");
  #tabs = el("nav", { class: "tabs", "aria-label": "Task", hidden: true }, this.#conversationTab, this.#changesTab);
  #footer = el("footer");
  #conversation;
  #changes;
  /** @type {Reply | undefined} */
  #reply;

  /** @param {Inbox} inbox @param {URLSearchParams} place @param {AbortSignal} signal */
  constructor(inbox, place, signal) {
    this.#inbox = inbox;
    this.#signal = signal;
    this.#place = place;
    this.#conversation = new Conversation(inbox, signal);
    this.#changes = new Changes(inbox, signal);
    this.#changes.element.inert = true;
    this.#cancel.hidden = true;

    const trouble = el("div", { class: "trouble" });
    const header = el("header", {}, titleBar(this.#title, this.#cancel), this.#facts, this.#tabs);
    const body = el("div", { class: "pane-body" }, trouble, this.#conversation.element, this.#changes.element);
    this.element = el("div", { class: "pane" }, header, body, this.#footer);

    const outcomes = new Outcomes();
    const load = async () => {
      const listed = await fetchTurns(this.#id, this.#current?.sessionId, signal);
      this.#turns = await Promise.all(listed.map((task) => outcomes.complete(task, signal)));
      update(trouble);
      this.#show();
    };
    const fail = (/** @type {unknown} */ error) =>
      update(trouble, emptyState("Can’t show this task", reveal(explain(error))));
    inbox.keepFresh(load, fail, signal);
  }

  /** The task that the address names. */
  get #id() {
    return this.#place.get("task") ?? "";
  }

  /** @param {URLSearchParams} place */
  goTo(place) {
    const id = place.get("task");
    if (!id || (id !== this.#id && id !== this.#awaited && !this.#turns.some((task) => task.id === id))) return false;
    this.#place = place;
    this.#show();
    return true;
  }

  #show() {
    // What was cancelled before it began is no part of the conversation.
    const real = this.#turns.filter((task) => task.started || task.failure !== "cancelled");
    const turns = this.#turns.filter((task) => real.includes(task) || task.id === this.#id);
    const current = currentOf(real) ?? turns.at(-1);
    const [first] = this.#turns;
    if (!first || !current || this.#signal.aborted) return;

    if (this.#current && this.#current.status !== current.status) announce(`This task: ${statusLabel(current)}`);
    this.#current = current;
    update(this.#title, reveal(first.title));
    update(this.#facts, facts(this.#inbox, current, real));
    this.#facts.classList.toggle("one-line", !hasEnded(current));
    this.#cancel.hidden = hasEnded(current) || Boolean(current.cancelling) || !this.#inbox.may("submit");
    this.#conversation.show(turns, current, this.#id);
    this.#showTabs(turns);

    if (!this.#reply && this.#inbox.may("submit")) {
      this.#reply = new Reply(this.#inbox, first, (followUp) => this.#sent(followUp));
      this.#footer.append(this.#reply.element);
    }
    this.#reply?.show(current);
  }

  /** @param {Task[]} turns */
  #showTabs(turns) {
    const onChanges = this.#place.get("tab") === "changes" && turns.some(hasEnded);
    this.#tabs.hidden = !onChanges && !turns.some(hasChanges);
    this.#conversationTab.href = taskLink(this.#id);
    this.#changesTab.href = taskLink(this.#id, "changes");
    this.#conversationTab.setAttribute("aria-current", String(!onChanges));
    this.#changesTab.setAttribute("aria-current", String(onChanges));
    this.#conversation.element.inert = onChanges;
    this.#changes.element.inert = !onChanges;
    if (onChanges) this.#changes.show(turns, this.#id, this.#place.get("of") === "turn");
  }

  /** @param {string} [followUp] */
  #sent(followUp) {
    if (this.#signal.aborted) return;
    this.#awaited = followUp ?? this.#awaited;
    go(taskLink(followUp ?? this.#id), this.#place.get("tab") !== "changes");
    this.#conversation.followEnd();
  }
}

/** @param {Task[]} turns */
function currentOf(turns) {
  const unfinished = turns.filter((task) => !hasEnded(task));
  return unfinished.find(({ status }) => status !== "queued") ?? unfinished[0] ?? turns.at(-1);
}

/** @param {Inbox} inbox @param {Task} task @param {Task[]} turns */
function facts(inbox, task, turns) {
  const { started, ended, worktree } = task;
  const used = turns.flatMap((turn) => outcomeOf(turn).usage ?? []);
  const cost = used.reduce((sum, usage) => sum + usage.total_cost_usd, 0);
  const all = [
    task.project && reveal(whereItRuns(task)),
    turns.length > 1 && count(turns.length, "turn"),
    started && (ended ? turns.length < 2 && duration(ended - started) : clock("since", started)),
    used.length > 0 && el("span", { title: tokens(used) }, dollars(cost)),
    labelOf(modes, task.permission_mode),
    worktree?.state === "committed" && code(worktree.branch),
    !workOf(task) && labelOf(isolations, task.isolation), // else a tag says it
    task.model && reveal(task.model),
    task.effort && `${efforts[task.effort]} effort`,
    task.cwd !== "." && code(task.cwd),
  ];
  const colour = { class: "status", "data-status": outcomeOf(task).status };
  const status = el("span", colour, statusIcon(task), statusLabel(task));
  return [status, ...tagsOf(inbox, task), ...all.map((fact) => (fact ? el("span", {}, fact) : null))];
}

/** @param {Usage[]} used */
function tokens(used) {
  const sum = (/** @type {keyof Usage} */ name) => used.reduce((total, usage) => total + usage[name], 0);
  const sent = sum("input_tokens") + sum("cache_creation_input_tokens") + sum("cache_read_input_tokens");
  return `${count(sent, "token")} in, ${count(sum("output_tokens"), "token")} out`;
}
