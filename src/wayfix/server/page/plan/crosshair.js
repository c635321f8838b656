// The keyboard's pointer on a plan.

import { h } from "../core/dom.js";
import { coordinates } from "../core/words.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP_PX = { plain: 20, fine: 2 };
const EDGE_PX = 24;

export const KEYS_HELP =
  "Arrow keys move the crosshair, with Shift in small steps. Enter picks the point. Plus and minus zoom.";

export function crosshair(surface, camera, { pan, zoom, tap, hover, fit }) {
  const readout = h("output", { "aria-live": "polite" });
  const element = h("div.crosshair", readout);
  let at;

  function moveTo(wanted) {
    const inside = (value, size) => Math.min(Math.max(value, EDGE_PX), size - EDGE_PX);
    at = { x: inside(wanted.x, camera.width), y: inside(wanted.y, camera.height) };
    if (at.x !== wanted.x || at.y !== wanted.y) pan(at.x - wanted.x, at.y - wanted.y);
    element.style.translate = `${at.x}px ${at.y}px`;
    readout.textContent = coordinates(camera.toSite(at));
  }

  surface.onfocus = () => moveTo(at ?? { x: camera.width / 2, y: camera.height / 2 });
  surface.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const arrow = ARROWS[event.key];
    const stepPx = STEP_PX[event.shiftKey ? "fine" : "plain"];
    if (arrow) moveTo({ x: at.x + arrow[0] * stepPx, y: at.y + arrow[1] * stepPx });
    else if (event.key === "Enter" || event.key === " ") tap(at);
    else if (event.key === "+" || event.key === "=") zoom(1.5, at);
    else if (event.key === "-") zoom(1 / 1.5, at);
    else if (event.key === "0") fit();
    else return;
    event.preventDefault();
    hover(at);
  };
  return element;
}
