// What the health tabs share: the server's report, and a field of values over the plan.

import { cell, derived, resource } from "../core/cells.js";
import { boundsOf, corners, distance, padded, placedOn } from "../plan/geometry.js";
import { heatField, legend } from "../plan/heat.js";
import { floorChoice, stage } from "../plan/stage.js";
import { empty } from "../ui/content.js";
import { linkButton } from "../ui/controls.js";

/** A resource that loads again when the map or the ignore list changes. */
export function perMap(site, signal, load) {
  const result = resource(signal, load);
  derived(signal, [site.info], () =>
    JSON.stringify([site.info.value.model_version, site.info.value.ignored]),
  ).watch(result.reload, signal);
  return result;
}

export function noMapYet(site) {
  const { learning, problem } = site.info.value;
  if (learning && !problem) return empty("health", "Learning the map…", "It appears here by itself.");
  return empty(
    "health",
    "No map yet",
    problem ?? "Once the site is surveyed, this shows how well wayfix knows it.",
    site.me.role !== "viewer" && linkButton("Start surveying", site.link("survey"), "primary"),
  );
}

/** The bounds of a floor's rooms, if only the field's outermost cells reach past them. */
function walls(floor, points, spacingM) {
  const bounds = boundsOf(floor.zones.flatMap(corners));
  const { left, bottom, right, top } = padded(bounds, spacingM);
  return points.every(({ x, y }) => x >= left && x <= right && y >= bottom && y <= top) && bounds;
}

/** `field` is a cell of null or {title, points: [{x, y, floor, building, value}], spacing, poor, good, words(value)}. */
export function fieldStage(site, signal, { field, places, paint, ...options }) {
  const choice = floorChoice(site, signal, places);
  const { floor } = choice;
  const pointsHere = () => placedOn(floor.value, field.value?.points ?? []);
  const paintField = derived(
    signal,
    [field, floor],
    () => field.value && heatField(pointsHere(), field.value.spacing, field.value),
  );
  const outline = derived(
    signal,
    [field, floor],
    () => field.value && floor.value && walls(floor.value, pointsHere(), field.value.spacing),
  );
  const tapped = cell(null);
  const probe = () =>
    tapped.value &&
    pointsHere().find(
      (point) => distance(point, tapped.value) <= field.value.spacing * Math.SQRT1_2,
    );

  const view = stage(site, signal, {
    ...options,
    ...choice,
    places,
    cells: [paintField, tapped],
    pick: tapped.set,
    paint(pen, shown) {
      pen.context.save();
      if (outline.value) {
        pen.context.beginPath();
        pen.context.rect(...pen.camera.box(outline.value));
        pen.context.clip();
      }
      paintField.value?.(pen);
      pen.context.restore();
      pen.zones(shown.zones, { textColour: "ink" });
      paint?.(pen, shown);
      if (probe()) pen.marker(tapped.value, "ink", 5);
    },
    overlay() {
      if (!field.value) return null;
      const { title, poor, good, words } = field.value;
      return legend(title, words(poor), words(good), probe() && `${words(probe().value)} here`);
    },
  });
  return { ...view, ...choice };
}
