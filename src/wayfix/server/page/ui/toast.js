import { h } from "../core/dom.js";
import { icon } from "./icons.js";

const SHOWN_MS = 8000;

/** A passing message, which replaces the one before. It stays while pointed at or focused. */
export function toast(text, { undo, isError = false } = {}) {
  const close = () => element.remove();
  const element = h(
    "div.toast",
    { role: isError && "alert" },
    icon(isError ? "alert" : "check"),
    h("span", text),
    undo && h("button", { onclick: attempt(() => (close(), undo())) }, "Undo"),
    h("button", { onclick: close, "aria-label": "Dismiss" }, icon("close")),
  );
  const expire = () =>
    element.matches(":hover, :focus-within") ? setTimeout(expire, SHOWN_MS) : close();
  setTimeout(expire, isError ? 3 * SHOWN_MS : SHOWN_MS);
  document.getElementById("toasts").replaceChildren(element);
}

/** Wraps an action so that its failure is shown to the user. */
export const attempt =
  (action) =>
  async (...values) => {
    try {
      await action(...values);
    } catch (error) {
      toast(error.message, { isError: true });
    }
  };
