import { h } from "../core/dom.js";
import { button, form, submitButton } from "./controls.js";

function open(title, content) {
  const dialog = h(
    "dialog",
    { "aria-label": title },
    h("h2", title),
    content(() => dialog.close()),
  );
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input:not([type=radio])")?.select();
  return dialog;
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
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
