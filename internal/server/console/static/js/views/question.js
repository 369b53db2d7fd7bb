// Claude's questions (AskUserQuestion), as a form.

import { definitions, el } from "../ui/dom.js";
import { choice } from "../ui/form.js";
import { codeBlock, reveal } from "../ui/text.js";

/** @import { Input, Question } from "../types.js" */

/**
 * Returns a request's questions, if it is one that asks some.
 * @param {{ tool_name: string, input: Input }} request
 * @returns {Question[] | undefined}
 */
export function questionsOf({ tool_name, input: { questions } }) {
  if (tool_name !== "AskUserQuestion" || !Array.isArray(questions)) return undefined;
  const wellFormed = questions.every(
    (one) => typeof one?.question === "string" && Array.isArray(one.options) && one.options.every(isOption),
  );
  return wellFormed ? questions : undefined;
}

/** @param {Question["options"][number] | null} option */
function isOption(option) {
  return [option?.label, option?.description ?? "", option?.preview ?? ""].every((text) => typeof text === "string");
}

/** @param {Question[]} questions */
export function questionnaire(questions) {
  const asked = questions.map(ask);
  return {
    fieldsets: asked.map(({ fieldset }) => fieldset),
    answers: () => Object.fromEntries(asked.map(({ question, answer }) => [question, answer()])),
  };
}

/**
 * Each question, with what was answered.
 * @param {Question[]} questions
 * @param {unknown} answers by question
 */
export function answered(questions, answers) {
  const given = new Map(Object.entries(answers ?? {}));
  const pairs = questions.map(({ question }) => [question, String(given.get(question) ?? "No answer")].map(reveal));
  return definitions("answered", pairs);
}

/** @param {Question} question @param {number} index */
function ask({ question, options, multiSelect }, index) {
  const type = multiSelect ? "checkbox" : "radio";
  const offered = options.map((option) => ({ ...option, box: el("input", { type, name: `question-${index}` }) }));
  const own = el("input", { "aria-label": "Your own answer", placeholder: "Something else…", autocomplete: "off" });
  const choices = offered.map(({ box, label, description = "", preview }) =>
    choice(box, reveal(label), reveal(description), preview && codeBlock(preview)),
  );
  const fieldset = el(
    "fieldset",
    {},
    el("legend", {}, reveal(question)),
    el("div", { class: "choices" }, choices),
    own,
  );

  if (!multiSelect) {
    fieldset.addEventListener("input", ({ target }) => {
      if (target !== own) own.value = "";
      else for (const { box } of offered) box.checked = false;
    });
  }

  const answer = () => {
    const chosen = offered.filter(({ box }) => box.checked).map(({ label }) => label);
    const text = [...chosen, own.value.trim()].filter(Boolean).join(", ");
    if (!text) throw new Error(`Choose or write an answer to “${question}”`);
    return text;
  };
  return { question, fieldset, answer };
}
