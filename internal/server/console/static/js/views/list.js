// The task list: what waits for an answer, then one page of the rest.

import { get } from "../net/api.js";
import { Outcomes } from "../net/tasks.js";
import { arrange, el, update } from "../ui/dom.js";
import { button, emptyState, explain, problem } from "../ui/form.js";
import { successiveSignals } from "../ui/pace.js";
import { partOfRoute, route, setList, taskLink } from "../ui/route.js";
import { filterQuery, filters } from "./filters.js";
import { reportLink } from "./report.js";
import { describe } from "./row.js";

/** @import { Inbox } from "../net/inbox.js" */
/** @import { Task, TaskListResult as TaskPage } from "../inbox.js" */

const pageSize = 50;

/** @param {Inbox} inbox @param {AbortSignal} signal */
export function taskList(inbox, signal) {
  const rows = new Rows(inbox);
  const outcomes = new Outcomes();
  const urgentSection = el("section", { class: "urgent", hidden: true }, el("h2", {}, "Needs an answer"), rows.urgent);
  const note = el("div");
  // The address has the cursor of each page up to this one, but for the first.
  const newer = button("Newer", () => turnTo(route().getAll("cursor").slice(0, -1)));
  const older = button("Older", () => nextCursor && turnTo([...route().getAll("cursor"), nextCursor]));
  const pager = el("div", { class: "pager", hidden: true }, newer, older);
  const rest = el("section", {}, filters(inbox, signal), rows.rest, note, pager);
  const element = el("div", { class: "task-list" }, reportLink(inbox, signal), urgentSection, rest);

  /** @type {string | null} */
  let nextCursor = null;
  /** @type {string | undefined} */
  let shown;
  const nextSignal = successiveSignals(signal);

  /** @param {AbortSignal} current */
  async function load(current) {
    const query = filterQuery();
    const cursor = route().getAll("cursor").at(-1) ?? "";
    const apart = query.status !== "waiting" && Boolean(inbox.overview.counts.waiting);
    const [listed, waiting] = await Promise.all([
      list({ ...query, cursor }, current),
      apart ? needingAnAnswer(current) : [],
    ]);
    const tasks = await outcomes.completeLost(listed.tasks, current);
    current.throwIfAborted();

    const focused = document.activeElement;
    rows.show(waiting, tasks);
    urgentSection.hidden = waiting.length === 0;
    // A row that moves loses the focus.
    if (focused instanceof HTMLElement && element.contains(focused)) focused.focus({ preventScroll: true });
    update(note, tasks.length === 0 && nothingListed());
    nextCursor = listed.next_cursor;
    newer.disabled = !cursor;
    older.disabled = !nextCursor;
    pager.hidden = newer.disabled && older.disabled;
  }

  /** @param {string[]} cursors */
  function turnTo(cursors) {
    const state = partOfRoute(true);
    state.delete("cursor");
    for (const cursor of cursors) state.append("cursor", cursor);
    setList([...state]);
    element.scrollTop = 0;
  }

  function followAddress() {
    rows.markCurrent();
    if (String(partOfRoute(true)) === shown) return;
    shown = String(partOfRoute(true));
    nextCursor = null;
    inbox.keepFresh(load, (error) => update(note, problem(explain(error))), nextSignal());
  }

  addEventListener("hashchange", followAddress, { signal });
  followAddress();
  return element;
}

/** @param {Record<string, string>} query @param {AbortSignal} signal @returns {Promise<TaskPage>} */
function list(query, signal) {
  return get("v1/tasks", { ...query, limit: pageSize }, signal);
}

/** One that was cancelled while its node is away still waits, but not for a person. @param {AbortSignal} signal */
async function needingAnAnswer(signal) {
  const { tasks } = await list({ status: "waiting" }, signal);
  return tasks.filter(({ cancelling }) => !cancelling);
}

function nothingListed() {
  if (partOfRoute(true).size > 0) return emptyState("No tasks match", "Change the search or the filters to see more.");
  return emptyState("No tasks yet", "Tasks appear here as they arrive, from this page, a script or another agent.");
}

/** Two lists with one link a task, which lasts from one showing to the next, so that none loses the focus or a tap. */
class Rows {
  urgent = el("ul");
  rest = el("ul");
  /** @type {Map<string, { item: HTMLElement, link: HTMLElement }>} */
  #rows = new Map();
  #inbox;

  /** @param {Inbox} inbox */
  constructor(inbox) {
    this.#inbox = inbox;
  }

  /** @param {Task[]} waiting @param {Task[]} page which may have some of them again */
  show(waiting, page) {
    const known = this.#rows;
    this.#rows = new Map();
    /** @param {Task} task */
    const place = (task) => {
      const row = known.get(task.id) ?? newRow(task.id);
      update(row.link, describe(this.#inbox, task));
      this.#rows.set(task.id, row);
      return row.item;
    };
    arrange(this.urgent, waiting.map(place));
    arrange(this.rest, page.filter(({ id }) => !this.#rows.has(id)).map(place));
    this.markCurrent();
  }

  markCurrent() {
    const open = route().get("task");
    for (const [id, { link }] of this.#rows) link.setAttribute("aria-current", String(id === open));
  }
}

/** @param {string} id */
function newRow(id) {
  const link = el("a", { class: "row", href: taskLink(id) });
  return { link, item: el("li", {}, link) };
}
