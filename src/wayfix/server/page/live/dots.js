// Devices on the plan. The more are in sight, the less is drawn of each.

import { h } from "../core/dom.js";
import { isOn } from "../plan/geometry.js";
import { isPresent, shownAt } from "./crowd.js";

const MOST_WITH_NAMES = 60;
const MOST_WITH_RADII = 60;
const MOST_LARGE = 300;
const MOST_GLIDING = 1500;
const MOST_NAME_LETTERS = 24;
const LINE_PX = 14;
const sprites = new Map();

/** Copying a ready dot onto whole pixels costs a fraction of drawing its circles. */
function sprite({ colours }, colour, radiusPx) {
  const key = [colours[colour], colours.surface, radiusPx, devicePixelRatio].join();
  if (!sprites.has(key)) {
    const half = Math.ceil((radiusPx + 1) * devicePixelRatio);
    const context = h("canvas", { width: 2 * half, height: 2 * half }).getContext("2d");
    context.arc(half, half, radiusPx * devicePixelRatio, 0, 2 * Math.PI);
    Object.assign(context, {
      fillStyle: colours[colour],
      strokeStyle: colours.surface,
      lineWidth: (radiusPx / 3) * devicePixelRatio,
    });
    context.fill();
    context.stroke();
    sprites.set(key, context.canvas);
  }
  return sprites.get(key);
}

function drawDetails(pen, { at, fix, trail }, strength) {
  const path = [...trail, at];
  for (let i = 1; i < path.length; i++) {
    pen.line([path[i - 1], path[i]], {
      stroke: "accent",
      strokeAlpha: (0.5 * Math.min(strength, 2) * i) / path.length,
      width: 2,
    });
  }
  if (fix.radius) {
    pen.disc(at, fix.radius * pen.camera.pxPerM, {
      fill: "accent",
      fillAlpha: 0.028 * strength,
      stroke: "accent",
      strokeAlpha: 0.2 * strength,
      width: 1,
    });
  }
}

/** Names under their dots, leaving out any that would cover an earlier one. */
function drawNames(pen, dots) {
  const written = [];
  for (const { at, px, fix } of dots) {
    const letters = [...fix.device];
    const name =
      letters.slice(0, MOST_NAME_LETTERS).join("") +
      (letters.length > MOST_NAME_LETTERS ? "…" : "");
    const halfPx = pen.context.measureText(name).width / 2 + 2;
    if (
      written.some(
        (other) =>
          Math.abs(other.x - px.x) < other.halfPx + halfPx && Math.abs(other.y - px.y) < LINE_PX,
      )
    )
      continue;
    written.push({ ...px, halfPx });
    pen.text(at, name, "ink", LINE_PX + 2);
  }
}

/** Draws the devices on `floor`, and returns whether any is still gliding. */
export function drawDots(pen, floor, tracks, chosenName, nowMs) {
  const seen = [];
  let isGliding = false;
  const onFloor = [...tracks].filter(({ fix }) => fix.x != null && isOn(floor, fix));
  const mayGlide = onFloor.length <= MOST_GLIDING;
  for (const track of onFloor) {
    const at = mayGlide ? shownAt(track, nowMs) : track.fix;
    const px = pen.camera.toScreen(at);
    isGliding ||= at !== track.fix;
    if (pen.camera.sees(px))
      seen.push({ at, px, fix: track.fix, trail: track.trail, isHere: isPresent(track.fix) });
  }
  const present = seen.filter(({ isHere }) => isHere);
  if (present.length <= MOST_WITH_RADII) for (const dot of present) drawDetails(pen, dot, 1);

  const radiusPx = seen.length > MOST_LARGE ? 4 : 6;
  const [live, stale] = ["accent", "muted"].map((colour) => sprite(pen, colour, radiusPx));
  const sidePx = live.width / devicePixelRatio;
  const corner = (middlePx) =>
    Math.round((middlePx - sidePx / 2) * devicePixelRatio) / devicePixelRatio;
  for (const { px, isHere } of seen)
    pen.context.drawImage(isHere ? live : stale, corner(px.x), corner(px.y), sidePx, sidePx);

  const chosen = seen.find(({ fix }) => fix.device === chosenName);
  if (chosen) {
    drawDetails(pen, chosen, 3);
    pen.marker(chosen.at, "ink", 8);
  }
  drawNames(pen, [...(chosen ? [chosen] : []), ...(seen.length <= MOST_WITH_NAMES ? seen : [])]);
  return isGliding;
}
