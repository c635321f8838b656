// The points tapped so far with one of the floor tools.

import { cell } from "../core/cells.js";
import { corners, distance } from "../plan/geometry.js";
import { prompt } from "../plan/stage.js";
import { button } from "../ui/controls.js";
import { attempt } from "../ui/toast.js";

const SNAP_PX = 9;

export function sketch(site, floor, signal) {
  const state = cell(null);
  const cancel = () => state.set(null);
  const setPoints = (points) => state.set({ tool: state.value.tool, points });

  const finish = attempt(() => {
    const { tool, points } = state.value;
    tool.finish(site, floor.value, points).addEventListener("abort", cancel);
  });

  function pick(tapped, metresPerPx) {
    if (!state.value) return;
    const { tool, points } = state.value;
    const isNear = (point) => distance(point, tapped) < SNAP_PX * metresPerPx;
    if (points.some(isNear)) return tool.outline && points.length > 1 && finish();
    const neighbour = tool.outline && floor.value.zones.flatMap(corners).find(isNear);
    setPoints([...points, neighbour || tapped]);
    if (points.length + 1 === tool.needs) finish();
  }

  function paint(pen, pointer) {
    if (!state.value) return;
    const { tool, points } = state.value;
    const ahead = pointer && points.length !== tool.needs ? [...points, pointer] : points;
    if (tool.outline)
      pen.line(tool.outline(points.length === 1 ? ahead : points), {
        fill: "accent",
        fillAlpha: 0.15,
        stroke: "accent",
        width: 2,
      });
    pen.line(ahead, { stroke: "accent", dashes: [5, 5] });
    points.forEach((point, index) => {
      pen.marker(point);
      if (tool.needs > 1) pen.text(point, index + 1, "ink", -16);
    });
  }

  function overlay() {
    if (!state.value) return null;
    const { tool, points } = state.value;
    return prompt(
      tool.prompts[points.length] ?? tool.prompts.at(-1),
      tool.outline && points.length > 1 && button("Finish room", finish, { kind: "primary small" }),
      points.length > 0 &&
        button("Undo tap", () => setPoints(points.slice(0, -1)), { kind: "small" }),
      button("Cancel", cancel, { kind: "small" }),
    );
  }

  site.floorId.watch(cancel, signal);
  addEventListener("keydown", ({ key }) => key === "Escape" && cancel(), { signal });
  return { state, pick, paint, overlay, start: (tool) => state.set({ tool, points: [] }) };
}
