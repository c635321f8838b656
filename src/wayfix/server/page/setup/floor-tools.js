// Jobs done by tapping points on a plan. A tool has a prompt for each point, and opens a dialog
// from `finish(site, floor, points)` once it has `needs` points, or when the user ends an open one.

import { h } from "../core/dom.js";
import { metres } from "../core/words.js";
import { area, distance } from "../plan/geometry.js";
import { notice } from "../ui/content.js";
import { field, numberField } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";
import { askRoomName, changeZones, reframe } from "./floor-edits.js";

const LEAST_ROOM_M2 = 0.05;

function reframingWarning(site, floor) {
  const { survey_scans, model_version, pin } = site.info.value;
  const kept = [
    (survey_scans > 0 || model_version !== null) && "survey",
    pin && "latitude and longitude pin",
  ].filter(Boolean);
  return (
    kept.length > 0 &&
    !floor.isScaleGuessed &&
    notice(
      "warning",
      `The ${kept.join(" and the ")} will stay in the same metres, and so shift on this drawing. Rooms move with the drawing.`,
    )
  );
}

export const scaleTool = {
  needs: 2,
  prompts: [
    "Tap one end of a distance that you know, such as a long wall.",
    "Now tap its other end.",
  ],
  finish: (site, floor, [a, b]) =>
    ask({
      title: "Set the scale",
      body: [
        numberField("Distance in metres", {
          name: "length",
          min: 0.01,
          hint: "Between the two points, in the real building.",
        }),
        reframingWarning(site, floor),
      ],
      confirm: "Set scale",
      submit({ length }) {
        const metres_per_px = (floor.metres_per_px * length) / distance(a, b);
        return reframe(
          site,
          floor,
          { metres_per_px },
          `The plan is ${metres(metres_per_px * floor.plan.width_px)} wide.`,
        );
      },
    }),
};

export const alignTool = {
  needs: 1,
  prompts: ["Tap a point whose coordinates you know, such as a stairwell that all floors share."],
  finish: (site, floor, [point]) =>
    ask({
      title: "Align the plan",
      body: [
        h(
          "div.pair",
          numberField("x in metres", { name: "x", value: point.x.toFixed(2) }),
          numberField("y in metres", { name: "y", value: point.y.toFixed(2) }),
        ),
        reframingWarning(site, floor),
      ],
      confirm: "Align",
      submit: ({ x, y }) =>
        reframe(
          site,
          floor,
          {
            origin_x: floor.origin_x + Number(x) - point.x,
            origin_y: floor.origin_y + Number(y) - point.y,
          },
          "Moved the plan.",
        ),
    }),
};

export const pinTool = {
  needs: 2,
  prompts: [
    "Tap a corner of the building that you can find on a map.",
    "Now tap another, far from the first.",
  ],
  finish: (site, floor, points) =>
    ask({
      title: "Pin to the globe",
      body: [
        h("p.muted", "Copy each point’s latitude and longitude from a map, in degrees."),
        points.map((_, index) =>
          field(`Point ${index + 1}`, {
            name: index,
            required: true,
            placeholder: "51.50135, -0.14189",
          }),
        ),
      ],
      confirm: "Pin",
      async submit(values) {
        await site.change({
          pin: points.map((point, index) => ({ ...point, ...degrees(values[index], index + 1) })),
        });
        toast("Fixes now come with latitude and longitude.");
      },
    }),
};

function degrees(text, number) {
  const [, latitude, longitude] = (
    text.replaceAll("−", "-").match(/^\s*(-?\d+(?:\.\d+)?)[,;\s]+(-?\d+(?:\.\d+)?)\s*$/) ?? []
  ).map(Number);
  if (!(Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180)) {
    throw new Error(
      `Point ${number} needs a latitude and a longitude, such as 51.50135, -0.14189.`,
    );
  }
  return { latitude, longitude };
}

export const roomTool = {
  prompts: [
    "Tap a corner of the room.",
    "Tap the opposite corner, or the next one.",
    "Finish for a rectangle, or tap more corners.",
    "Tap the next corner, or finish.",
  ],
  /** Two points are the opposite corners of a rectangle. */
  outline: (points) => {
    const [a, b] = points;
    return points.length === 2 ? [a, { x: b.x, y: a.y }, b, { x: a.x, y: b.y }] : points;
  },
  finish(site, floor, points) {
    const outline = roomTool.outline(points);
    if (area(outline) < LEAST_ROOM_M2)
      throw new Error("These corners enclose nothing. Add another.");
    const polygon = outline.map(({ x, y }) => [x, y]);
    return askRoomName("Name this room", "", (name) =>
      changeZones(site, floor, (zones) => [...zones, { name, polygon }]),
    );
  },
};
