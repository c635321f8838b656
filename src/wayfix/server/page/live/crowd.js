// Where every device is, and lately was, from the server's stream.

import { cell } from "../core/cells.js";
import { nowS } from "../core/clock.js";
import { follow } from "../core/stream.js";

const TRAIL_FIXES = 8;
const GLIDE_MS = 900;
const LIST_EVERY_MS = 1000;
const PRESENT_FOR_S = 300;
const prefersStillness = matchMedia("(prefers-reduced-motion: reduce)");

export const isPresent = (sighting) => nowS() - sighting.time < PRESENT_FOR_S;

/** Where to draw a device, on its way from its last fix to its newest. */
export function shownAt({ fix, from, sinceMs }, nowMs) {
  const share = Math.max(0, (nowMs - sinceMs) / GLIDE_MS);
  if (!from || share >= 1) return fix;
  const eased = share * (2 - share);
  return { x: from.x + (fix.x - from.x) * eased, y: from.y + (fix.y - from.y) * eased };
}

/** `tracks` changes with every fix, and `sightings` (for lists) once a second. */
export function watchCrowd(site, signal) {
  const tracks = cell(new Map());
  const sightings = cell(undefined);
  const list = () => sightings.set([...tracks.value.values()].map(({ fix }) => fix));

  function update(into, fixes) {
    const nowMs = performance.now();
    for (const fix of fixes) {
      const name = fix.device.toLowerCase();
      const old = into.get(name) ?? tracks.value.get(name);
      const carriesOn =
        fix.x != null &&
        old?.fix.x != null &&
        old.fix.floor === fix.floor &&
        old.fix.building === fix.building;
      const from = carriesOn && !prefersStillness.matches ? shownAt(old, nowMs) : null;
      into.set(name, {
        fix,
        from,
        sinceMs: nowMs,
        trail: carriesOn ? [...old.trail, old.fix].slice(-TRAIL_FIXES) : [],
      });
    }
    tracks.set(into);
  }

  const handlers = {
    devices(all) {
      update(new Map(), all);
      list();
    },
    fixes: (fixes) => update(tracks.value, fixes),
  };
  follow(`${site.api.prefix}/live`, handlers, signal);
  const timer = setInterval(() => sightings.value && list(), LIST_EVERY_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  return { tracks, sightings };
}
