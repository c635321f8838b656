// Starts the page: signs in, then hands over to the shell.

import { connected, server, token } from "./core/api.js";
import { resource, switchOn } from "./core/cells.js";
import { setClock } from "./core/clock.js";
import { h, region } from "./core/dom.js";
import { signInScreen, takeCredentialsFromAddress } from "./shell/signin.js";
import { showSites } from "./shell/sites.js";
import { loaded } from "./ui/content.js";
import { closeDialogs } from "./ui/dialog.js";
import { icon } from "./ui/icons.js";

const forever = new AbortController().signal;
const root = document.getElementById("app");

document
  .getElementById("connection")
  .append(
    region(
      forever,
      [connected],
      () => !connected.value && h("p", icon("alert"), "Connection lost. Trying again…"),
    ),
  );

addEventListener("hashchange", takeCredentialsFromAddress);
await takeCredentialsFromAddress();

switchOn(forever, token, (signal) => {
  closeDialogs();
  if (!token.value) return root.replaceChildren(signInScreen(signal));
  const me = resource(signal, async () => {
    const found = await server.get("/me");
    if (found.role !== "device") await setClock();
    return found;
  });
  root.replaceChildren(
    h(
      "main.gate",
      region(signal, [me], () => loaded(me, () => null)),
    ),
  );
  me.watch(() => me.value && showSites(root, me.value, signal), signal);
});
