// A prompt on its way to becoming a task. It outlasts a reload, and sending it twice makes one task.

import { post } from "../net/api.js";
import { el } from "../ui/dom.js";
import { taskLink } from "../ui/route.js";

/** @import { Attributes } from "../ui/dom.js" */

export class Draft {
  #name;
  /** @type {{ prompt: string, key: string, sent: string }} sent is the rest of the request that key stands for */
  #state;

  /** @param {string} name @param {Attributes} attributes of its text area */
  constructor(name, attributes) {
    this.#name = `h2c.draft.${name}`;
    this.#state = JSON.parse(sessionStorage.getItem(this.#name) ?? "null") ?? { prompt: "", key: "", sent: "" };
    this.element = el("textarea", { name: "prompt", required: true, ...attributes }, this.#state.prompt);
    this.element.addEventListener("input", () => this.#save({ prompt: this.element.value, key: "", sent: "" }));
  }

  /**
   * Creates the task, and opens it.
   * @param {object} options the other fields of task_create
   */
  async send(options) {
    const sent = JSON.stringify(options);
    if (this.#state.sent !== sent) this.#save({ prompt: this.element.value, key: randomKey(), sent });

    /** @type {{ task_id: string }} */
    const created = await post("v1/task/create", {
      ...options,
      prompt: this.#state.prompt,
      idempotency_key: this.#state.key,
    });
    sessionStorage.removeItem(this.#name);
    if (this.element.isConnected) location.hash = taskLink(created.task_id);
  }

  /** @param {{ prompt: string, key: string, sent: string }} state */
  #save(state) {
    this.#state = state;
    try {
      sessionStorage.setItem(this.#name, JSON.stringify(state));
    } catch {
      sessionStorage.removeItem(this.#name); // too long to store, but it can still be sent
    }
  }
}

/** crypto.randomUUID is missing on plain HTTP. */
function randomKey() {
  return `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
}
