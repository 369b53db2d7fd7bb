// The choices that most tasks do without: plan, command, model, effort and check.

import { get } from "../net/api.js";
import { arrange, el, update } from "../ui/dom.js";
import { choice, explain, field, literal, offer, selectOf } from "../ui/form.js";
import { efforts } from "../ui/terms.js";
import { reveal } from "../ui/text.js";

/** @import { Command, CommandListResult } from "../inbox.js" */
/** @import { Allowance } from "./allowance.js" */
/** @import { Draft } from "./draft.js" */

export class MoreOptions {
  #draft;
  #signal;
  #plan = el("input", { type: "checkbox", name: "plan" });
  #command = el("select", { name: "command" });
  #aboutCommand = el("small");
  #model;
  #check;
  /** @type {Command[]} */
  #commands = [];
  /** @type {string | undefined} the project and node that they are from */
  #commandsOf;
  #where = { project: "", node: "" };

  /** @param {Draft} draft @param {AbortSignal} signal */
  constructor(draft, signal) {
    this.#draft = draft;
    this.#signal = signal;
    const { plan, command, model, effort, check } = draft.fields;
    const effortList = selectOf({ name: "effort" }, { "": "Default", ...efforts });
    effortList.value = effort ?? "";
    offer(this.#command, [], "None", command);
    this.#plan.checked = Boolean(plan);
    this.#model = textOrList("Model", "model", "Default", model);
    this.#check = textOrList("Check: a command that must pass", "check", "None", check);

    const commandField = field("Command", this.#command);
    commandField.append(this.#aboutCommand);
    // What will be sent is never folded away.
    const open = [plan, command, model, effort, check].some(Boolean);
    this.element = el(
      "details",
      { class: "more", open, toggle: () => this.#loadCommands() },
      el("summary", {}, "More options"),
      el(
        "div",
        { class: "stack" },
        el("div", { class: "choices" }, choice(this.#plan, "Plan first", "Nothing changes until you approve a plan.")),
        el("div", { class: "columns" }, commandField, this.#model.element, field("Effort", effortList)),
        this.#check.element,
      ),
    );
  }

  /** @param {Allowance} allowed @param {Record<string, string>} settings as the form has them now */
  narrow(allowed, { project = "", node = "", permission_mode, command }) {
    const readOnly = permission_mode === "read_only";
    this.#plan.disabled = readOnly;
    this.#model.narrow(allowed.models, false);
    this.#check.narrow(allowed.checks, readOnly);
    this.#draft.text.required = !command;
    this.#where = { project, node };
    this.#describeCommand();
    this.#loadCommands();
  }

  /** Only once they can be seen, since listing them starts a Claude Code. */
  async #loadCommands() {
    const where = JSON.stringify(this.#where);
    if (!this.element.open || where === this.#commandsOf) return;
    this.#commandsOf = where;
    try {
      /** @type {CommandListResult} */
      const { commands } = await get("v1/commands", this.#where, this.#signal);
      if (where !== this.#commandsOf) return;
      this.#commands = commands;
      const names = commands.map(({ name }) => name);
      offer(this.#command, names, "None");
      update(this.#aboutCommand);
      this.#describeCommand();
    } catch (error) {
      if (where !== this.#commandsOf) return;
      this.#commandsOf = undefined;
      this.#commands = [];
      update(this.#aboutCommand, reveal(explain(error)));
    }
  }

  #describeCommand() {
    if (this.#commands.length === 0) return;
    const chosen = this.#commands.find(({ name }) => name === this.#command.value);
    const hint = chosen?.argument_hint ? ` ${chosen.argument_hint}` : "";
    update(this.#aboutCommand, chosen && reveal(`${chosen.description} The text above is its arguments.${hint}`));
  }
}

/**
 * A field that takes any text, or one of a list. With an empty list and no value it is not there.
 * @param {string} label
 * @param {string} name
 * @param {string} blank what to call leaving it out
 */
function textOrList(label, name, blank, value = "") {
  const text = el("input", { name, value, placeholder: blank, ...literal });
  const list = el("select", { name });
  const holder = el("div", {}, text);
  const element = field(label, holder);
  return {
    element,
    /** @param {string[] | undefined} values @param {boolean} disabled */
    narrow(values, disabled) {
      const chosen = holder.contains(text) ? text.value : list.value;
      const control = values ? list : text;
      if (values) offer(list, values, blank, chosen);
      else if (text.value !== chosen) text.value = chosen;
      arrange(holder, [control]);
      control.disabled = disabled;
      element.hidden = values?.length === 0 && !chosen;
    },
  };
}
