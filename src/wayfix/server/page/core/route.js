// The address: #/SITE/SCREEN/TAB.

import { cell } from "./cells.js";

function parse() {
  try {
    const [, site, screen, tab] = location.hash.split("/").map(decodeURIComponent);
    return { site, screen, tab };
  } catch {
    return {}; // A mangled address leads to the first screen.
  }
}

export const route = cell(parse());
addEventListener("hashchange", () => route.set(parse()));

export const link = (...parts) => `#/${parts.map(encodeURIComponent).join("/")}`;

export function go(...parts) {
  location.hash = link(...parts);
}

/** The server's address as this browser reaches it, with a proxy's prefix. */
export const serverUrl = () => new URL(".", location.href).href;
