// The box under a conversation. It steers a task that has not ended, and otherwise follows up.

import { hasEnded } from "../net/tasks.js";
import { el, update } from "../ui/dom.js";
import { form, option } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { labelOf, modes } from "../ui/terms.js";
import { allowance, mayDirect } from "./allowance.js";
import { Draft } from "./draft.js";

/** @import { Task } from "../inbox.js" */
/** @import { Inbox } from "../net/inbox.js" */

export class Reply {
  #inbox;
  #draft;
  #task;
  #steers = false;
  #mode = el("select", { class: "quiet", name: "permission_mode", "aria-label": "Permissions", required: true });
  /** @type {string | undefined} */
  #chosenMode;
  #interrupt = el("input", { type: "checkbox", name: "interrupt" });
  #interruptLabel = el("label", { class: "interrupt" }, this.#interrupt, "Interrupt");

  /**
   * @param {Inbox} inbox
   * @param {Task} first of the conversation
   * @param {(followUp?: string) => void} onSent
   */
  constructor(inbox, first, onSent) {
    this.#inbox = inbox;
    this.#task = first;
    const draft = new Draft(first.id, { rows: 1, "aria-label": "Continue the conversation" });
    this.#draft = draft;
    this.#chosenMode = draft.fields.permission_mode;
    this.#interrupt.checked = Boolean(draft.fields.interrupt);
    this.#mode.addEventListener("input", () => {
      this.#chosenMode = this.#mode.value;
    });

    const send = el("button", { class: "button primary", "aria-label": "Send" }, icon("send"));
    const tools = el("div", { class: "tools" }, draft.attachments.button, this.#mode, this.#interruptLabel, send);
    const box = el("div", { class: "box" }, draft.text, tools);
    const submit = async () => onSent(await this.#send());
    this.element = draft.watch(form({ class: "follow-up column" }, submit, draft.attachments.element, box));
  }

  /** @param {Task} task the one at work, or else the last */
  show(task) {
    this.#task = task;
    const listens = !hasEnded(task) && !task.cancelling;
    // A follow-up that went unconfirmed may be that very task, and must not reach it as a message too.
    this.#steers = listens && mayDirect(this.#inbox, task) && !this.#draft.unconfirmed;
    this.element.hidden = !this.#steers && (!task.sessionId || task.worktree?.state === "discarded");
    this.#draft.text.placeholder = this.#steers ? "Steer Claude…" : "Follow up…";
    this.#interruptLabel.hidden = !this.#steers;
    this.#mode.hidden = this.#steers;
    this.#mode.disabled = this.#steers;

    const inherited = task.permission_mode === "bypass" ? "approve" : task.permission_mode; // bypass is chosen each time
    const wanted = this.#chosenMode || inherited;
    const allowed = allowance(this.#inbox, task).modes;
    const offered = allowed.includes(wanted);
    const options = allowed.map((mode) => option(mode, labelOf(modes, mode)));
    update(this.#mode, !offered && option("", "Choose…"), options);
    this.#mode.value = offered ? wanted : "";
  }

  async #send() {
    const { id, sessionId, project, model, effort } = this.#task;
    if (this.#steers) {
      await this.#draft.tell(id, this.#interrupt.checked);
      this.#interrupt.checked = false;
      return undefined;
    }
    // The inbox keeps a conversation's directory and worktree. The rest is for one task, so it is asked for again.
    const { models } = allowance(this.#inbox, this.#task);
    const kept = { sessionId, project, effort, ...(model && (models?.includes(model) ?? true) && { model }) };
    const followUp = await this.#draft.create({ ...kept, permission_mode: this.#mode.value });
    this.#chosenMode = this.#draft.fields.permission_mode;
    return followUp;
  }
}
