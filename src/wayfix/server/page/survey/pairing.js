// Choosing the device that the surveyor carries.

import { cell, derived } from "../core/cells.js";
import { h } from "../core/dom.js";
import { stored } from "../core/stored.js";
import { contains } from "../core/words.js";
import { addDevice } from "../setup/add-device.js";
import { badge, firstOf, list, loaded, notice, row, section } from "../ui/content.js";
import { button, searchBox } from "../ui/controls.js";
import { condition, isSending, lastScan, watchScanners } from "./scanners.js";

const MOST_ROWS = 5;

export function pairing(site, signal) {
  const scanners = watchScanners(site, signal);
  const paired = stored(`paired:${site.name}`);
  const sought = cell("");
  const scanner = derived(signal, [scanners, paired], () =>
    scanners.value?.find(({ device }) => device === paired.value),
  );

  function offer(all) {
    const sending = all.filter(isSending);
    const candidate = (each) =>
      row(
        { glyph: "device", title: each.device, detail: lastScan(each) },
        button("Pair", () => (sought.set(""), paired.set(each.device)), {
          kind: "primary small",
          "aria-label": `Pair with ${each.device}`,
        }),
      );
    return [
      (sending.length > MOST_ROWS || sought.value) && searchBox("Search devices", sought),
      sending.length
        ? firstOf(
            sending.filter(({ device }) => contains(device, sought.value)),
            MOST_ROWS,
            candidate,
          )
        : h("p.waiting", "Waiting for a device to send scans…"),
      site.isAdmin
        ? h(
            "div.buttons",
            button("Add a device", () => addDevice(site), { kind: "small", glyph: "plus" }),
          )
        : h("p.muted.small", "An admin can add your device."),
    ];
  }

  function render(isRecording) {
    if (!scanner.value) {
      const text = "A browser cannot scan Wi-Fi. Choose the device that you will carry.";
      return section("Pair a device", { text }, loaded(scanners, offer));
    }
    const { word, advice } = condition(scanner.value);
    return section(
      "Paired device",
      {
        action: button("Change", () => paired.set(null), {
          kind: "quiet small",
          disabled: isRecording,
        }),
      },
      list(
        row(
          { glyph: "device", title: paired.value, detail: lastScan(scanner.value) },
          badge(word, advice ? "warning" : "good dotted"),
        ),
      ),
      h("div.region", { role: "status" }, advice && notice("warning", advice)),
    );
  }

  return { scanner, render, cells: [scanners, scanner, sought] };
}
