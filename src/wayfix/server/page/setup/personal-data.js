// Handing over, or erasing, all that is stored about one device.

import { path, query } from "../core/api.js";
import { h } from "../core/dom.js";
import { iconButton } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { download } from "../ui/files.js";
import { toast } from "../ui/toast.js";

export const personalDataButtons = (site, device) => [
  iconButton("download", `Export ${device}`, async () =>
    download(await site.api.blob(`/export${query({ device })}`), `${device}.jsonl`),
  ),
  iconButton("trash", `Erase ${device}`, () =>
    ask({
      title: `Erase ${device}?`,
      body: h(
        "p",
        "Its history and its own tokens are deleted for good. Its survey scans stay, without its name or times.",
      ),
      confirm: "Erase",
      isDangerous: true,
      async submit() {
        await site.api.delete(path`/devices/${device}`);
        toast(`Erased ${device}.`);
      },
    }),
  ),
];
