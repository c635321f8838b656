// Drags, pinches, the wheel and taps on an element, in its own pixels.

import { distance } from "./geometry.js";

const TAP_SLACK_PX = 6;
const WHEEL_PER_DOUBLING = { plain: 400, pinch: 80 }; // A touchpad's pinch arrives as Ctrl and the wheel.

export function listenToPointers(element, { pan, zoom, tap, hover }) {
  const pointers = new Map();
  let tapStart = null;
  const place = (event) => {
    const { left, top } = element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };

  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place(event));
    tapStart = pointers.size === 1 ? place(event) : null;
  };

  element.onpointermove = (event) => {
    const [before, now] = [pointers.get(event.pointerId), place(event)];
    if (!before) return hover(now);
    if (tapStart && distance(tapStart, now) < TAP_SLACK_PX) return;
    tapStart = null;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    pointers.set(event.pointerId, now);
    pan((now.x - before.x) / pointers.size, (now.y - before.y) / pointers.size);
    if (other && distance(before, other) > 0) {
      const middle = { x: (now.x + other.x) / 2, y: (now.y + other.y) / 2 };
      zoom(distance(now, other) / distance(before, other), middle);
    }
  };

  element.onpointerup = element.onpointercancel = (event) => pointers.delete(event.pointerId);
  element.onpointerleave = () => hover(null);

  // Acting on pointerup would let a finger's click fall on whatever the tap has opened.
  element.onclick = () => {
    if (tapStart) tap(tapStart);
    tapStart = null;
  };

  element.onwheel = (event) => {
    event.preventDefault();
    zoom(
      2 ** (-event.deltaY / WHEEL_PER_DOUBLING[event.ctrlKey ? "pinch" : "plain"]),
      place(event),
    );
  };
}
