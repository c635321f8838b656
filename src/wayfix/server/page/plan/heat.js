// Values in the cells of a grid, as a smooth field of colour.

import { h } from "../core/dom.js";
import { boundsOf, padded } from "./geometry.js";

// From poor to good. Lightness falls all the way, so it reads without colour vision too.
const RAMP = [
  [253, 224, 110],
  [140, 214, 140],
  [52, 182, 176],
  [44, 128, 206],
  [62, 70, 190],
];
const CELLS_PER_SPACING = 16;
const MOST_CELLS_A_SIDE = 900;
const OPACITY = 0.6;

function colourAt(share) {
  const position = Math.min(Math.max(share, 0), 1) * (RAMP.length - 1);
  const low = Math.min(Math.floor(position), RAMP.length - 2);
  return RAMP[low].map((channel, i) => channel + (RAMP[low + 1][i] - channel) * (position - low));
}

/** A function that paints `points` ({x, y, value}) on a scale from `poor` to `good`. */
export function heatField(points, spacingM, { poor, good }) {
  if (!points.length) return () => {};
  const reachM = 1.5 * spacingM;
  const bounds = padded(boundsOf(points), reachM);
  const sizeM = [bounds.right - bounds.left, bounds.top - bounds.bottom];
  const cellM = Math.max(spacingM / CELLS_PER_SPACING, Math.max(...sizeM) / MOST_CELLS_A_SIDE);
  const [width, height] = sizeM.map((lengthM) => Math.ceil(lengthM / cellM));
  const [sums, weights, covered] = [0, 0, 0].map(() => new Float32Array(width * height));
  const reach = Math.max(reachM / cellM, 2);
  const halfCell = spacingM / cellM / 2 + 0.25;

  for (const { x, y, value } of points) {
    const [column, row] = [(x - bounds.left) / cellM - 0.5, (bounds.top - y) / cellM - 0.5];
    for (let j = Math.max(0, Math.ceil(row - reach)); j < Math.min(height, row + reach); j++) {
      for (
        let i = Math.max(0, Math.ceil(column - reach));
        i < Math.min(width, column + reach);
        i++
      ) {
        const near = Math.max(0, 1 - Math.hypot(i - column, j - row) / reach);
        const at = j * width + i;
        sums[at] += near * near * value;
        weights[at] += near * near;
        if (Math.max(Math.abs(i - column), Math.abs(j - row)) <= halfCell) covered[at] = 1;
      }
    }
  }

  const image = new ImageData(width, height);
  weights.forEach((weight, at) => {
    if (!covered[at]) return;
    image.data.set(
      [...colourAt((sums[at] / weight - poor) / (good - poor)), 255 * OPACITY],
      4 * at,
    );
  });
  const canvas = h("canvas", { width, height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  const whole = {
    ...bounds,
    right: bounds.left + width * cellM,
    bottom: bounds.top - height * cellM,
  };
  return (pen) => pen.context.drawImage(canvas, ...pen.camera.box(whole));
}

export function legend(title, poorText, goodText, reading) {
  const steps = Array.from({ length: 32 }, (_, x) =>
    h("rect", { x, width: 1.2, height: 1, fill: `rgb(${colourAt(x / 31).map(Math.round)})` }),
  );
  return h(
    "div.floating.legend",
    h("div", h("strong", title), h("span", { role: "status" }, reading)),
    h("svg", { viewBox: "0 0 32 1", preserveAspectRatio: "none", "aria-hidden": true }, steps),
    h("div", h("small", poorText), h("small", goodText)),
  );
}
