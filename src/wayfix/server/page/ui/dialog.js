import { h } from "../core/dom.js";
import { button, form, submitButton } from "./controls.js";

const closers = new Set();

/** Returns a signal that ends with the dialog. */
function open(title, content) {
  const shown = new AbortController();
  // All at once: the `close` event comes a frame later, which may be after the user's next key.
  function close() {
    closers.delete(close);
    dialog.close();
    dialog.remove();
    shown.abort();
  }
  const dialog = h("dialog", { "aria-label": title }, h("h2", title), content(close));
  closers.add(close);
  dialog.addEventListener("cancel", close);
  dialog.addEventListener("close", close);
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input:not([type=radio])")?.select();
  return shown.signal;
}

/** A form in a dialog, which stays open until `submit` succeeds or the user cancels. */
export const ask = ({ title, body, confirm, isDangerous, submit }) =>
  open(title, (close) =>
    form(
      async (values) => {
        await submit(values);
        close();
      },
      body,
      h(
        "footer",
        button("Cancel", close),
        submitButton(confirm, isDangerous ? "danger" : "primary"),
      ),
    ),
  );

export const tell = (title, ...body) =>
  open(title, (close) =>
    h("div.stack", body, h("footer", button("Done", close, { kind: "primary" }))),
  );

export function closeDialogs() {
  for (const close of closers) close();
}
