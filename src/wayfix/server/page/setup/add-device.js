import { h, region } from "../core/dom.js";
import { serverUrl } from "../core/route.js";
import { condition, isSending, lastScan, watchScanners } from "../survey/scanners.js";
import { notice } from "../ui/content.js";
import { choices, field } from "../ui/controls.js";
import { ask, tell } from "../ui/dialog.js";
import { copyable, loopbackWarning, qrCode } from "../ui/share.js";
import { CLIENTS } from "./clients.js";

export const addDevice = (site) =>
  ask({
    title: "Add a device",
    confirm: "Continue",
    body: [
      field("Device name", { name: "device", required: true, placeholder: "Survey phone" }),
      choices("Kind of device", "kind", CLIENTS),
    ],
    async submit({ device, kind }) {
      const client = CLIENTS.find(({ value }) => value === kind);
      const made = await site.api.post("/tokens", { role: client.role ?? "device", device: device.trim() });
      const given = { ...made, serverUrl: serverUrl(), siteUrl: serverUrl() + site.api.prefix, site: site.name };
      const line = client.line(given);
      const open = new AbortController();
      const shown = tell(
        `Connect ${made.device}`,
        loopbackWarning(),
        h("p", client.steps),
        h("div.share", await qrCode(line, "The line as a QR code"), copyable(client.label ?? "Line to paste", line)),
        Object.entries(client.extras?.(given) ?? {}).map(([label, text]) => copyable(label, text)),
        h("p.muted.small", "The line holds this device’s token, which is shown only now."),
        firstScan(site, made.device, open.signal),
      );
      shown.addEventListener("abort", () => open.abort());
    },
  });

function firstScan(site, device, signal) {
  const scanners = watchScanners(site, signal);
  return region(signal, [scanners], () => {
    const scanner = scanners.value?.find((each) => each.device.toLowerCase() === device.toLowerCase());
    if (!scanner || !isSending(scanner)) return h("p.waiting", { role: "status" }, "Waiting for its first scan…");
    const { advice } = condition(scanner);
    return advice ? notice("warning", advice) : notice("good", `Scans are arriving: ${lastScan(scanner)}`);
  });
}
