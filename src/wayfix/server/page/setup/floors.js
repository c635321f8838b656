import { derived, resource } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { coordinates, metres, number } from "../core/words.js";
import { area, corners, isScaled, placedOn } from "../plan/geometry.js";
import { floorChoice, nameOf, prompt, stage, workspace } from "../plan/stage.js";
import { list, row, section } from "../ui/content.js";
import { button, iconButton } from "../ui/controls.js";
import { dropZone, fileButton } from "../ui/files.js";
import { toast } from "../ui/toast.js";
import {
  addFloor,
  createFloor,
  deleteFloor,
  deleteRoom,
  renameFloor,
  renameRoom,
} from "./floor-edits.js";
import { alignTool, pinTool, roomTool, scaleTool } from "./floor-tools.js";
import { PLAN_TYPES, uploadPlan } from "./plan-file.js";
import { sketch } from "./sketch.js";

const GUESSED_METRES_PER_PX = 0.05; // Lets a plan be shown, so that its scale can be set.

export function floorsTab(site, signal) {
  const coverage = resource(signal, () => site.api.get("/coverage"));
  const spots = derived(signal, [coverage], () => coverage.value?.spots ?? []);
  const { floors, floor: chosen } = floorChoice(site, signal, spots);
  const floor = derived(signal, [chosen], () =>
    chosen.value?.plan && !isScaled(chosen.value)
      ? { ...chosen.value, metres_per_px: GUESSED_METRES_PER_PX, isScaleGuessed: true }
      : chosen.value,
  );
  const drawn = sketch(site, floor, signal);
  const exists = () => site.floors.value.some(({ id }) => id === chosen.value?.id);

  const planFile = {
    accept: PLAN_TYPES,
    async take(file) {
      await uploadPlan(
        site,
        exists() ? chosen.value : await createFloor(site, chosen.value ?? { floor: "1" }),
        file,
      );
      if (floor.value.isScaleGuessed) use(scaleTool);
    },
  };

  function use(tool) {
    drawn.start(tool);
    view.focus();
  }

  const view = stage(site, signal, {
    floors,
    floor,
    places: spots,
    cells: [drawn.state, spots],
    followsPointer: true,
    pick: drawn.pick,
    paint(pen, shown, pointer) {
      if (!shown.isScaleGuessed) {
        pen.zones(shown.zones, { fillAlpha: 0.06 });
        for (const spot of placedOn(shown, spots.value))
          pen.disc(spot, 1.5, { fill: "muted", fillAlpha: 0.6 });
      }
      drawn.paint(pen, pointer);
    },
    instead: () =>
      !floor.value?.plan &&
      dropZone(
        "Drop a floor plan here, or choose one",
        "PNG, JPEG, WebP or SVG. A photo of the fire-escape plan will do.",
        planFile,
      ),
    overlay: () =>
      drawn.overlay() ??
      (floor.value.isScaleGuessed &&
        prompt(
          "This plan has no scale yet.",
          button("Set the scale", () => use(scaleTool), { kind: "primary small" }),
        )),
  });

  function panel() {
    const add = button("Add a floor", () => addFloor(site), { kind: "small", glyph: "plus" });
    const shown = chosen.value;
    if (!exists()) {
      const text = shown
        ? "The survey has this floor, but it has no plan yet."
        : "Each floor gets its own plan. The first is called floor 1 unless you add another.";
      return section(shown ? nameOf(shown) : "No floors yet", { text }, h("div.buttons", add));
    }
    const edits = h(
      "div.buttons.tight",
      iconButton("edit", "Rename this floor", () => renameFloor(site, shown)),
      iconButton("trash", "Delete this floor", () => deleteFloor(site, shown)),
    );
    return [
      section(
        nameOf(shown),
        { action: edits },
        shown.plan && list(settings(site, shown, planFile, use)),
        h("div.buttons", add),
      ),
      isScaled(shown) && rooms(site, shown, use),
    ];
  }

  return workspace(view.element, region(signal, [chosen, site.floors, site.info], panel));
}

function settings(site, floor, planFile, use) {
  const { plan, metres_per_px, origin_x, origin_y } = floor;
  const { pin } = site.info.value;
  const toolButton = (text, label, tool) =>
    button(text, () => use(tool), { kind: "small", "aria-label": label });
  async function unpin() {
    await site.change({ pin: null });
    toast("Removed the pin.", { undo: () => site.change({ pin }) });
  }
  const size = [plan.width_px, plan.height_px];
  return [
    row(
      { glyph: "plan", title: "Plan", detail: `${size.map(number).join(" × ")} pixels` },
      fileButton("Replace", planFile),
    ),
    row(
      {
        glyph: "ruler",
        title: "Scale",
        detail: metres_per_px
          ? size.map((px) => metres(px * metres_per_px)).join(" × ")
          : "Not set",
      },
      toolButton("Measure", "Measure the scale", scaleTool),
    ),
    metres_per_px && [
      row(
        {
          glyph: "target",
          title: "Lower left corner",
          detail: coordinates({ x: origin_x, y: origin_y }),
        },
        toolButton("Align", "Align the plan", alignTool),
      ),
      row(
        {
          glyph: "globe",
          title: "Latitude and longitude",
          detail: pin
            ? `${pin[0].latitude.toFixed(5)}, ${pin[0].longitude.toFixed(5)}`
            : "Optional, for all floors",
        },
        pin
          ? button("Unpin", unpin, { kind: "small" })
          : toolButton("Pin", "Pin to the globe", pinTool),
      ),
    ],
  ];
}

const rooms = (site, floor, use) =>
  section(
    "Rooms",
    {
      action: button("Draw a room", () => use(roomTool), { kind: "primary small", glyph: "plus" }),
    },
    floor.zones.length
      ? list(
          floor.zones.map((zone) =>
            row(
              {
                key: JSON.stringify(zone.polygon),
                title: zone.name,
                detail: `${area(corners(zone)).toFixed(0)} m²`,
              },
              iconButton("edit", `Rename ${zone.name}`, () => renameRoom(site, floor, zone)),
              iconButton("trash", `Delete ${zone.name}`, () => deleteRoom(site, floor, zone)),
            ),
          ),
        )
      : h("p.muted", "A device inside a room’s outline is shown in that room."),
  );
