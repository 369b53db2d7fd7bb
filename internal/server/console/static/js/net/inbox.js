// The inbox as this caller sees it, kept up to date.

import { get, Unreachable } from "./api.js";
import { events, keepConnecting } from "./stream.js";

/** @import { Node as HubNode, NodeListResult, Overview } from "../inbox.js" */

export class Inbox extends EventTarget {
  /** @type {Overview} */
  overview = { project: "", hub: false, caller: "", scopes: [], counts: {} };
  /** @type {HubNode[]} */
  nodes = [];
  reachable = true;

  /**
   * Dispatches "change" whenever a task moves, a node changes, or the link comes or goes.
   * @param {AbortSignal} signal
   */
  follow(signal) {
    /** @param {AbortSignal} attempt @param {boolean} hold */
    const connect = async (attempt, hold) => {
      for await (const event of events("v1/overview/stream", {}, attempt)) {
        this.overview = JSON.parse(event.data);
        if (this.overview.hub) this.nodes = await fetchNodes(attempt);
        this.#changed(true);
        if (!hold) break;
      }
      return false;
    };
    return keepConnecting(connect, signal, () => this.#changed(false));
  }

  /** @param {boolean} reachable */
  #changed(reachable) {
    this.reachable = reachable;
    this.refresh();
  }

  /** Has every view read again what it shows. */
  refresh() {
    this.dispatchEvent(new Event("change"));
  }

  /** @param {"read" | "submit" | "approve"} scope */
  may(scope) {
    return this.overview.scopes.includes(scope);
  }

  /** The projects of a hub's nodes. */
  get projects() {
    return [...new Set(this.nodes.flatMap(({ projects }) => projects))].sort();
  }

  /** Returns the nodes that could take a task. @param {{ project?: string, node?: string, label?: string }} route */
  nodesFor({ project = "", node, label }) {
    return this.nodes.filter(
      ({ projects, name, labels }) =>
        projects.includes(project) && (!node || name === node) && (!label || labels.includes(label)),
    );
  }

  /**
   * Runs load now and after each change that anyone can see, one run at a time.
   * @param {(signal: AbortSignal) => Promise<void>} load
   * @param {(error: unknown) => void} onError
   * @param {AbortSignal} signal
   */
  async keepFresh(load, onError, signal) {
    let nudge = Promise.withResolvers();
    const onChange = () => this.reachable && !document.hidden && nudge.resolve(undefined);
    this.addEventListener("change", onChange, { signal });

    while (!signal.aborted) {
      nudge = Promise.withResolvers();
      try {
        await load(signal);
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof Unreachable) setTimeout(onChange, 1000);
        else onError(error);
      }
      await nudge.promise;
    }
  }
}

/** @param {AbortSignal} signal */
export async function fetchNodes(signal) {
  /** @type {NodeListResult} */
  const { nodes } = await get("v1/nodes", {}, signal);
  return nodes;
}
