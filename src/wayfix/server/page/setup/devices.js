import { cell, resource } from "../core/cells.js";
import { nowS } from "../core/clock.js";
import { h, region } from "../core/dom.js";
import { byName, contains } from "../core/words.js";
import { condition, isSending, lastScan } from "../survey/scanners.js";
import { badge, empty, firstOf, loaded, row, section } from "../ui/content.js";
import { button, searchBox } from "../ui/controls.js";
import { addDevice } from "./add-device.js";
import { personalDataButtons } from "./personal-data.js";

const EVERY_MS = 2000;
const MOST_ROWS = 50;
const SEARCH_FROM = 8;

export function devicesTab(site, signal) {
  const devices = resource(
    signal,
    async () =>
      (await site.api.get("/devices")).map((each) => ({ ...each, age: nowS() - each.time })),
    EVERY_MS,
  );
  const sought = cell("");

  function deviceRow(scanner) {
    const { word, advice } = condition(scanner);
    return row(
      { glyph: "device", title: scanner.device, detail: lastScan(scanner) },
      badge(word, isSending(scanner) && (advice ? "warning" : "good")),
      personalDataButtons(site, scanner.device),
    );
  }

  const table = (all) =>
    all.length
      ? [
          (all.length >= SEARCH_FROM || sought.value) && searchBox("Search devices", sought),
          firstOf(
            all
              .filter(({ device }) => contains(device, sought.value))
              .sort((a, b) => byName(a.device, b.device)),
            MOST_ROWS,
            deviceRow,
          ),
        ]
      : empty(
          "device",
          "No device has sent a scan",
          "Add a phone or a laptop. It appears here with its first scan.",
        );

  return h(
    "div.document",
    section(
      "Devices",
      {
        text: "Phones and computers that send the Wi-Fi signals they hear.",
        action: button("Add a device", () => addDevice(site), { kind: "primary", glyph: "plus" }),
      },
      region(signal, [devices, sought], () => loaded(devices, table)),
    ),
  );
}
