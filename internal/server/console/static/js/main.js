// The entry point: signs in, and shows the console for as long as the session lasts.

import { Unreachable } from "./net/api.js";
import { onSessionChange, rememberPlace, sessionToken, takePlace } from "./net/session.js";
import { openCommand, signIn } from "./net/signin.js";
import { el } from "./ui/dom.js";
import { button, emptyState, explain } from "./ui/form.js";
import { forgetAll } from "./ui/keep.js";
import { successiveSignals } from "./ui/pace.js";
import { namesAView, takeCode } from "./ui/route.js";
import { shell } from "./views/shell.js";
import { signInView } from "./views/signin.js";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
const nextSignal = successiveSignals();

/** @param {(signal: AbortSignal) => HTMLElement} page */
function display(page) {
  document.title = "h2c";
  try {
    app.replaceChildren(page(nextSignal()));
  } catch (error) {
    // Such as in a browser that is set to keep no site data.
    app.replaceChildren(emptyState("The console can’t start", explain(error)));
  }
}

/** @param {string} [whySignedOut] */
function show(whySignedOut) {
  display((signal) => {
    if (sessionToken()) return shell(signal);
    forgetAll();
    return signInView(whySignedOut);
  });
}

/** @param {string} code */
function redeem(code) {
  display(() => {
    const place = takePlace();
    if (place && !namesAView()) history.replaceState(null, "", place);
    const refusal = `That link has been used or has expired. Run ${openCommand} for another.`;
    signIn(code, refusal).catch((error) => display(() => linkFailed(code, error)));
    return el("main", {}, emptyState("Signing in…"));
  });
}

/** @param {string} code @param {unknown} error */
function linkFailed(code, error) {
  return signInView(
    explain(error),
    error instanceof Unreachable && button("Try the link again", () => redeem(code)),
    sessionToken() && button("Stay signed in as before", () => show()),
  );
}

/** @param {boolean} loaded whether the page is new, and not only its address */
function arrive(loaded) {
  const code = takeCode();
  if (code) return redeem(code);
  if (loaded) show();
  if (app.querySelector(".sign-in") && namesAView()) rememberPlace(location.hash);
}

onSessionChange(show);
addEventListener("hashchange", () => arrive(false));
arrive(true);
