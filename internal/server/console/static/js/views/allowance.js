// What the caller's key and the owner's caps let a task ask for.

import { modes } from "../ui/terms.js";

/** @import { Inbox } from "../net/inbox.js" */

/**
 * On a hub it is what every node that could take the task allows.
 * @param {Inbox} inbox
 * @param {Parameters<Inbox["nodesFor"]>[0]} route
 */
export function allowance(inbox, route) {
  const owners = inbox.overview.hub ? inbox.nodesFor(route) : [inbox.overview];
  const caps = owners.flatMap((owner) => owner.caps ?? []);
  const inScope = Object.entries(modes).flatMap(([mode, { scope }]) => (!scope || inbox.may(scope) ? mode : []));
  const allowed = common([inScope, ...caps.map(({ permission_modes }) => permission_modes)]);
  const trusted = allowed.includes("bypass");
  const modelLists = caps.map(({ models }) => models).filter((models) => models.length > 0);
  return {
    modes: allowed,
    /** Whether it may give rules. */
    trusted,
    /** Undefined means any. */
    models: modelLists.length > 0 ? common(modelLists) : undefined,
    /** Undefined means any. */
    checks: trusted ? undefined : common(caps.map(({ checks }) => checks)),
  };
}

/** @typedef {ReturnType<typeof allowance>} Allowance */

/** Whether the caller may steer or retry a task. @param {Inbox} inbox @param {import("../inbox.js").Task} task */
export function mayDirect(inbox, task) {
  const { modes, trusted, checks } = allowance(inbox, task);
  const mayCheck = !task.check || (checks?.includes(task.check.command.trim()) ?? true);
  return inbox.may("submit") && modes.includes(task.permission_mode) && mayCheck && (trusted || !task.allow?.length);
}

/** @param {string[][]} lists */
function common(lists) {
  return (lists[0] ?? []).filter((item) => lists.every((list) => list.includes(item)));
}
