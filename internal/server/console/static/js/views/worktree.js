// Bringing a worktree's work home: commit, apply or discard.

import { post, refusedAs } from "../net/api.js";
import { confirm } from "../ui/dialog.js";
import { el, update } from "../ui/dom.js";
import { actions, button, field, form, note, submit } from "../ui/form.js";
import { count } from "../ui/format.js";
import { code, exact } from "../ui/text.js";
import { tag } from "./row.js";
import { worktreeStates } from "./words.js";

/** @import { Task, TaskWorktreeArgs, TaskWorktreeResult, Worktree } from "../inbox.js" */
/** @import { Inbox } from "../net/inbox.js" */

/** As long as the inbox gives the user's git hooks, in milliseconds. */
const patience = 10 * 60_000;

const mergeAdvice =
  "Commit any edits of your own to those files, or move them away. Then send this in the box below, and apply again: " +
  "“Commit the work here, merge the commit that the main worktree has checked out, and resolve the conflicts.”";

export class WorktreePanel {
  #inbox;
  /** @type {Task | undefined} */
  #task;
  #state = el("div", { class: "stack" });
  #outcome = el("div", { class: "stack", role: "status" });
  #buttons = actions(
    submit("Apply"),
    button("Commit…", () => this.#confirmCommit()),
    button("Discard…", () => this.#confirmDiscard()),
  );
  element = form(
    { class: "stack worktree card", hidden: true },
    () => this.#apply(),
    this.#state,
    this.#buttons,
    this.#outcome,
  );

  /** @param {Inbox} inbox */
  constructor(inbox) {
    this.#inbox = inbox;
  }

  /** @param {Task | undefined} task the last that has ended in a worktree @param {boolean} busy whether a later one has not */
  show(task, busy) {
    if (task?.id !== this.#task?.id) update(this.#outcome);
    this.#task = task;
    this.element.hidden = !task?.worktree;
    if (!task?.worktree) return;
    const { state } = task.worktree;
    const obstacle = this.#inbox.may("approve")
      ? busy && "A task is still at work in it."
      : "Your key may not approve, so it cannot commit, apply or discard.";
    const heading = el("h2", {}, "Worktree ", tag(state === "open" ? "waiting" : "", worktreeStates[state]));
    update(
      this.#state,
      heading,
      el("p", {}, whereItIs(task.worktree)),
      state !== "discarded" && obstacle && note(obstacle),
    );
    this.#buttons.hidden = state === "discarded" || Boolean(obstacle);
  }

  async #apply() {
    const { files } = await this.#act({ action: "apply" }).catch((error) => {
      // After the line that names the files, the inbox's advice is for a terminal.
      throw refusedAs(error, "apply_conflict") ? new Error(`${error.message.split("\n")[0]}\n${mergeAdvice}`) : error;
    });
    this.#outcome.prepend(
      note(files.length ? `Applied ${count(files.length, "file")}.` : "The checkout already has it."),
    );
  }

  #confirmCommit() {
    const message = el("textarea", { name: "message", rows: 3, placeholder: this.#task?.title });
    const commit = async () => {
      const { files, commit = "" } = await this.#act({ action: "commit", message: message.value.trim() });
      const done = `Committed ${count(files.length, "file")} as ${commit.slice(0, 7)}.`;
      this.#outcome.prepend(note(files.length ? done : "There was nothing new to commit."));
    };
    confirm(
      { title: "Commit on its branch", no: "Not now", yes: "Commit", kind: "primary" },
      commit,
      field("Message", message),
    );
  }

  #confirmDiscard() {
    const words = { title: "Discard this worktree?", no: "Keep it", yes: "Discard" };
    const effect = "Its work is deleted, and its conversation ends. What was applied to the checkout stays there.";
    const discard = async () => {
      const { commit, worktree } = await this.#act({ action: "discard" });
      if (commit) this.#outcome.prepend(note("Its branch ", exact(worktree.branch), " has commits, and was kept."));
    };
    confirm(words, discard, el("p", {}, effect));
  }

  /** @param {Omit<TaskWorktreeArgs, "task_id">} fields */
  async #act(fields) {
    update(this.#outcome);
    update(/** @type {Element} */ (this.element.querySelector(".problem")));
    /** @type {TaskWorktreeResult} */
    const result = await post("v1/task/worktree", { task_id: this.#task?.id, ...fields }, patience);
    if (result.left.length > 0)
      this.#outcome.append(note("Still only in the worktree: ", exact(result.left.join(", "))));
    return result;
  }
}

/** @param {Worktree} worktree */
function whereItIs({ state, path, branch }) {
  switch (state) {
    case "unchanged":
      return ["No task has changed a file in it.", el("small", {}, "It is in ", code(path))];
    case "committed":
      return ["Its work is on the branch ", code(branch), ", for you to merge or push."];
    case "applied":
      return ["Its work was applied to the checkout, as changes for you to commit."];
    case "discarded":
      return ["It has been deleted."];
    default:
      return [
        "Apply copies its work to the checkout. Commit puts it on the branch ",
        code(branch),
        ".",
        el("small", {}, "Until then it is only in ", code(path)),
      ];
  }
}
