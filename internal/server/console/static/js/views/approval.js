// A request that waits for an answer: what will happen, and the ways to say yes or no.

import { post, refusedAs } from "../net/api.js";
import { getPatiently } from "../net/stream.js";
import { el, update } from "../ui/dom.js";
import { actions, button, field, form, note, option, selectOf, submit } from "../ui/form.js";
import { clock } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { forgetAll, keep, keepEntries, recall } from "../ui/keep.js";
import { sleep } from "../ui/pace.js";
import { labelOf, modes } from "../ui/terms.js";
import { code, exact } from "../ui/text.js";
import { inputEditor } from "./editor.js";
import { changesAFile, inputView } from "./input.js";
import { questionnaire, questionsOf } from "./question.js";

/** @import { Mode, TaskPreviewResult as Preview } from "../inbox.js" */
/** @import { Answer, PermissionRequest } from "../types.js" */
/** @import { Allowance } from "./allowance.js" */

const titles = new Map([
  ["Bash", "Run this command?"],
  ["Edit", "Make this edit?"],
  ["Write", "Write this file?"],
  ["Read", "Read this file?"],
  ["WebFetch", "Fetch this page?"],
  ["AskUserQuestion", "Claude has a question"],
  ["ExitPlanMode", "Go ahead with this plan?"],
]);

/** How long a card waits for its file before it offers an answer without it, in milliseconds. */
const previewPatience = 3000;

/**
 * @param {PermissionRequest} request
 * @param {Allowance | undefined} allowed undefined if the caller may not answer
 * @param {() => void} onMove called when its buttons have moved by themselves
 * @param {AbortSignal} signal
 */
export function approval(request, allowed, onMove, signal) {
  const title = titles.get(request.tool_name) ?? `Use ${request.tool_name}?`;
  const expiry = el("small", {}, "Expires in ", clock("until", request.expires));
  const body = allowed
    ? new Answering(request, allowed, onMove, signal).element
    : el(
        "div",
        { class: "stack" },
        inputView(request.tool_name, request.input),
        note("Your key may not approve, so this waits for someone whose key may."),
      );
  const heading = el("div", { class: "approval-heading" }, icon("waiting"), el("h2", {}, exact(title)), expiry);
  return el("div", { class: "approval", role: "group", "aria-label": title }, heading, body);
}

/** The steps of answering. Each is a form that takes the place of the last. */
class Answering {
  #request;
  #input = el("div");
  #step = el("div");
  element = el("div", { class: "stack" }, this.#input, this.#step);
  #first;
  #mode = selectOf({ name: "then" }, { "": "The task’s own" });
  /** @type {Preview | undefined} */
  #preview;
  /** Whether the card shows the caller's input in place of Claude's. */
  #changed = false;

  /** @param {PermissionRequest} request @param {Allowance} allowed @param {() => void} onMove @param {AbortSignal} signal */
  constructor(request, allowed, onMove, signal) {
    this.#request = request;
    const questions = questionsOf(request);
    this.#first = questions ? this.#asking(questions) : this.#allowing(allowed);
    /** @type {Answer | undefined} */
    const unconfirmed = recall(this.#name("sent"));
    this.#step.append(unconfirmed ? this.#waiting(unconfirmed) : this.#first);

    if (changesAFile(request)) this.#loadPreview(onMove, signal);
    else if (!questions) this.#showInput();
  }

  /** @param {string} part */
  #name(part) {
    return `${this.#request.request_id} ${part}`;
  }

  /** @param {() => void} onMove @param {AbortSignal} signal */
  async #loadPreview(onMove, signal) {
    const { task_id, request_id } = this.#request;
    const show = () => {
      if (!this.#changed) this.#showInput();
      this.#step.hidden = false;
      onMove();
    };
    this.#input.append(note("Reading the file…"));
    this.#step.hidden = true;
    const loaded = getPatiently("v1/task/preview", { task_id, request_id }, signal).then((preview) => {
      this.#preview = preview;
      show();
    }, show);
    await Promise.race([loaded, sleep(previewPatience, signal)]);
    if (this.#step.hidden && !signal.aborted) show();
  }

  /** @param {import("../types.js").Question[]} questions */
  #asking(questions) {
    const { fieldsets, answers } = questionnaire(questions);
    const answer = () => this.#send({ behavior: "allow", answers: answers() });
    const step = form({ class: "stack" }, answer, fieldsets, actions(submit("Answer"), this.#denyButton()));
    return keepEntries(this.#name("answers"), step);
  }

  /** @param {Allowance} allowed */
  #allowing(allowed) {
    const { tool_name, input, rules = [] } = this.#request;
    const change = Object.keys(input).length > 0 && button("Change…", () => this.#goTo(this.#changing()));
    const buttons = actions(submit("Allow"), change, this.#denyButton());

    const later = allowed.modes.filter((mode) => mode !== "read_only");
    this.#mode.append(...later.map((mode) => option(mode, labelOf(modes, mode))));
    const afterPlan = tool_name === "ExitPlanMode" && field("Permissions from then on", this.#mode);
    const allow = () => this.#send(this.#yes());

    const always = form(
      { class: "always" },
      () => this.#send({ behavior: "allow", always: rules }),
      submit("Always, for this task", ""),
      rules.map((rule) => code(rule)),
    );
    const once = keepEntries(this.#name("mode"), form({ class: "stack" }, allow, afterPlan, buttons));
    return el("div", { class: "stack" }, once, allowed.trusted && rules.length > 0 && always);
  }

  /** @returns {Answer} */
  #yes() {
    const permission_mode = /** @type {Mode} */ (this.#mode.value);
    return { behavior: "allow", ...(permission_mode && { permission_mode }) };
  }

  #denyButton() {
    return button("Deny…", () => this.#goTo(this.#denying()));
  }

  #denying() {
    const reason = el("input", { name: "reason", autocomplete: "off", placeholder: "Optional" });
    const step = form(
      { class: "stack" },
      () => this.#send({ behavior: "deny", message: reason.value }),
      field("Tell Claude why, or what to do instead", reason),
      actions(submit("Deny", "danger"), this.#backButton()),
    );
    return keepEntries(this.#name("reason"), step);
  }

  #changing() {
    const editor = inputEditor(this.#request.input, (input) => this.#showInput(input));
    const step = form(
      { class: "stack" },
      () => this.#send({ ...this.#yes(), updatedInput: editor.input() }),
      editor.fields,
      actions(submit("Allow as changed"), this.#backButton()),
    );
    return keepEntries(this.#name("change"), step);
  }

  /** An answer that is on its way cannot be taken back, so no other is offered. @param {Answer} answer */
  #waiting(answer) {
    const given = answer.answers ? "answered" : answer.behavior === "allow" ? "allowed" : "denied";
    return form(
      { class: "stack" },
      () => this.#post(answer),
      el("p", { class: "callout" }, `You ${given} this. That is not confirmed yet, and may still arrive.`),
      actions(submit("Send it again", "")),
    );
  }

  #backButton() {
    return button("Back", () => {
      forgetAll(this.#name("change"));
      if (this.#changed) this.#showInput();
      this.#goTo(this.#first);
    });
  }

  /** @param {PermissionRequest["input"]} [changed] */
  #showInput(changed) {
    const { tool_name, input } = this.#request;
    this.#changed = Boolean(changed);
    update(this.#input, changed ? inputView(tool_name, changed) : inputView(tool_name, input, this.#preview));
  }

  /** @param {HTMLElement} step */
  #goTo(step) {
    this.#step.replaceChildren(step);
    // Never Allow: the key that went back would press it.
    /** @type {HTMLElement | null} */ (step.querySelector("input, textarea, [type=button]"))?.focus();
  }

  /** @param {Answer} answer */
  async #send(answer) {
    keep(this.#name("sent"), answer);
    const controls = [...this.#step.querySelectorAll("button")].filter((each) => each !== document.activeElement);
    for (const control of controls) control.disabled = true;
    try {
      await this.#post(answer);
    } catch (error) {
      // Only its words tell this from an answer that was never sent, which has the same code.
      if (refusedAs(error, "node_unreachable") && error.message.includes("may yet reach it")) {
        return this.#goTo(this.#waiting(answer));
      }
      forgetAll(this.#name("sent"));
      for (const control of controls) control.disabled = false;
      throw error;
    }
  }

  /** @param {Answer} answer */
  #post(answer) {
    const { task_id, request_id } = this.#request;
    return post("v1/task/permission", { task_id, request_id, ...answer });
  }
}
