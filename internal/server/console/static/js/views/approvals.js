// A card for each of a task's requests that is still open.

import { el } from "../ui/dom.js";
import { forgetAll } from "../ui/keep.js";
import { approval } from "./approval.js";

/** @import { PermissionRequest, TaskEvent } from "../types.js" */
/** @import { Allowance } from "./allowance.js" */

export class Approvals {
  element = el("div", { class: "approvals" });
  /** @type {Map<string, { request: PermissionRequest, card?: HTMLElement, gone: AbortController }>} by request_id */
  #open = new Map();
  #rights;
  #rescueFocus;
  #signal;

  /**
   * @param {() => Allowance | undefined} rights undefined if the caller may not answer
   * @param {() => void} rescueFocus called before a card with the focus goes
   * @param {AbortSignal} signal
   */
  constructor(rights, rescueFocus, signal) {
    this.#rights = rights;
    this.#rescueFocus = rescueFocus;
    this.#signal = signal;
  }

  /** @param {TaskEvent} event */
  add(event) {
    if (event.type === "permission_request") {
      this.#open.set(event.request_id, { request: event, gone: new AbortController() });
      this.draw();
    } else if (event.type === "permission_decision" && event.request_id) {
      this.#settle(event.request_id);
    } else if (event.type === "done" || event.type === "error") {
      for (const id of this.#open.keys()) this.#settle(id);
    }
  }

  /** Makes the missing cards, once there is a page to show them on. */
  draw() {
    if (!this.element.isConnected) return;
    for (const entry of this.#open.values()) {
      const signal = AbortSignal.any([this.#signal, entry.gone.signal]);
      entry.card ??= this.element.appendChild(approval(entry.request, this.#rights(), () => this.#steady(), signal));
    }
    this.#steady();
  }

  /** @param {string} id */
  #settle(id) {
    const { card, gone } = this.#open.get(id) ?? {};
    gone?.abort();
    forgetAll(`${id} `);
    this.#open.delete(id);
    if (!card) return;
    if (card.contains(document.activeElement)) this.#rescueFocus();
    card.remove();
    this.#steady();
  }

  /** A card that comes or goes moves the others. */
  #steady() {
    steady(this.element.children);
  }
}

/** Has cards that have moved ignore taps for a moment: those were meant for what was there. @param {HTMLCollection} cards */
function steady(cards) {
  for (const card of cards) card.animate({ pointerEvents: ["none", "none"], opacity: [0.6, 1] }, 500);
}

/**
 * A banner that comes or goes above a conversation moves its cards too.
 * @param {HTMLElement} conversation
 * @param {HTMLCollection} cards
 * @param {AbortSignal} signal
 */
export function steadyWhenMoved(conversation, cards, signal) {
  let lastTop = 0;
  const observer = new ResizeObserver(() => {
    const { top } = conversation.getBoundingClientRect();
    if (top !== lastTop) steady(cards);
    lastTop = top;
  });
  observer.observe(conversation);
  signal.addEventListener("abort", () => observer.disconnect());
}
