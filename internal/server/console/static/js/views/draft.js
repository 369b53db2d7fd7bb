// A form on its way to becoming a task or a message. All of it outlasts a reload, and sending it twice makes one task.

import { post, Refusal, refusedAs } from "../net/api.js";
import { randomID } from "../net/session.js";
import { el } from "../ui/dom.js";
import { keep, recall } from "../ui/keep.js";
import { Attachments } from "./attachments.js";

/** @import { Attachment, TaskCreateResult } from "../inbox.js" */
/** @import { Attributes } from "../ui/dom.js" */

/**
 * @typedef {object} Kept
 * @property {Record<string, string>} fields by the names of the controls, which are those of task_create
 * @property {string} key for idempotency. It lasts until the draft is known to have arrived, however the draft changes
 * @property {boolean} [unconfirmed] whether it was sent as a task, and no answer came
 */

/** @type {Map<string, Draft>} the one on the page, which a slow send may outlast */
const latest = new Map();

export class Draft {
  #name;
  /** @type {string | undefined} what the person was told would be a second task */
  #warnedOf;

  /** @param {string} name @param {Attributes} attributes of its text area */
  constructor(name, attributes) {
    this.#name = `draft ${name}`;
    this.text = el("textarea", { name: "prompt", required: true, ...attributes });
    this.text.value = this.fields.prompt ?? "";
    this.attachments = new Attachments(`files ${name}`);
    latest.set(this.#name, this);
  }

  /** @returns {Kept} */
  get #kept() {
    return recall(this.#name) ?? { fields: {}, key: randomID() };
  }

  /** @param {Partial<Kept>} changes */
  #change(changes) {
    const kept = { ...this.#kept, ...changes };
    keep(this.#name, kept, { ...kept, fields: { ...kept.fields, prompt: "" } });
  }

  get fields() {
    return this.#kept.fields;
  }

  get unconfirmed() {
    return Boolean(this.#kept.unconfirmed);
  }

  /**
   * Keeps what is entered in a form, and takes the files that are pasted or dropped on it.
   * @param {HTMLFormElement} form
   */
  watch(form) {
    const save = () => this.#change({ fields: { ...this.fields, ...entriesOf(form) } });
    for (const type of ["input", "change"]) form.addEventListener(type, save);
    this.attachments.watch(form);
    return form;
  }

  /**
   * Creates the task, and returns its id.
   * @param {object} settings the other fields of task_create
   */
  async create(settings) {
    const sent = await this.#content();
    const request = { ...settings, prompt: sent.text, ...sent.files };
    const version = JSON.stringify(request);
    const wasUnconfirmed = this.unconfirmed;
    this.#change({ unconfirmed: true, ...(version === this.#warnedOf && { key: randomID() }) });
    this.#warnedOf = undefined;
    try {
      /** @type {TaskCreateResult} */
      const created = await post("v1/task/create", { ...request, idempotency_key: `console-${this.#kept.key}` });
      this.#remove(sent);
      return created.task_id;
    } catch (error) {
      if (error instanceof Refusal) this.#change({ unconfirmed: wasUnconfirmed });
      // The conflict is the key's. The only other is a discarded worktree, and then the form has gone.
      if (!refusedAs(error, "conflict")) throw error;
      this.#warnedOf = version;
      throw new Error(
        "An earlier version of this has already arrived: see the list. Send again to start this one too.",
      );
    }
  }

  /**
   * Sends it to a task that has not ended.
   * @param {string} id
   * @param {boolean} interrupt
   */
  async tell(id, interrupt) {
    const sent = await this.#content();
    const message = { task_id: id, text: sent.text, interrupt, ...sent.files, idempotency_key: this.#kept.key };
    await post("v1/task/message", message).catch((error) => {
      if (refusedAs(error, "already_ended")) throw new Error("The task has just ended. Send this again to follow up.");
      throw error;
    });
    this.#remove(sent);
  }

  async #content() {
    const text = this.text.value;
    const attachments = await this.attachments.all();
    return { text, files: attachments.length > 0 ? { attachments } : {} };
  }

  /**
   * Takes out what has been sent. What was typed or attached meanwhile stays, and so do its choices.
   * @param {{ text: string, files: { attachments?: Attachment[] } }} sent
   */
  #remove({ text, files }) {
    const shown = latest.get(this.#name) ?? this;
    const typed = shown.text.value;
    const prompt = typed.startsWith(text) ? typed.slice(text.length).trimStart() : typed;
    shown.text.value = prompt;
    shown.attachments.remove(files.attachments ?? []);
    const stays = prompt || shown !== this;
    this.#change({ fields: stays ? { ...this.fields, prompt } : {}, key: randomID(), unconfirmed: false });
  }
}

/**
 * What a form's named controls hold. A box that is not ticked holds "".
 * @param {HTMLFormElement} form
 */
function entriesOf(form) {
  const controls = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[name]")]);
  return Object.fromEntries(
    controls
      .filter(({ type, checked }) => type !== "radio" || checked)
      .map(({ name, type, checked, value }) => [name, type === "checkbox" && !checked ? "" : value]),
  );
}
