// Files into and out of the browser.

import { h } from "../core/dom.js";
import { icon } from "./icons.js";
import { attempt } from "./toast.js";

const KEPT_MS = 60_000;

export function download(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}

/** A label that takes files, dropped on it or picked, and hands them to `take` one by one. */
function receiver(selector, { take, accept, multiple }, ...content) {
  const takeAll = async (label, files) => {
    label.ariaBusy = true;
    for (const file of files) await attempt(take)(file);
    label.ariaBusy = false;
  };
  const onchange = ({ target }) => {
    takeAll(target.parentElement, [...target.files]);
    target.value = ""; // So that the same file can be picked again.
  };
  const hover = (isOver) => (event) => {
    event.preventDefault();
    event.currentTarget.classList.toggle("over", isOver);
  };
  const ondrop = (event) => {
    hover(false)(event);
    takeAll(event.currentTarget, [...event.dataTransfer.files].slice(0, multiple ? undefined : 1));
  };
  return h(
    selector,
    { ondragover: hover(true), ondragleave: hover(false), ondrop },
    content,
    h("input.unseen", { type: "file", accept, multiple, onchange }),
  );
}

export const dropZone = (title, text, options) =>
  receiver(
    "label.drop",
    options,
    h("span.emblem", icon("upload")),
    h("strong", title),
    h("small", text),
  );

export const fileButton = (text, options) => receiver("label.button", options, text);
