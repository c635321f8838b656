// Which site is shown, and making a new one.

import { client, path, server } from "../core/api.js";
import { cell, derived, resource, switchOn } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { go, link, route } from "../core/route.js";
import { stored } from "../core/stored.js";
import { loaded } from "../ui/content.js";
import { button, field, form, submitButton } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { frame } from "./frame.js";
import { gate, signOut } from "./signin.js";

const SITES_EVERY_MS = 15_000;
const SITE_EVERY_MS = 2000;
const FLOORS_EVERY_MS = 10_000;
const lastSite = stored("site");

const nameField = () =>
  field("Site name", {
    name: "name",
    required: true,
    maxlength: 64,
    placeholder: "Head office",
    hint: "Letters, digits, spaces and - _ .",
  });

const signOutButton = () => button("Sign out", signOut, { kind: "quiet" });

export function showSites(root, me, signal) {
  if (me.role === "device") {
    const text =
      "It can send scans, but it cannot open this page. Ask an admin for a viewer’s or surveyor’s token.";
    return root.replaceChildren(gate("This is a device’s token", text, signOutButton()));
  }
  const sites = resource(signal, () => server.get("/sites"), SITES_EVERY_MS);
  const create = async ({ name }) => {
    const made = await server.post("/sites", { name: name.trim() });
    go(made.name, "setup");
    await sites.reload();
  };
  const ownsAll = me.role === "admin" && me.site === null;
  const askForNew = () =>
    ask({ title: "New site", body: nameField(), confirm: "Create site", submit: create });

  const name = derived(signal, [sites, route], () => {
    const named = (wanted) =>
      sites.value?.find((site) => site.name.toLowerCase() === wanted?.toLowerCase());
    return (
      sites.value &&
      ((named(route.value.site) ?? named(lastSite.value) ?? sites.value[0])?.name ?? null)
    );
  });
  switchOn(signal, name, (shown) => {
    if (name.value === undefined) {
      root.replaceChildren(
        h(
          "main.gate",
          region(shown, [sites], () => loaded(sites, () => null)),
        ),
      );
    } else if (name.value !== null) {
      lastSite.set(name.value);
      root.replaceChildren(
        frame(openSite(name.value, { me, sites, ownsAll, askForNew }, shown), shown),
      );
    } else if (ownsAll) {
      const text = "A site is one home, building or campus, with its own plans, devices and map.";
      root.replaceChildren(
        gate(
          "Create your first site",
          text,
          form(create, nameField(), submitButton("Create site")),
          signOutButton(),
        ),
      );
    } else {
      root.replaceChildren(
        gate("No site yet", "An admin has to create one first.", signOutButton()),
      );
    }
  });
}

/** All that the screens of one site share. */
function openSite(name, session, signal) {
  const api = client(path`v1/sites/${name}`);
  const info = resource(signal, () => api.get(""), SITE_EVERY_MS);
  return {
    ...session,
    name,
    api,
    info,
    floors: resource(signal, () => api.get("/floors"), FLOORS_EVERY_MS),
    floorId: cell(null),
    isAdmin: session.me.role === "admin",
    link: (...parts) => link(name, ...parts),
    async change(settings) {
      await api.patch("", settings);
      await info.reload();
    },
  };
}
