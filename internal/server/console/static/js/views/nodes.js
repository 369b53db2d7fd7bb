// A hub's nodes: their list, and the choice among them for a new task.

import { fetchNodes } from "../net/inbox.js";
import { keepConnecting } from "../net/stream.js";
import { definitions, el, update } from "../ui/dom.js";
import { emptyState, explain, field, note, offer, problem } from "../ui/form.js";
import { clock } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { reveal } from "../ui/text.js";
import { simplePane } from "./pane.js";

/** @import { Inbox } from "../net/inbox.js" */
/** @import { Node as HubNode } from "../inbox.js" */
/** @import { View } from "../types.js" */

/** @param {AbortSignal} signal @returns {View} */
export function nodesView(signal) {
  const content = el("div", { class: "stack" });
  // Polled, since mere contact is not a change that the hub announces.
  /** @param {AbortSignal} attempt */
  const load = async (attempt) => {
    const nodes = await fetchNodes(attempt);
    update(content, nodes.length ? nodes.map(card) : emptyState("No nodes yet", "Inboxes appear here as they join."));
    return false;
  };
  keepConnecting(load, signal).catch((error) => update(content, problem(explain(error))));
  return { element: simplePane("Nodes", content) };
}

/** @param {HubNode} node */
function card(node) {
  const facts = {
    Projects: reveal(node.projects.join(", ")),
    Labels: reveal(node.labels.join(", ") || "None"),
    Load: `${node.running} of ${node.slots} running`,
    "Last contact": clock("ago", node.last_contact),
  };
  const status = node.online ? "done" : "failed";
  return el(
    "div",
    { class: "node card" },
    el("h2", {}, reveal(node.name)),
    el("span", { class: "status", "data-status": status }, icon(status), node.online ? "Online" : "Offline"),
    definitions("columns", Object.entries(facts)),
    node.paused && note(reveal(explain(node.paused))),
  );
}

/**
 * The fields that say where on a hub a new task goes.
 * @param {Inbox} inbox
 * @param {Record<string, string>} chosen what they held before
 */
export function routing(inbox, chosen) {
  const project = el("select", { name: "project", required: true });
  const node = el("select", { name: "node" });
  const label = el("select", { name: "label" });
  const trouble = el("div");
  for (const select of [project, node, label]) offer(select, [], undefined, chosen[select.name]);
  project.addEventListener("change", () => {
    node.value = "";
    label.value = "";
  });

  /** Offers what the hub's nodes and the other fields leave possible. */
  const narrow = () => {
    offer(project, inbox.projects, inbox.projects.length === 1 ? undefined : "Choose…");
    const names = inbox.nodesFor({ project: project.value }).map(({ name }) => name);
    offer(node, names, "Any");
    const labels = inbox.nodesFor({ project: project.value, node: node.value }).flatMap(({ labels }) => labels);
    offer(label, labels.sort(), "Any");
    update(trouble, inbox.nodes.length === 0 && problem("No node has joined this hub yet."));
  };
  const fields = [field("Project", project), field("Node", node), field("Label", label)];
  return { narrow, element: el("div", { class: "stack" }, el("div", { class: "columns" }, fields), trouble) };
}
