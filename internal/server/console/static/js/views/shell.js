// The frame round everything: the task list beside the main pane, or on a phone one of the two.

import { server } from "../net/api.js";
import { Inbox } from "../net/inbox.js";
import { visitID } from "../net/session.js";
import { signOut, signOutEverywhere } from "../net/signin.js";
import { confirm } from "../ui/dialog.js";
import { announce, el, update } from "../ui/dom.js";
import { button, clearNodeProblems, emptyState, explain } from "../ui/form.js";
import { count } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { keepFor } from "../ui/keep.js";
import { successiveSignals } from "../ui/pace.js";
import { followLink, namesAView, newTask, nodes, partOfRoute } from "../ui/route.js";
import { reveal } from "../ui/text.js";
import { newTaskView } from "./compose.js";
import { taskList } from "./list.js";
import { nodesView } from "./nodes.js";
import { reportView } from "./report.js";
import { TaskView } from "./task.js";
import { projectName } from "./words.js";

/** @import { View } from "../types.js" */

/** @param {AbortSignal} signal */
export function shell(signal) {
  const inbox = new Inbox();
  const banner = el("div", { class: "banner", role: "status" });
  const connecting = el("div", { class: "connecting loading" }, emptyState("Connecting…"));
  const element = el("div", { class: "shell", click: followLink }, banner, connecting);

  let waiting = 0;
  /** @type {string[]} */
  let away = [];
  const onChange = () => {
    const { project, caller, counts, paused } = inbox.overview;
    if ((counts.waiting ?? 0) > waiting) announce(`${count(counts.waiting ?? 0, "task")} waiting for an answer`);
    waiting = counts.waiting ?? 0;
    document.title = `${waiting ? `(${waiting}) ` : ""}${project ? `${projectName(project)} · ` : ""}h2c`;
    update(banner, inbox.reachable ? paused && reveal(explain(paused)) : `Can’t reach the ${server}. Trying again…`);

    if (inbox.nodes.some(({ name, online }) => online && away.includes(name))) clearNodeProblems();
    away = inbox.nodes.filter(({ online }) => !online).map(({ name }) => name);

    // The panes depend on the caller's scopes, so they wait for the first overview.
    if (inbox.reachable && element.contains(connecting)) {
      keepFor(`${visitID()} ${caller}`);
      connecting.replaceWith(...panes(inbox, element, signal));
    }
  };
  inbox.addEventListener("change", onChange, { signal });
  inbox.follow(signal).catch((error) => banner.replaceChildren(explain(error), button("Sign out", signOut, "quiet")));
  return element;
}

/** @param {Inbox} inbox @param {HTMLElement} frame @param {AbortSignal} signal */
function panes(inbox, frame, signal) {
  const main = el("main");
  const side = sidebar(inbox, signal);
  const focusMain = () => main.querySelector("h1")?.focus();

  const nextSignal = successiveSignals(signal);
  /** @type {View | undefined} */
  let view;
  let shown = "";
  const show = () => {
    const place = partOfRoute(false);
    shown = String(place);
    frame.dataset.pane = namesAView() ? "main" : "list";
    if (view?.goTo?.(place)) return;
    frame.querySelector("dialog")?.close();
    view = viewOf(place, inbox, nextSignal());
    main.replaceChildren(view.element);
  };

  const navigate = () => {
    if (String(partOfRoute(false)) === shown) return; // only the list has moved
    show();
    if (main.checkVisibility() && main.contains(document.activeElement)) return; // within one view
    if (frame.dataset.pane === "main") focusMain();
    else side.querySelector("h1")?.focus();
  };
  addEventListener("hashchange", navigate, { signal });
  show();
  return [button("Skip the task list", focusMain, "skip"), side, main];
}

/**
 * @param {URLSearchParams} place
 * @param {Inbox} inbox
 * @param {AbortSignal} signal
 * @returns {View}
 */
function viewOf(place, inbox, signal) {
  if (place.has("task")) return new TaskView(inbox, place, signal);
  if (place.get("view") === "nodes") return nodesView(signal);
  if (place.get("view") === "report") return reportView(inbox, signal);
  return newTaskView(inbox, signal);
}

/** @param {Inbox} inbox @param {AbortSignal} signal */
function sidebar(inbox, signal) {
  const { project, hub, caller, scopes } = inbox.overview;
  const isOwner = caller === "owner";
  return el(
    "nav",
    { class: "sidebar", "aria-label": "Tasks" },
    el(
      "header",
      {},
      el("img", { src: "console/icon.svg", alt: "h2c", width: 26, height: 26 }),
      el("h1", { title: project, tabindex: -1 }, hub ? "Hub" : reveal(projectName(project))),
      hub && el("a", { class: "button", href: nodes }, "Nodes"),
      inbox.may("submit") && el("a", { class: "button primary", href: newTask }, icon("plus"), "New task"),
    ),
    taskList(inbox, signal),
    el(
      "footer",
      {},
      el("span", {}, el("strong", {}, reveal(caller)), !isOwner && ` may ${scopes.join(", ")}`),
      isOwner && button("End all sessions…", confirmEndingAll, "quiet"),
      button("Sign out", signOut, "quiet"),
    ),
  );
}

function confirmEndingAll() {
  const words = { title: "End all sessions?", no: "Keep them", yes: "End them all" };
  const effect = `Every browser is signed out of this ${server}, this one too. Keys keep working.`;
  confirm(words, signOutEverywhere, el("p", {}, effect));
}
