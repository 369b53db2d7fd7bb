// The form for a new task. Its controls are named after the fields of task_create.

import { arrange, el } from "../ui/dom.js";
import { actions, choice, emptyState, field, form, submit } from "../ui/form.js";
import { go, taskLink } from "../ui/route.js";
import { isolations, modes } from "../ui/terms.js";
import { allowance } from "./allowance.js";
import { Draft } from "./draft.js";
import { routing } from "./nodes.js";
import { MoreOptions } from "./options.js";
import { simplePane } from "./pane.js";

/** @import { Inbox } from "../net/inbox.js" */
/** @import { View } from "../types.js" */
/** @import { Option } from "../ui/terms.js" */

/** @param {Inbox} inbox @param {AbortSignal} signal @returns {View} */
export function newTaskView(inbox, signal) {
  if (!inbox.may("submit")) {
    return { element: simplePane("Watching", emptyState("Choose a task", "Your key may not create tasks.")) };
  }
  const draft = new Draft("new", { rows: 5, placeholder: "Fix the failing test in parser_test.go." });
  const place = inbox.overview.hub && routing(inbox, draft.fields);
  const permissions = radios("Permissions", "permission_mode", modes);
  const isolation = radios("Where it works", "isolation", isolations);
  const more = new MoreOptions(draft, signal);

  const start = async () => {
    const { plan, ...settings } = settingsOf(element);
    if (!settings.permission_mode) throw new Error("No permissions suit both your key and the owner’s caps.");
    const id = await draft.create({ ...settings, ...(plan && { plan: true }) });
    if (element.isConnected) go(taskLink(id));
  };
  draft.attachments.button.append("Attach files");
  /** @type {HTMLFormElement} */
  const element = form(
    { class: "stack new-task" },
    start,
    el("div", {}, field("What should Claude do?", draft.text), draft.attachments.element, draft.attachments.button),
    place ? place.element : null,
    el("div", { class: "columns settings" }, permissions.element, isolation.element),
    more.element,
    actions(submit("Start task")),
  );

  const narrow = () => {
    if (place) place.narrow();
    const allowed = allowance(inbox, settingsOf(element));
    permissions.offer(allowed.modes, draft.fields.permission_mode);
    more.narrow(allowed, settingsOf(element));
  };
  draft.watch(element).addEventListener("change", narrow);
  inbox.addEventListener("change", narrow, { signal });
  isolation.offer(Object.keys(isolations), draft.fields.isolation);
  narrow();
  return { element: simplePane("New task", element) };
}

/** @param {string} legend @param {string} name @param {Record<string, Option>} options */
function radios(legend, name, options) {
  const choices = Object.entries(options).map(([value, { label, detail }]) => {
    const input = el("input", { type: "radio", name, value, required: true });
    return { value, input, element: choice(input, label, detail) };
  });
  const list = el("div", { class: "choices" });
  return {
    element: el("fieldset", {}, el("legend", {}, legend), list),
    /**
     * If what was chosen is not among them, none is chosen, and the form cannot be sent. Bypass is never a default.
     * @param {string[]} allowed
     */
    offer(allowed, chosen = allowed.find((value) => value !== "bypass")) {
      const offered = choices.filter(({ value }) => allowed.includes(value)).map(({ element }) => element);
      arrange(list, offered);
      for (const { value, input } of choices) input.checked = value === chosen;
    },
  };
}

/** @param {HTMLFormElement} element @returns {Record<string, string>} */
function settingsOf(element) {
  const entries = [...new FormData(element)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(entries.filter(([name, value]) => name !== "prompt" && value));
}
