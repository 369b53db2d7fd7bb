// A task in a list: what matters about it at a glance.

import { hasEnded } from "../net/tasks.js";
import { el } from "../ui/dom.js";
import { clock, dollars, localTime } from "../ui/format.js";
import { reveal } from "../ui/text.js";
import { outcomeOf, statusIcon, statusLabel, whereItRuns, workOf, worktreeStates } from "./words.js";

/** @import { Task } from "../inbox.js" */
/** @import { Inbox } from "../net/inbox.js" */

/** The content of a task's link. @param {Inbox} inbox @param {Task} task */
export function describe(inbox, task) {
  const { usage } = outcomeOf(task);
  const facts = [statusLabel(task), whereItRuns(task) || task.submitted_by, usage && dollars(usage.total_cost_usd)];
  const tags = tagsOf(inbox, task);
  return [
    statusIcon(task),
    el("span", { class: "title" }, reveal(task.title)),
    el("span", { class: "about" }, reveal(facts.filter(Boolean).join(" · "))),
    clock("ago", task.created),
    tags.length > 0 && el("span", { class: "tags" }, tags),
  ];
}

/** What a task's status does not say. @param {Inbox} inbox @param {Task} task */
export function tagsOf(inbox, task) {
  const { resumes_at, check } = task;
  const ended = hasEnded(task);
  const work = workOf(task);
  const held = task.status === "queued" && inbox.overview.paused;
  const away = (!ended || (task.failure === "lost" && !task.late)) && nodeIsAway(inbox, task);
  return [
    away && tag("failed", `${task.node ?? "Its node"} is away`),
    !ended && (resumes_at ? tag("waiting", `Until ${localTime(resumes_at)}`) : held && tag("waiting", "Queue held")),
    !ended && task.planning && tag("", "Planning"),
    check?.exit_code === 0 && tag("done", "Check passed"),
    Boolean(check?.exit_code) && task.failure !== "check_failed" && tag("failed", "Check failed"),
    work && (work === "open" ? tag("waiting", "Worktree open") : tag("", worktreeStates[work])),
    task.late && tag("", "Reported late"),
    task.retried_by && tag("", "Retried"),
  ].filter((each) => each instanceof HTMLElement);
}

/** @param {Inbox} inbox @param {Task} task */
function nodeIsAway(inbox, task) {
  const nodes = inbox.nodesFor(task);
  return nodes.length > 0 && nodes.every(({ online }) => !online);
}

/** @param {string} status whose colour it takes @param {string} text */
export function tag(status, text) {
  return el("span", { class: "tag", "data-status": status }, reveal(text));
}
