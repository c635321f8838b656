// Changes to a floor, and the dialogs that ask for them.

import { h } from "../core/dom.js";
import { carried, corners } from "../plan/geometry.js";
import { nameOf } from "../plan/stage.js";
import { field } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";

async function changeFloor(site, floor, changes) {
  await site.api.patch(`/floors/${floor.id}`, changes);
  await site.floors.reload();
}

/** Saves `edit(zones)`. It starts from the server's list, so as not to undo another admin's room. */
export async function changeZones(site, floor, edit, otherChanges = {}) {
  const { zones } = (await site.api.get("/floors")).find(({ id }) => id === floor.id);
  await changeFloor(site, floor, { ...otherChanges, zones: edit(zones) });
}

/** Gives a floor another scale or origin. Its rooms stay where they are on the drawing. */
export async function reframe(site, floor, changes, message) {
  const frame = ({ metres_per_px, origin_x, origin_y }) => ({ metres_per_px, origin_x, origin_y });
  const move = (from, to) => {
    const moved = (zone) =>
      corners(zone)
        .map((corner) => carried(corner, from, to))
        .map(({ x, y }) => [x, y]);
    const edit = (zones) =>
      from.isScaleGuessed ? zones : zones.map((zone) => ({ ...zone, polygon: moved(zone) }));
    return changeZones(site, floor, edit, frame(to));
  };
  const after = frame({ ...floor, ...changes });
  await move(floor, after);
  toast(message, { undo: !floor.isScaleGuessed && (() => move(after, floor)) });
}

const labelFields = ({ floor, building }) => [
  field("Floor", {
    name: "floor",
    value: floor,
    placeholder: "1, B1, Ground",
    hint: "If you have a survey file, use the label that it has there.",
  }),
  field("Building (optional)", { name: "building", value: building }),
];

const labels = ({ floor, building }) => ({
  floor: floor.trim() || null,
  building: building.trim() || null,
});

export async function createFloor(site, { floor, building }) {
  const made = await site.api.post("/floors", { floor, building });
  await site.floors.reload();
  site.floorId.set(String(made.id));
  return made;
}

export const addFloor = (site) =>
  ask({
    title: "Add a floor",
    body: labelFields({
      floor: String(site.floors.value.length + 1),
      building: site.floors.value.at(-1)?.building,
    }),
    confirm: "Add floor",
    submit: (values) => createFloor(site, labels(values)),
  });

export const renameFloor = (site, floor) =>
  ask({
    title: "Rename this floor",
    body: [
      labelFields(floor),
      h(
        "p.muted.small",
        "Scans already surveyed keep their labels, and show on the floor that has those.",
      ),
    ],
    confirm: "Rename",
    submit: (values) => changeFloor(site, floor, labels(values)),
  });

export const deleteFloor = (site, floor) =>
  ask({
    title: `Delete ${nameOf(floor)}?`,
    body: h("p", "Its plan and rooms are deleted for good. Its survey stays."),
    confirm: "Delete floor",
    isDangerous: true,
    async submit() {
      await site.api.delete(`/floors/${floor.id}`);
      await site.floors.reload();
    },
  });

export const askRoomName = (title, name, save) =>
  ask({
    title,
    body: field("Room name", {
      name: "room",
      value: name,
      required: true,
      pattern: ".*\\S.*",
      placeholder: "Kitchen",
    }),
    confirm: "Save room",
    submit: ({ room }) => save(room.trim()),
  });

const isSame = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export const renameRoom = (site, floor, zone) =>
  askRoomName("Rename this room", zone.name, (name) =>
    changeZones(site, floor, (zones) =>
      zones.map((each) => (isSame(each, zone) ? { ...each, name } : each)),
    ),
  );

export async function deleteRoom(site, floor, zone) {
  await changeZones(site, floor, (zones) => zones.filter((each) => !isSame(each, zone)));
  toast(`Deleted ${zone.name}.`, {
    undo: () => changeZones(site, floor, (zones) => [...zones, zone]),
  });
}
