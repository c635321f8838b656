// The large half of a screen: the plan with its floor switcher, or something else in its place.

import { derived } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { floorName } from "../core/words.js";
import { segments, select } from "../ui/controls.js";
import { isOn, withBareFloors } from "./geometry.js";
import { planView } from "./view.js";

const MOST_SEGMENTS = 4;

export const nameOf = (floor) => floorName(floor) || "Every floor";

/** The floors to choose from, given the `places` to show, and the chosen one. */
export function floorChoice(site, signal, places) {
  let last = [];
  const floors = derived(signal, [site.floors, places], () => {
    const next = withBareFloors(site.floors.value, places.value);
    if (JSON.stringify(next) !== JSON.stringify(last)) last = next;
    return last;
  });
  const floor = derived(
    signal,
    [floors, site.floorId],
    () => floors.value.find(({ id }) => String(id) === site.floorId.value) ?? floors.value[0],
  );
  const turnTo = (place) => {
    const found = floors.value.find((candidate) => isOn(candidate, place));
    if (found) site.floorId.set(String(found.id));
  };
  return { floors, floor, turnTo };
}

/**
 * Takes the options of `planView`. `instead()` may return something to show in place of the plan,
 * and `overlay()` something to float over it; both follow `cells` and `textCells`.
 */
export function stage(site, signal, { floors, instead, overlay, textCells = [], ...options }) {
  const { floor, cells = [] } = options;
  const view = planView(site, signal, options);
  const switcher = () => {
    const names = floors.value.map((each) => [String(each.id), nameOf(each)]);
    const control = names.length > MOST_SEGMENTS ? select : segments;
    return (
      names.length > 1 &&
      h("div.floating.floors", control("Floor", names, String(floor.value?.id), site.floorId.set))
    );
  };
  const element = h(
    "div.stage",
    region(signal, [floors, floor], switcher),
    h("div.plan", view.elements),
    region(signal, [floor, ...cells, ...textCells], () => {
      const other = instead();
      return other ? h("div.instead", other) : overlay?.();
    }),
  );
  return { ...view, element };
}

export const workspace = (stageElement, ...panel) =>
  h("div.workspace", stageElement, h("div.panel", panel));

/** What to do on the plan now, with the buttons that go with it. */
export const prompt = (text, ...buttons) =>
  h(
    "div.floating.prompt",
    h("p", { role: "status" }, text),
    buttons.some(Boolean) && h("div.buttons", buttons),
  );
