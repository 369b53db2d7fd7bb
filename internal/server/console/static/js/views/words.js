// What the console calls the state of a task.

import { number } from "../ui/format.js";
import { icon } from "../ui/icons.js";

/** @import { Failure, Status, Task, WorktreeState } from "../inbox.js" */

/** @type {Record<Status, string>} */
export const statuses = { waiting: "Waiting", running: "Running", queued: "Queued", done: "Done", failed: "Failed" };

/** @type {Record<WorktreeState, string>} */
export const worktreeStates = {
  unchanged: "Unchanged",
  open: "Open",
  committed: "Committed",
  applied: "Applied",
  discarded: "Discarded",
};

/** By their length in days. */
export const periods = { 1: "Last 24 hours", 7: "Last 7 days", 30: "Last 30 days" };

/** When a period began, in epoch milliseconds. @param {string} days */
export function startOf(days) {
  return Math.max(0, Math.round(Date.now() - (Number(days) || 1) * 86_400_000));
}

/** @type {Record<Failure, string>} */
const failures = {
  cancelled: "Cancelled",
  interrupted: "Interrupted",
  expired: "Expired in the queue",
  timeout: "Timed out",
  stalled: "Stalled",
  auth: "Not logged in",
  rate_limit: "Rate limited",
  api_error: "API error",
  budget: "Over budget",
  max_turns: "Out of turns",
  session_not_found: "Conversation not found",
  worker_error: "Claude Code failed",
  lost: "Lost",
  no_output: "No output",
  check_failed: "Check failed",
  setup_failed: "Set-up failed",
  dependency_failed: "An earlier task failed",
};

/** @param {Failure} failure @param {boolean} began whether Claude Code had taken the prompt */
export function failureLabel(failure, began) {
  return failure === "worker_error" && !began ? "Could not start" : (failures[failure] ?? statuses.failed);
}

/** How it stands, or how it really ended if it was lost and its node has reported since. @param {Task} task */
export function outcomeOf(task) {
  return task.late ?? task;
}

/** What has become of the work in an ended task's worktree, if it has any. @param {Task} task */
export function workOf({ ended, worktree }) {
  return ended && worktree?.state !== "unchanged" ? worktree?.state : undefined;
}

/** @param {Task} task */
export function statusLabel(task) {
  const label = stateLabel(task);
  return task.denied_count ? `${label}, ${number(task.denied_count)} denied` : label;
}

/** @param {Task} task */
function stateLabel(task) {
  const { status, failure } = outcomeOf(task);
  if (failure) return failureLabel(failure, Boolean(task.started && task.sessionId));
  if (task.cancelling) return "Cancelling";
  if (task.resumes_at) return "On hold";
  return task.queue_position ? `Queued, no. ${number(task.queue_position)}` : statuses[status];
}

/** @param {Task} task */
export function statusIcon(task) {
  const { status, failure } = outcomeOf(task);
  if (failure === "cancelled" || task.cancelling) return icon("stopped");
  return icon(task.resumes_at && !failure ? "queued" : status);
}

/**
 * The last part of a directory's path.
 * @param {string} path
 */
export function projectName(path) {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}

/**
 * A task's project and node, on a hub.
 * @param {Task} task
 */
export function whereItRuns({ project, node }) {
  return [project, node].filter(Boolean).join(" on ");
}
