// The navigation around a site's screens.

import { derived, switchOn } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { go, route } from "../core/route.js";
import { badge, loaded } from "../ui/content.js";
import { iconButton, select } from "../ui/controls.js";
import { closeDialogs } from "../ui/dialog.js";
import { icon } from "../ui/icons.js";
import { switchTheme } from "../ui/theme.js";
import { SCREENS } from "./screens.js";
import { brand, signOut } from "./signin.js";

export function frame(site, signal) {
  const screens = SCREENS.filter(({ roles }) => roles.includes(site.me.role));
  let home; // Chosen once, so that the screen does not change under the user when a map appears.
  const screen = derived(signal, [route, site.info, site.floors], () => {
    if (!site.info.value || !site.floors.value) return null;
    const { model_version, learning } = site.info.value;
    home ??= site.isAdmin && model_version === null && !learning ? screens.at(-1) : screens[0];
    return screens.find(({ id }) => id === route.value.screen) ?? home;
  });
  const tabs = () => screen.value?.tabs ?? [];
  const tab = derived(
    signal,
    [screen, route],
    () => tabs().find(({ id }) => id === route.value.tab) ?? tabs()[0],
  );

  const content = h("div.content");
  switchOn(signal, tab, (shown) => {
    closeDialogs();
    document.title = [screen.value?.title, site.name, "wayfix"].filter(Boolean).join(" · ");
    const waiting = () =>
      h(
        "div.document",
        loaded(site.info, () => loaded(site.floors, () => null)),
      );
    content.replaceChildren(
      tab.value?.show(site, shown) ?? region(shown, [site.info, site.floors], waiting),
    );
  });

  const current = (isCurrent) => (isCurrent ? "page" : null);
  const screenLink = (each) =>
    h(
      "a",
      { href: site.link(each.id), "aria-current": current(each === screen.value) },
      icon(each.glyph),
      each.title,
    );
  const tabLink = (each) =>
    h(
      "a",
      { href: site.link(screen.value.id, each.id), "aria-current": current(each === tab.value) },
      each.title,
    );

  return h(
    "div.frame",
    h(
      "header.top",
      brand(),
      region(signal, [site.sites], () => sitePicker(site)),
    ),
    h(
      "nav.screens",
      { "aria-label": "Screens" },
      region(signal, [screen], () => screens.map(screenLink)),
    ),
    h(
      "aside.account",
      { "aria-label": "Account" },
      h("span.role", site.me.role),
      iconButton("theme", "Switch between light and dark", switchTheme),
      iconButton("leave", "Sign out", signOut),
    ),
    h(
      "main",
      region(signal, [tab, site.info], () =>
        h(
          "header.heading",
          h("h1", screen.value?.title ?? site.name),
          tabs().length > 1 &&
            h("nav.tabs", { "aria-label": screen.value.title }, tabs().map(tabLink)),
          h("div.states", site.me.demo && badge("Simulated"), mapState(site.info.value)),
        ),
      ),
      content,
    ),
  );
}

function sitePicker(site) {
  const names = site.sites.value.map(({ name }) => [name, name]);
  return h(
    "div.site-picker",
    select("Site", names, site.name, (name) => go(name)),
    site.ownsAll && iconButton("plus", "New site", site.askForNew),
  );
}

function mapState(info) {
  if (!info) return null;
  if (info.problem) return badge("Learning failed", "warning dotted");
  if (info.paused) return badge("Updates paused", "warning dotted");
  if (info.learning) return badge("Learning", "accent dotted");
  return info.model_version === null
    ? badge("No map yet", "dotted")
    : badge(`Map version ${info.model_version}`, "good dotted");
}
