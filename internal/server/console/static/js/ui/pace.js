// Waiting, and sharing the main thread.

/** How long work may hold the main thread, in milliseconds. */
const slice = 12;
let sliceEnds = 0;

/** Lets the browser paint and take input, if it has not had a turn lately. Long loops await this. */
export async function breathe() {
  if (performance.now() < sliceEnds) return;
  // A message, because timers are held back in a hidden tab.
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
  sliceEnds = performance.now() + slice;
}

/**
 * Waits for so long, or until the signal aborts.
 * @param {number} milliseconds
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function sleep(milliseconds, signal) {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : milliseconds);
    signal.addEventListener("abort", wake);
  });
}

/**
 * Returns a source of signals, each of which aborts when the next is taken.
 * @param {AbortSignal[]} within which abort them all
 */
export function successiveSignals(...within) {
  let latest = new AbortController();
  return () => {
    latest.abort();
    latest = new AbortController();
    return AbortSignal.any([...within, latest.signal]);
  };
}
