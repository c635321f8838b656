// A floor's picture: fetched with the token, and only ever shown through an <img>, where nothing runs.

import { derived, resource, switchOn } from "../core/cells.js";
import { h } from "../core/dom.js";
import { isScaled, planBounds } from "./geometry.js";

export function drawing(site, floor, signal) {
  const element = h("img.drawing", { alt: "Floor plan", draggable: "false", hidden: true });
  const route = derived(signal, [floor], () =>
    isScaled(floor.value)
      ? `/floors/${floor.value.id}/plan?revision=${floor.value.plan.revision}`
      : null,
  );
  element.onload = () => (element.hidden = !route.value);
  switchOn(signal, route, (shown) => {
    element.hidden = true;
    if (!route.value) return;
    const url = resource(shown, async () => URL.createObjectURL(await site.api.blob(route.value)));
    url.watch(() => url.value && (element.src = url.value), shown);
    shown.addEventListener("abort", () => URL.revokeObjectURL(url.value));
  });

  function place(camera) {
    if (!isScaled(floor.value)) return;
    const [left, top, width, height] = camera.box(planBounds(floor.value)).map((px) => `${px}px`);
    Object.assign(element.style, { left, top, width, height });
  }
  return { element, place };
}
