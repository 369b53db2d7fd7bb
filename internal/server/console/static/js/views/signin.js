// The page for someone who is not signed in.

import { server } from "../net/api.js";
import { openCommand, signIn } from "../net/signin.js";
import { el } from "../ui/dom.js";
import { field, form, note, problem, submit } from "../ui/form.js";
import { route } from "../ui/route.js";
import { code } from "../ui/text.js";

/** @import { Child } from "../ui/dom.js" */

/** @param {string} [why] @param {Child[]} otherWays */
export function signInView(why, ...otherWays) {
  const key = el("input", { type: "password", name: "key", required: true, autocomplete: "off", placeholder: "h2c_…" });
  const reason = problem(why);
  const send = () => {
    reason.remove();
    const secret = key.value.trim();
    // An app on a phone's home screen opens no links, so there one is pasted.
    const linked = route(secret.replace(/^[^#]*/, "")).get("code");
    return signIn(linked || secret, linked ? "That link has been used or has expired." : "That key is not known here.");
  };
  const where = server === "hub" ? "on the hub’s machine" : "in the project";
  return el(
    "main",
    { class: "sign-in" },
    el("img", { src: "console/icon.svg", alt: "", width: 44, height: 44 }),
    el("h1", {}, server === "hub" ? "Sign in to the hub" : "Sign in to h2c"),
    el("p", {}, "Run ", code(openCommand), ` ${where} for a link that signs you in, or paste a key.`),
    form({ class: "stack" }, send, reason, field("Key or link", key), submit("Sign in"), otherWays),
    note("The owner’s key is in ", code("~/.h2c/key"), " on that machine."),
  );
}
