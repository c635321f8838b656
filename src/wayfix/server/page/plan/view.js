// One floor on screen: its drawing, a canvas for still marks and another for moving ones.

import { h } from "../core/dom.js";
import { iconButton } from "../ui/controls.js";
import { appearance } from "../ui/theme.js";
import { Camera } from "./camera.js";
import { KEYS_HELP, crosshair } from "./crosshair.js";
import { drawing } from "./drawing.js";
import { boundsOf, corners, isScaled, padded, placedOn, planBounds } from "./geometry.js";
import { listenToPointers } from "./gestures.js";
import { Pen } from "./pen.js";

const BARE_MARGIN_M = 4;
const BAR_PX = 100;

/**
 * `paint(pen, floor, pointer)` draws the still marks, again whenever one of `cells` changes.
 * `animate(pen, floor, nowMs)` draws the moving ones, and returns whether they still move.
 * `pick(point, metresPerPx)` hears of taps. A floor without a plan is fitted to `places`.
 */
export function planView(
  site,
  signal,
  { floor, places, cells = [], paint, animate, pick, followsPointer },
) {
  const camera = new Camera();
  const [still, moving] = [h("canvas"), h("canvas")].map((canvas) => new Pen(canvas, camera));
  const picture = drawing(site, floor, signal);
  const bar = h("div.scale-bar", { "aria-hidden": true });
  const surface = h(
    "div.surface",
    { tabindex: 0, role: "application", "aria-label": "Plan", "aria-description": KEYS_HELP },
    picture.element,
    still.canvas,
    animate && moving.canvas,
  );
  let frame = null;
  let isStale = true;
  let pointer = null;
  let fitted = null;
  let isSteered = false;

  function draw(nowMs) {
    frame = null;
    if (signal.aborted || !floor.value || !camera.width) return;
    if (isStale) {
      isStale = false;
      const stepM = roundLength(BAR_PX / camera.pxPerM);
      bar.textContent = `${stepM} m`;
      bar.style.width = `${stepM * camera.pxPerM}px`;
      bar.hidden = Boolean(floor.value.isScaleGuessed);
      picture.place(camera);
      still.clear();
      if (!isScaled(floor.value)) still.grid(stepM);
      paint(still, floor.value, pointer && camera.toSite(pointer));
    }
    if (!animate) return;
    moving.clear();
    if (animate(moving, floor.value, nowMs)) wake();
  }

  const wake = () => (frame ??= requestAnimationFrame(draw));
  const redraw = () => {
    isStale = true;
    wake();
  };

  function extent() {
    if (isScaled(floor.value)) return planBounds(floor.value);
    const points = [
      ...placedOn(floor.value, places?.value ?? []),
      ...floor.value.zones.flatMap(corners),
    ];
    return padded(
      boundsOf(
        points.length
          ? points
          : [
              { x: 0, y: 0 },
              { x: 20, y: 12 },
            ],
      ),
      BARE_MARGIN_M,
    );
  }

  function fit() {
    if (!floor.value || !camera.width) return;
    isSteered = false;
    fitted = frameOf(floor.value);
    camera.fit(extent());
    redraw();
  }

  const steer =
    (move) =>
    (...values) => {
      isSteered = true;
      move(...values);
      redraw();
    };
  const actions = {
    fit,
    pan: steer((dx, dy) => camera.pan(dx, dy)),
    zoom: steer((factor, about) => camera.zoom(factor, about)),
    tap: (at) => floor.value && pick?.(camera.toSite(at), 1 / camera.pxPerM),
    hover(at) {
      pointer = at;
      if (followsPointer) redraw();
    },
  };
  listenToPointers(surface, actions);
  surface.append(crosshair(surface, camera, actions));

  function prepare() {
    [camera.width, camera.height] = [surface.clientWidth, surface.clientHeight];
    for (const pen of animate ? [still, moving] : [still]) pen.prepare();
    if (isSteered) redraw();
    else fit();
    // In this frame, or it would show blank canvases and a drawing that is out of place.
    cancelAnimationFrame(frame);
    draw(performance.now());
  }
  const sizes = new ResizeObserver(prepare);
  sizes.observe(surface);
  signal.addEventListener("abort", () => sizes.disconnect());
  appearance.watch(prepare, signal);
  floor.watch(() => (floor.value && frameOf(floor.value) !== fitted ? fit() : redraw()), signal);
  places?.watch(() => {
    const isOutOfSight = (place) => !camera.sees(camera.toScreen(place));
    if (
      !isSteered &&
      !isScaled(floor.value) &&
      placedOn(floor.value, places.value).some(isOutOfSight)
    )
      fit();
  }, signal);
  for (const source of cells) source.watch(redraw, signal);

  const zoomer = h(
    "div.floating.zoomer",
    iconButton("plus", "Zoom in", () => actions.zoom(1.5)),
    iconButton("minus", "Zoom out", () => actions.zoom(1 / 1.5)),
    iconButton("fit", "Show the whole floor", fit),
  );
  const reveal = (point) => {
    if (!camera.sees(camera.toScreen(point)))
      steer(() => (camera.centre = { x: point.x, y: point.y }))();
  };
  return {
    elements: [surface, bar, zoomer],
    wake,
    reveal,
    focus: () => surface.focus({ preventScroll: true }),
  };
}

const frameOf = ({ id, plan, metres_per_px, origin_x, origin_y }) =>
  JSON.stringify([id, plan, metres_per_px, origin_x, origin_y]);

/** The greatest of 1, 2 or 5 times a power of ten that is at most `mostM`. */
function roundLength(mostM) {
  const power = 10 ** Math.floor(Math.log10(mostM));
  return Number((power * ([5, 2].find((times) => times * power <= mostM) ?? 1)).toPrecision(1));
}
