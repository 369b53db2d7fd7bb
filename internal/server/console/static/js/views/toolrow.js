// One tool call in a transcript: a line that unfolds to its input, the decision on it and its output.

import { el, update } from "../ui/dom.js";
import { note } from "../ui/form.js";
import { duration } from "../ui/format.js";
import { inFormWords, labelOf, modes } from "../ui/terms.js";
import { exact, outputBlock, reveal } from "../ui/text.js";
import { inputView } from "./input.js";
import { answered, questionsOf } from "./question.js";

/** @import { Decision, ToolResult } from "../inbox.js" */
/** @import { Call, PermissionRequest } from "../types.js" */

/** The tools that ask a person, and what a yes to each is called. */
const dialogues = new Map([
  ["AskUserQuestion", "Answered"],
  ["ExitPlanMode", "Approved"],
]);

/** What Claude Code gives as the result of a call that was cut short by a cancel or a message. */
const interruption = /\[Request interrupted by user|^The user doesn't want to (?:proceed|take)/;

export class ToolRow {
  #call;
  #summary;
  #state = el("span", { class: "state" });
  /** @type {HTMLElement | undefined} made when first unfolded */
  #body;
  /** @type {Decision[]} a caller's may be followed by Claude Code's own */
  #decisions = [];
  /** @type {ToolResult | undefined} */
  #result;

  /** @param {Call} call */
  constructor(call) {
    this.#call = call;
    this.#summary = el("code", { class: isPath(call) && "path" }, el("bdi", { dir: "ltr" }, exact(call.summary)));
    const line = el("summary", {}, el("strong", {}, exact(call.tool_name)), this.#summary, this.#state);
    this.element = el("details", { class: "call", toggle: () => this.#drawBody() }, line);
  }

  /** @param {PermissionRequest} request */
  ask(request) {
    this.#call = request;
    this.#show("waiting", "Waiting");
  }

  /** @param {Decision} decision */
  decide(decision) {
    const changed = this.#decisions.some(({ updatedInput }) => updatedInput);
    this.#decisions.push(decision);
    if (decision.updatedInput) {
      this.#call = { ...decision, input: decision.updatedInput };
      update(this.#summary, el("bdi", { dir: "ltr" }, exact(decision.summary)));
    }
    // What a person answered is part of the conversation.
    if (decision.by === "caller" && dialogues.has(decision.tool_name)) this.element.open = true;

    if (decision.by === "withdrawn") this.#show("", "Withdrawn");
    else if (decision.by === "expiry") this.#show("failed", "Expired");
    else if (decision.behavior === "deny") this.#show("failed", changed ? "Change refused" : "Denied");
    else if (!this.#result) this.#show("", "");
  }

  /** Whether a decision has kept it from running. */
  get #refused() {
    return this.#decisions.at(-1)?.behavior === "deny";
  }

  /** @param {number} seconds */
  progress(seconds) {
    if (!this.#result) this.#show("", duration(seconds * 1000));
  }

  /** @param {ToolResult} result */
  end(result) {
    this.#result = result;
    const byCaller = this.#decisions.at(-1)?.by === "caller";
    if (this.#refused) this.#drawBody();
    else if (this.#stopped) this.#show("", "Stopped");
    else if (result.is_error) this.#show("failed", "Failed");
    else this.#show("", byCaller ? (dialogues.get(this.#call.tool_name) ?? "Allowed") : "");
  }

  get #stopped() {
    const withdrawn = this.#decisions.at(-1)?.by === "withdrawn";
    return this.#result?.is_error && (withdrawn || interruption.test(this.#result.output));
  }

  /** The task has ended, so a call without a result will get none. @param {boolean} cancelled */
  abandon(cancelled) {
    if (!this.#result && !this.#refused) this.#show("", cancelled ? "Stopped" : "No result");
  }

  /** @param {string} status @param {string} text */
  #show(status, text) {
    this.#state.dataset.status = status;
    this.#state.textContent = text;
    this.#drawBody();
  }

  #drawBody() {
    if (!this.element.open) return;
    const { tool_name, input } = this.#call;
    const questions = input && questionsOf({ tool_name, input });
    const saysTheSame = dialogues.has(tool_name) && (!this.#result?.is_error || this.#refused);
    const output = !saysTheSame && this.#result?.output;
    this.#body ??= this.element.appendChild(el("div", { class: "stack" }));
    update(
      this.#body,
      questions ? answered(questions, input.answers) : input && inputView(tool_name, input),
      !input && note("Its input was too long to keep."),
      this.#decisions.map((decision, i) => note(reveal(verdict(decision, this.#decisions[i - 1])))),
      output && outputBlock(output),
      output && this.#result?.truncated && note("The rest of its output was not kept."),
    );
  }
}

/** @param {Call} call */
function isPath({ tool_name }) {
  return ["Read", "Edit", "Write", "NotebookEdit"].includes(tool_name);
}

/** @param {Decision} decision @param {Decision} [before] */
function verdict({ tool_name, behavior, by, caller, message, updatedInput, always, permission_mode }, before) {
  if (by === "withdrawn") return "Claude Code withdrew the request.";
  if (by === "expiry") return "Denied, because nobody answered in time.";
  if (by === "settings" && behavior === "deny" && before?.updatedInput) {
    return "Claude Code refused the changed input, so nothing ran. Its reason follows.";
  }
  const who = { caller, mode: "the task’s permissions", settings: "the owner’s rules" }[by];
  const yes = dialogues.get(tool_name) ?? "Allowed";
  const allowed = updatedInput && yes !== "Answered" ? `Changed and ${yes.toLowerCase()}` : yes;
  const why = message && (by === "caller" ? message : inFormWords(message));
  return [
    `${behavior === "deny" ? "Denied" : allowed} by ${who}${why ? `: ${why}` : "."}`,
    always?.length && `Always, for this task: ${always.join(", ")}`,
    permission_mode && `From then on: ${labelOf(modes, permission_mode)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}
