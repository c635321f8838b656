// Server-sent events, read through fetch because EventSource cannot send a token.

import { request, setConnected } from "./api.js";
import { pause } from "./cells.js";

const SILENCE_MS = 12_000; // The server speaks at least every five seconds.
const RETRY_MS = 1500;

/** Calls `handlers[event](data)` until `signal` ends, and reconnects whenever the stream breaks. */
export async function follow(url, handlers, signal) {
  while (!signal.aborted) {
    const attempt = new AbortController();
    let watchdog;
    const expectMore = () => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => {
        setConnected(false);
        attempt.abort();
      }, SILENCE_MS);
    };
    try {
      expectMore();
      const response = await request("GET", url, {
        headers: { Accept: "text/event-stream" },
        signal: AbortSignal.any([signal, attempt.signal]),
      });
      for await (const block of blocks(response)) {
        expectMore();
        const field = (name) =>
          block
            .find((line) => line.startsWith(name))
            ?.slice(name.length)
            .trim();
        handlers[field("event:")]?.(JSON.parse(field("data:")));
      }
    } catch {
      // The next attempt shows whether the server is gone.
    }
    clearTimeout(watchdog);
    attempt.abort();
    await pause(RETRY_MS);
  }
}

async function* blocks(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const whole = (rest + chunk.value).split(/\r?\n\r?\n/);
    rest = whole.pop();
    for (const block of whole) yield block.split("\n");
  }
}
