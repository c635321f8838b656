// Getting a text from this screen onto another device.

import { server } from "../core/api.js";
import { h } from "../core/dom.js";
import { serverUrl } from "../core/route.js";
import { notice } from "./content.js";
import { button } from "./controls.js";

const QUIET_MODULES = 4;

export async function qrCode(text, label) {
  const { size, rows } = await server.post("/qr", { text });
  const d = rows
    .flatMap((modules, y) =>
      [...modules.matchAll(/1+/g)].map(
        (run) => `M${run.index} ${y}h${run[0].length}v1H${run.index}z`,
      ),
    )
    .join("");
  const side = size + 2 * QUIET_MODULES;
  const viewBox = `${-QUIET_MODULES} ${-QUIET_MODULES} ${side} ${side}`;
  return h("svg.qr", { viewBox, role: "img", "aria-label": label }, h("path", { d }));
}

export function copyable(label, text) {
  const code = h(
    "code",
    { role: "textbox", "aria-readonly": true, "aria-label": label, tabindex: 0 },
    text,
  );
  const copy = button(
    "Copy",
    () => {
      getSelection().selectAllChildren(code);
      // navigator.clipboard exists only over HTTPS, and many sites are served on a plain LAN.
      if (document.execCommand("copy")) copy.lastChild.data = "Copied";
    },
    { glyph: "copy", kind: "small", "aria-label": `Copy: ${label}` },
  );
  return h("div.copyable", h("header", h("span", label), copy), code);
}

export function loopbackWarning() {
  const { hostname } = new URL(serverUrl());
  const isLoopback = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/.test(hostname);
  return (
    isLoopback &&
    notice(
      "warning",
      `A phone cannot reach ${hostname}: it means “this computer”. Start the server with --host 0.0.0.0 and open this page by the computer’s network address; “wayfix token link” signs you in there.`,
    )
  );
}
