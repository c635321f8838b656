// Surveying by room name, which needs no plan.

import { h } from "../core/dom.js";
import { byName, count } from "../core/words.js";
import { badge, list, row, section } from "../ui/content.js";
import { button, field, form, iconButton, submitButton } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { guidance } from "./guidance.js";
import { removeScans } from "./removal.js";

export function byRoom(site, record, isPaired, coverage, onChange) {
  const isIdle = isPaired && !record.take.value;
  const rooms = [...(coverage?.rooms ?? [])].sort((a, b) => byName(a.room, b.room));
  const wanted = new Set(coverage?.next.map(({ room }) => room));

  function start(name) {
    const known = rooms.find(({ room }) => room.toLowerCase() === name.toLowerCase());
    record.stayIn(known?.room ?? name);
  }

  const forget = ({ room, scans }) =>
    ask({
      title: `Forget ${room}?`,
      body: h("p", `This removes ${count(scans, "scan")} from the survey for good.`),
      confirm: "Forget room",
      isDangerous: true,
      async submit() {
        await removeScans(site, { room });
        await onChange();
      },
    });

  const roomRow = (each) =>
    row(
      { glyph: "room", title: each.room, detail: count(each.scans, "scan") },
      wanted.has(each.room) && badge("Needs more", "warning"),
      button("Add scans", () => start(each.room), {
        kind: "small",
        disabled: !isIdle,
        "aria-label": `Add scans to ${each.room}`,
      }),
      each.scans > 0 && iconButton("trash", `Forget ${each.room}`, () => forget(each)),
    );

  function recording() {
    const [text, ...buttons] = guidance(record);
    return h("div.stack", h("p", { role: "status" }, text), h("div.buttons", buttons));
  }

  const naming = () =>
    form(
      ({ room }) => start(room.trim()),
      field("Which room are you in?", {
        name: "room",
        required: true,
        pattern: ".*\\S.*",
        placeholder: "Kitchen",
        disabled: !isIdle,
      }),
      submitButton("Start scanning", "primary", !isIdle),
    );

  return h(
    "div.sheet",
    section(
      "Survey by room",
      {
        text: isPaired
          ? "Name the room you are in, and carry the device around it."
          : "Pair a device first.",
      },
      h("div.card", record.take.value ? recording() : naming()),
      rooms.length > 0 && list(rooms.map(roomRow)),
    ),
  );
}
