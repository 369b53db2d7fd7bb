// Server-sent events that outlast sleep, a lost link and a restart. EventSource cannot send a token, so this is fetch.

import { createParser } from "../libraries.js";
import { breathe, sleep } from "../ui/pace.js";
import { get, Refusal, request, Unreachable } from "./api.js";
import { leading, untilAttentionMoves } from "./attention.js";

/** @import { EventSourceMessage } from "../libraries.js" */
/** @import { Query } from "./api.js" */

/** The inbox sends a heartbeat every 15 seconds, so a link that is silent for this long is dead. */
const longestSilence = 40_000;

/**
 * Yields the events of one connection.
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<EventSourceMessage>}
 */
export async function* events(path, query, signal) {
  const hangUp = new AbortController();
  const response = await request(path, query, { signal: AbortSignal.any([signal, hangUp.signal]) });
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();

  /** @type {EventSourceMessage[]} */
  const parsed = [];
  const parser = createParser({ onEvent: (event) => parsed.push(event) });
  try {
    for (let text = await read(reader, hangUp); text !== undefined; text = await read(reader, hangUp)) {
      parser.feed(text);
      for (const event of parsed.splice(0)) {
        if (event.event === "error") throw new Unreachable();
        await breathe();
        signal.throwIfAborted();
        yield event;
      }
    }
  } finally {
    hangUp.abort();
  }
}

/** @param {ReadableStreamDefaultReader<string>} reader @param {AbortController} hangUp */
async function read(reader, hangUp) {
  const watchdog = setTimeout(() => hangUp.abort(), longestSilence);
  try {
    return (await reader.read()).value;
  } catch {
    throw new Unreachable();
  } finally {
    clearTimeout(watchdog);
  }
}

/**
 * Calls connect again and again, until it returns true or the signal aborts. Fails if the inbox refuses it.
 * @param {(signal: AbortSignal, hold: boolean) => Promise<boolean>} connect hold says whether it may stay connected
 * @param {AbortSignal} signal
 * @param {(error: unknown) => void} [onUnreachable]
 */
export async function keepConnecting(connect, signal, onUnreachable) {
  while (!signal.aborted) {
    const attempt = AbortSignal.any([signal, untilAttentionMoves()]);
    try {
      if (await connect(attempt, leading())) return;
    } catch (error) {
      if (attempt.aborted) continue;
      if (!mayPass(error)) throw error;
      onUnreachable?.(error);
    }
    await sleep(document.hidden ? 5000 : 1000, attempt);
  }
}

/**
 * Is get, tried until it gets through. It never returns after the signal has aborted.
 * @template T
 * @param {string} path
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {(error: unknown) => void} [onUnreachable]
 * @returns {Promise<T>}
 */
export function getPatiently(path, query, signal, onUnreachable) {
  return new Promise((resolve, reject) => {
    /** @param {AbortSignal} attempt */
    const connect = async (attempt) => {
      const result = await get(path, query, attempt);
      if (!signal.aborted) resolve(result);
      return true;
    };
    keepConnecting(connect, signal, onUnreachable).catch(reject);
  });
}

/** @param {unknown} error */
function mayPass(error) {
  return error instanceof Unreachable || (error instanceof Refusal && (error.status >= 500 || error.status === 429));
}
