import { cell } from "./cells.js";

/** A cell of text that this browser remembers. Two servers behind one proxy keep theirs apart. */
export function stored(name) {
  const key = `wayfix:${location.pathname}:${name}`;
  const result = cell(localStorage.getItem(key));
  result.watch(
    () =>
      result.value === null
        ? localStorage.removeItem(key)
        : localStorage.setItem(key, result.value),
    new AbortController().signal,
  );
  return result;
}
