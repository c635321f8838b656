// Floors and shapes, in the site's frame: metres, with y pointing up.

import { byName } from "../core/words.js";

export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
export const corners = (zone) => zone.polygon.map(([x, y]) => ({ x, y }));
export const isScaled = (floor) => Boolean(floor?.plan && floor.metres_per_px);

/** As on the server, labels ignore case and a missing one matches any. */
const agree = (a, b) => a == null || b == null || a === b || a.toLowerCase() === b.toLowerCase();

export const isOn = (floor, place) =>
  agree(floor.floor, place.floor) && agree(floor.building, place.building);

export const placedOn = (floor, places) =>
  floor ? places.filter((p) => p.x != null && isOn(floor, p)) : [];

/** The site's floors, and a bare one for each floor that only `places` know of. */
export function withBareFloors(floors, places) {
  const all = [...floors];
  for (const place of places) {
    if (place.x != null && !all.some((floor) => isOn(floor, place))) {
      const { floor = null, building = null } = place;
      all.push({ id: JSON.stringify([building, floor]), floor, building, plan: null, zones: [] });
    }
  }
  const order = (a, b) => Number(a) - Number(b) || byName(a ?? "", b ?? "");
  return all.sort((a, b) => order(a.building, b.building) || order(a.floor, b.floor));
}

export function boundsOf(points) {
  const bounds = { left: Infinity, bottom: Infinity, right: -Infinity, top: -Infinity };
  for (const { x, y } of points) {
    bounds.left = Math.min(bounds.left, x);
    bounds.right = Math.max(bounds.right, x);
    bounds.bottom = Math.min(bounds.bottom, y);
    bounds.top = Math.max(bounds.top, y);
  }
  return bounds;
}

export const padded = ({ left, bottom, right, top }, margin) => ({
  left: left - margin,
  bottom: bottom - margin,
  right: right + margin,
  top: top + margin,
});

export const planBounds = ({ plan, metres_per_px, origin_x, origin_y }) => ({
  left: origin_x,
  bottom: origin_y,
  right: origin_x + plan.width_px * metres_per_px,
  top: origin_y + plan.height_px * metres_per_px,
});

/** Where a point of the drawing lands when its floor gets another scale or origin. */
export function carried({ x, y }, from, to) {
  const ratio = to.metres_per_px / from.metres_per_px;
  return {
    x: to.origin_x + (x - from.origin_x) * ratio,
    y: to.origin_y + (y - from.origin_y) * ratio,
  };
}

export function area(points) {
  const twice = points.reduce(
    (sum, b, i) => sum + points.at(i - 1).x * b.y - points.at(i - 1).y * b.x,
    0,
  );
  return Math.abs(twice) / 2;
}
