// The controls that narrow the task list. Their state is the address.

import { el, update } from "../ui/dom.js";
import { offer, option, selectOf } from "../ui/form.js";
import { number } from "../ui/format.js";
import { route, setList } from "../ui/route.js";
import { periods, startOf, statuses } from "./words.js";

/** @import { Status } from "../inbox.js" */
/** @import { Inbox } from "../net/inbox.js" */

/** Returns the filters in the address as arguments of task_list. */
export function filterQuery() {
  const { search, status, days, project } = Object.fromEntries(route());
  const query = { search: search?.trim(), status, project, since: days && String(startOf(days)) };
  return /** @type {Record<string, string>} */ (Object.fromEntries(Object.entries(query).filter(([, value]) => value)));
}

/** @param {Inbox} inbox @param {AbortSignal} signal */
export function filters(inbox, signal) {
  const words = { placeholder: "Search", "aria-label": "Search", maxlength: 1000, autocomplete: "off" };
  const search = el("input", { type: "search", ...words });
  const status = selectOf({ class: "quiet", "aria-label": "Status" }, { "": "All", ...statuses });
  const days = selectOf({ class: "quiet", "aria-label": "Time" }, periods);
  days.prepend(option("", "Any time"));
  const project = el("select", { class: "quiet", "aria-label": "Of project", hidden: !inbox.overview.hub });
  const controls = Object.entries({ search, status, days, project });

  let typing = 0;
  /** @param {boolean} inPlace */
  const apply = (inPlace) => {
    clearTimeout(typing);
    typing = 0;
    const state = controls.map(([name, control]) => [name, control.value]);
    setList(state, inPlace);
  };
  search.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(() => apply(route().has("search")), 200); // one step back undoes a whole search
  });
  for (const select of [status, days, project]) select.addEventListener("change", () => apply(false));

  const show = () => {
    const place = route();
    offer(project, inbox.projects, "All projects", place.get("project") ?? "");
    // The counts are of all tasks, so they would not be true beside another filter.
    showCounts(status, ["search", "days", "project"].some((name) => place.has(name)) ? undefined : inbox);
  };
  const followAddress = () => {
    show();
    for (const [name, control] of controls) if (control !== search || !typing) control.value = route().get(name) ?? "";
  };
  inbox.addEventListener("change", show, { signal });
  addEventListener("hashchange", followAddress, { signal });
  followAddress();
  return el("div", { class: "filters", role: "search" }, search, status, days, project);
}

/** @param {HTMLSelectElement} select @param {Inbox} [inbox] */
function showCounts(select, inbox) {
  const counts = inbox?.overview.counts;
  const all = Object.values(counts ?? {}).reduce((sum, n) => sum + n, 0);
  for (const each of select.options) {
    const label = statuses[/** @type {Status} */ (each.value)] ?? "All";
    update(each, counts ? `${label} · ${number(each.value ? (counts[each.value] ?? 0) : all)}` : label);
  }
}
