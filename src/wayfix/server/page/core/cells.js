// Values that can be watched. Every watcher and loop ends with the AbortSignal of its screen.

export function cell(value) {
  const watchers = new Set();
  return {
    get value() {
      return value;
    },
    set(next) {
      value = next;
      for (const watcher of [...watchers]) if (watchers.has(watcher)) watcher();
    },
    watch(watcher, signal) {
      if (signal.aborted) return;
      watchers.add(watcher);
      signal.addEventListener("abort", () => watchers.delete(watcher));
    },
  };
}

/** A cell computed from others. It stays quiet when the result is identical. */
export function derived(signal, cells, compute) {
  const result = cell(compute());
  const update = () => {
    const next = compute();
    if (next !== result.value) result.set(next);
  };
  for (const source of cells) source.watch(update, signal);
  return result;
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const RETRY_MS = 2000;

/** A cell that `load` fills: undefined at first, and with `error` set while loading fails. */
export function resource(signal, load, everyMs = null) {
  const result = cell(undefined);
  let newest = 0;
  let timer;
  let shown;
  let loading;
  /** Resolves once the cell holds an answer that is no older than this call. */
  result.reload = () => (loading = loadOnce());
  async function loadOnce() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const turn = ++newest;
    const { value, error } = await load().then(
      (value) => ({ value }),
      (error) => ({ value: result.value, error }),
    );
    if (signal.aborted) return;
    if (turn !== newest) return loading; // A slow answer must not undo a later one.
    const waitMs = error ? RETRY_MS : everyMs;
    if (waitMs) timer = setTimeout(result.reload, waitMs);
    const state = JSON.stringify([value, error?.message]);
    if (state === shown) return;
    shown = state;
    result.error = error;
    result.set(value);
  }
  result.reload();
  return result;
}

/** Runs `show` with a fresh signal whenever `source` changes, and ends the one before. */
export function switchOn(signal, source, show) {
  let current;
  const restart = () => {
    current?.abort();
    current = new AbortController();
    show(current.signal);
  };
  signal.addEventListener("abort", () => current.abort());
  source.watch(restart, signal);
  restart();
}
