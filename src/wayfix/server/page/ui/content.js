// Things to read.

import { h } from "../core/dom.js";
import { icon } from "./icons.js";

export const section = (title, { text, action } = {}, ...children) =>
  h(
    "section.section",
    { "aria-label": title },
    h("header", h("div", h("h2", title), text && h("p.muted", text)), action),
    children,
  );

export const empty = (glyph, title, text, ...actions) =>
  h("div.empty", h("span.emblem", icon(glyph)), h("h2", title), h("p.muted", text), actions);

export const notice = (kind, text, action) =>
  h(
    "div.notice",
    { class: kind },
    icon({ warning: "alert", good: "check", info: "info" }[kind]),
    h("div", h("p", text), action),
  );

export const badge = (text, kind) => h("span.badge", { class: kind }, text);

/** A row of [label, value] pairs. */
export const figures = (...pairs) =>
  h(
    "dl.figures",
    pairs.map(([label, value]) => h("div", h("dt", label), h("dd", value))),
  );

export const list = (rows) => h("ul.list", rows);

/** A row of a list. With `choose`, its text is a button. */
export function row({ key, glyph, title, detail, choose, isChosen }, ...trailing) {
  const content = [
    glyph && icon(glyph),
    h("span.texts", h("strong", title), detail && h("small", detail)),
  ];
  return h(
    "li.row",
    { "data-key": key ?? title, class: isChosen && "chosen" },
    choose
      ? h("button.main", { onclick: choose, "aria-pressed": Boolean(isChosen) }, content)
      : h("div.main", content),
    trailing,
  );
}

/** What a resource holds, or else that it is loading or why it cannot. */
export function loaded(source, render) {
  if (source.value !== undefined) return render(source.value);
  if (source.error)
    return empty("alert", "This could not be loaded", `${source.error.message} Trying again…`);
  return h("div.loading", { role: "status", "aria-label": "Loading" }, h("i"), h("i"), h("i"));
}

/** The first rows of a long list, and a word about the rest. */
export const firstOf = (items, most, render) => [
  list(items.slice(0, most).map(render)),
  items.length > most &&
    h("p.muted.small", `${(items.length - most).toLocaleString("en")} more. Search to find one.`),
];
