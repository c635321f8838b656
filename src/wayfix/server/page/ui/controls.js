// Things to press and fill in.

import { h } from "../core/dom.js";
import { icon } from "./icons.js";
import { attempt } from "./toast.js";

/** A handler that ignores further presses until `action` has finished. */
function oneAtATime(action) {
  return async ({ currentTarget: element }) => {
    if (element.isBusy) return;
    element.isBusy = element.ariaBusy = true;
    await attempt(action)();
    element.isBusy = element.ariaBusy = false;
  };
}

export const button = (text, action, { kind, glyph, ...attributes } = {}) =>
  h(
    "button.button",
    { type: "button", class: kind, onclick: oneAtATime(action), ...attributes },
    glyph && icon(glyph),
    text,
  );

export const iconButton = (glyph, label, action) =>
  button(null, action, { kind: "quiet square", glyph, "aria-label": label, title: label });

export const linkButton = (text, href, kind) => h("a.button", { href, class: kind }, text);

export const field = (label, { hint, ...attributes }) =>
  h(
    "div.field",
    h("label", h("span", label), h("input", { autocomplete: "off", ...attributes })),
    hint && h("small", hint),
  );

export const numberField = (label, attributes) =>
  field(label, { type: "number", step: "any", required: true, ...attributes });

/** `options` are [value, text] pairs. */
export const select = (label, options, chosen, choose) =>
  h(
    "select",
    { "aria-label": label, onchange: ({ target }) => choose(target.value) },
    options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );

export const segments = (label, options, chosen, choose) =>
  h(
    "div.segments",
    { role: "group", "aria-label": label },
    options.map(([value, text]) =>
      h(
        "button",
        { type: "button", "aria-pressed": value === chosen, onclick: () => choose(value) },
        text,
      ),
    ),
  );

/** Radio buttons for a form, from {value, title, text}; the first is chosen. */
export const choices = (label, name, options) =>
  h(
    "fieldset.choices",
    h("legend", label),
    options.map(({ value, title, text }, index) =>
      h(
        "label",
        h("input", { type: "radio", name, value, checked: index === 0 }),
        h("span", h("strong", title), h("small", text)),
      ),
    ),
  );

export const searchBox = (label, sought) =>
  h(
    "label.search",
    icon("search"),
    h("input", {
      type: "search",
      placeholder: label,
      "aria-label": label,
      oninput: ({ target }) => sought.set(target.value),
    }),
  );

/** A form that hands its fields to `submit` and shows beside them why that failed. */
export function form(submit, ...children) {
  const onsubmit = async (event) => {
    event.preventDefault();
    const element = event.currentTarget;
    if (element.isBusy) return;
    const problem = element.querySelector(".problem");
    problem.textContent = "";
    element.isBusy = element.ariaBusy = true;
    try {
      await submit(Object.fromEntries(new FormData(element)), element);
    } catch (error) {
      problem.textContent = error.message;
    }
    element.isBusy = element.ariaBusy = false;
  };
  return h(
    "form.stack",
    { onsubmit },
    children.slice(0, -1),
    h("p.problem", { role: "alert" }),
    children.at(-1),
  );
}

export const submitButton = (text, kind = "primary", disabled = false) =>
  h("button.button", { class: kind, disabled }, text);
