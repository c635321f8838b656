// Building and updating elements. Strings always become text nodes, never markup.

const SVG_TAGS = new Set(["svg", "path", "line", "circle", "rect", "text"]);
const EVENTS = [
  "onclick",
  "oninput",
  "onchange",
  "onsubmit",
  "ondragover",
  "ondragleave",
  "ondrop",
];

/** `h("p.note", {title}, "text", child)`; the attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (EVENTS.includes(name)) element[name] = value;
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false)
      element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  // An absent child leaves an empty text, so that its siblings keep their places in `patch`.
  element.append(
    ...rest.flat(Infinity).map((child) => (child == null || child === false ? "" : child)),
  );
  return element;
}

/** An element that follows `cells`. It is patched in place, so focus and typed text survive. */
export function region(signal, cells, render) {
  const element = h("div.region");
  const update = () => patchChildren(element, h("div", render()));
  for (const cell of cells) cell.watch(update, signal);
  update();
  return element;
}

const keyOf = (node) => node.dataset?.key;

function patchChildren(parent, wanted) {
  const children = [...wanted.childNodes];
  const keys = new Set(children.map(keyOf));
  const keyed = new Map();
  for (const old of [...parent.children].filter((child) => keyOf(child) !== undefined)) {
    if (keys.has(keyOf(old))) keyed.set(keyOf(old), old);
    else old.remove();
  }
  children.forEach((child, index) => {
    const here = parent.childNodes[index] ?? null;
    const old = keyOf(child) === undefined ? here : keyed.get(keyOf(child));
    keyed.delete(keyOf(child));
    if (old?.nodeName === child.nodeName && keyOf(old) === keyOf(child)) {
      if (old !== here) parent.insertBefore(old, here);
      patch(old, child);
    } else if (here && keyOf(here) === undefined && keyOf(child) === undefined)
      here.replaceWith(child);
    else parent.insertBefore(child, here);
  });
  while (parent.childNodes.length > children.length) parent.lastChild.remove();
}

function patch(old, wanted) {
  if (old instanceof Text) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    const isUsersChoice = name === "open";
    if (!wanted.hasAttribute(name) && !isUsersChoice) old.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of EVENTS) old[name] = wanted[name];
  const chosen = wanted.value;
  patchChildren(old, wanted);
  if (old instanceof HTMLSelectElement && old.value !== chosen) old.value = chosen;
}
