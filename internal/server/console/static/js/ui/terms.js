// What the form calls a task's options.

import { localTime } from "./format.js";

/** @import { Isolation, Mode, TaskOptions } from "../inbox.js" */
/** @typedef {{ label: string, detail: string, scope?: "approve" }} Option */

/** @type {Record<Mode, Option>} */
export const modes = {
  approve: { label: "Ask me", detail: "For whatever Claude Code would ask a person." },
  approve_all: { label: "Ask every time", detail: "For every tool call, even reading a file." },
  accept_edits: { label: "Accept edits", detail: "Edits in the project go through.", scope: "approve" },
  read_only: { label: "Read only", detail: "Only reading and searching the project." },
  bypass: {
    label: "Allow everything",
    detail: "Any command runs. Only your ask rules and the gravest commands are asked.",
    scope: "approve",
  },
};

/** @type {Record<Isolation, Option>} */
export const isolations = {
  none: { label: "Checkout", detail: "Has it to itself; other tasks wait." },
  shared: { label: "Shared checkout", detail: "Runs beside other shared tasks." },
  worktree: { label: "Worktree", detail: "Gets its own branch, from HEAD." },
};

/** @type {Record<NonNullable<TaskOptions["effort"]>, string>} */
export const efforts = { low: "Low", medium: "Medium", high: "High", xhigh: "Very high", max: "Maximum" };

/** @param {Record<string, Option>} options @param {string} value */
export function labelOf(options, value) {
  return options[value]?.label ?? value;
}

/**
 * The inbox writes for programs. This puts its sentences in the form's words, and its times in the reader's zone.
 * @param {string} text
 */
export function inFormWords(text) {
  return text
    .replace(/\b(?:(?:the )?(?:permission_)?mode (?=\w+_|bypass))(\w+)/gi, (_, mode) => `“${labelOf(modes, mode)}”`)
    .replace(/\b(?:approve_all|accept_edits|read_only)\b(?![./]\w)/g, (mode) => `“${labelOf(modes, mode)}”`)
    .replace(/\bisolation (none|shared|worktree)\b/g, (_, value) => `“${labelOf(isolations, value)}”`)
    .replace(/\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d)/g, (time) => localTime(Date.parse(time)));
}
