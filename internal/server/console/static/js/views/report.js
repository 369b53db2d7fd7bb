// What has happened lately, and what needs a person: the view for the morning.

import { get } from "../net/api.js";
import { Outcomes } from "../net/tasks.js";
import { definitions, el, update } from "../ui/dom.js";
import { emptyState, explain, note, problem, selectOf } from "../ui/form.js";
import { dollars, number } from "../ui/format.js";
import { go, report, route, taskLink } from "../ui/route.js";
import { simplePane } from "./pane.js";
import { describe } from "./row.js";
import { periods, startOf, statuses } from "./words.js";

/** @import { Attention, Report, Task } from "../inbox.js" */
/** @import { Inbox } from "../net/inbox.js" */
/** @import { View } from "../types.js" */

/** @type {Record<Attention["reason"], string>} */
const reasons = {
  waiting: "Waiting for an answer",
  failed: "Failed",
  denied: "Had calls denied",
  open_worktree: "Work to bring home",
};

/** @param {Inbox} inbox @param {AbortSignal} signal @returns {View} */
export function reportView(inbox, signal) {
  const days = route().get("last") ?? "1";
  const period = selectOf({ class: "quiet", "aria-label": "Period" }, periods);
  period.value = days;
  period.addEventListener("change", () => go(`${report}?last=${period.value}`));

  const content = el("div", { class: "report" });
  const outcomes = new Outcomes();
  const load = async () => {
    /** @type {Report} */
    const all = await get("v1/report", { since: startOf(days), limit: 100 }, signal);
    const sections = Object.entries(reasons).map(async ([reason, title]) => {
      const tasks = all.needs_person.filter((each) => each.reason === reason).map(({ task }) => task);
      return section(inbox, title, await outcomes.completeLost(tasks, signal), reason === "open_worktree");
    });
    const unlisted = all.needs_person_count - all.needs_person.length;
    update(
      content,
      totals(all),
      await Promise.all(sections),
      unlisted > 0 && note(`${number(unlisted)} more need you. The list has them all.`),
      all.needs_person_count === 0 && emptyState("Nothing needs you"),
      section(inbox, "Finished", all.finished, false),
    );
  };
  inbox.keepFresh(load, (error) => update(content, problem(explain(error))), signal);
  return { element: simplePane("Report", content, period) };
}

/** To a person, what they have cancelled has not failed. @param {Report} all @returns {Report["counts"]} */
function countsOf({ counts, failures: { cancelled = 0 } }) {
  return { ...counts, failed: (counts.failed ?? 0) - cancelled, cancelled };
}

/** @param {Report} all */
function totals(all) {
  const counts = countsOf(all);
  const figures = Object.entries({ ...statuses, cancelled: "Cancelled" })
    .filter(([status]) => counts[status] || status === "done")
    .map(([status, label]) => [label, number(counts[status] ?? 0)]);
  return definitions("columns totals", [...figures, ["Cost", dollars(all.total_cost_usd)]]);
}

/** @param {Inbox} inbox @param {string} title @param {Task[]} tasks @param {boolean} toChanges */
function section(inbox, title, tasks, toChanges) {
  const rows = tasks.map((task) =>
    el("li", {}, el("a", { class: "row", href: taskLink(task.id, toChanges ? "changes" : "") }, describe(inbox, task))),
  );
  return rows.length > 0 && el("section", {}, el("h2", {}, title), el("ul", {}, rows));
}

/**
 * The report in two lines, which lead to the whole.
 * @param {Inbox} inbox
 * @param {AbortSignal} signal
 */
export function reportLink(inbox, signal) {
  const figures = el("small", {}, "Last 24 hours");
  const needs = el("span", { class: "tag", "data-status": "waiting", hidden: true });
  const load = async () => {
    /** @type {Report} */
    const all = await get("v1/report", { limit: 1 }, signal);
    const { total_cost_usd, needs_person_count: n } = all;
    const counts = countsOf(all);
    const ended = `${number(counts.done ?? 0)} done, ${number(counts.failed ?? 0)} failed`;
    update(figures, `Last 24 hours: ${ended}, ${dollars(total_cost_usd)}`);
    update(needs, `${number(n)} ${n === 1 ? "needs" : "need"} you`);
    needs.hidden = n === 0;
  };
  inbox.keepFresh(load, (error) => update(figures, explain(error)), signal);
  return el("a", { class: "report-link", href: report }, el("strong", {}, "Report"), needs, figures);
}
