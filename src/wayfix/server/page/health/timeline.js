// Every version of the map, with what was found and done to make it.

import { resource } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { count, date, floorName, joined, percent } from "../core/words.js";
import { badge, loaded, notice, section } from "../ui/content.js";
import { button, iconButton } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { download } from "../ui/files.js";
import { toast } from "../ui/toast.js";
import { noMapYet } from "./field-stage.js";

const EVERY_MS = 4000;
const MOST_LISTED = 50;
const CAUSES = {
  imported: "Imported from a file",
  survey: "Learned from the survey",
  traffic: "Adapted to everyday scans",
};
const FINDINGS = {
  gone: "No longer used, but kept in case they return.",
  back: "Used again.",
  new: "Now used.",
  renamed: "The old map carries over.",
  moved: "Mapped again.",
  shifted: "Their power changed, and the map is corrected.",
  travelling: "They move about, like a phone’s hotspot, and are not used.",
};

export function timelineTab(site, signal) {
  const versions = resource(signal, () => site.api.get("/models"), EVERY_MS);
  site.info.watch(versions.reload, signal);

  async function lookNow() {
    await site.api.post("/adapt");
    toast("Looking at recent scans. Anything found will appear here.");
  }

  const resume = () =>
    site.isAdmin &&
    button("Resume updates", () => site.change({ paused: false }), { kind: "small" });
  const timeline = (all) => {
    const { paused, problem } = site.info.value;
    if (!all.length) return noMapYet(site);
    return section(
      "What changed",
      {
        text: "wayfix watches everyday scans for routers that come, go or move, and updates the map.",
        action: site.isAdmin && !paused && button("Check now", lookNow, { glyph: "refresh" }),
      },
      paused && notice("warning", "Updates are paused, so the map stays as it is.", resume()),
      problem && notice("warning", problem),
      h(
        "ol.timeline",
        all.map((each) => entry(site, each)),
      ),
    );
  };
  return h(
    "div.document",
    region(signal, [versions, site.info], () => loaded(versions, timeline)),
  );
}

function entry(
  site,
  { version, created, cause, active, restorable, promoted, verdict, summary, changes },
) {
  const rollBack = () =>
    ask({
      title: `Roll back to version ${version}?`,
      body: h("p", "It is used from now on, and updates pause until you resume them."),
      confirm: "Roll back",
      async submit() {
        await site.api.post("/rollback", { version });
        await site.info.reload();
      },
    });
  const save = async () =>
    download(await site.api.blob(`/models/${version}/file`), `${site.name} ${version}.wayfix`);
  return h(
    "li",
    { "data-key": version, class: active && "active", "aria-label": `Version ${version}` },
    h(
      "div.card.stack",
      h(
        "header",
        h(
          "div",
          h(
            "h3",
            CAUSES[cause],
            active && badge("In use", "good"),
            !promoted && badge("Not adopted", "warning"),
          ),
          h("small", `Version ${version} · ${date(created)}`),
        ),
        restorable &&
          site.isAdmin &&
          !active &&
          button("Roll back", rollBack, { kind: "small", glyph: "undo" }),
        restorable && iconButton("download", `Download version ${version}`, save),
      ),
      h("div", h("p", summary), h("small", verdict)),
      changes && findings(changes),
    ),
  );
}

function findings(changes) {
  const line = (item) => {
    const [old, ap] = Array.isArray(item) ? item : [null, item];
    return h("li", h("code", old ? `${old} → ${ap}` : ap), h("small", changes.evidence[ap]));
  };
  const kinds = Object.entries(FINDINGS).filter(([kind]) => changes[kind]?.length);
  return [
    kinds.length > 0 &&
      h(
        "div.findings",
        kinds.map(([kind, done]) =>
          h(
            "details",
            h("summary", badge(`${changes[kind].length} ${kind}`, "accent"), h("span", done)),
            h(
              "ul",
              changes[kind].slice(0, MOST_LISTED).map(line),
              changes[kind].length > MOST_LISTED &&
                h("li", count(changes[kind].length - MOST_LISTED, "other")),
            ),
          ),
        ),
      ),
    (changes.resurvey ?? []).map((area) =>
      notice(
        "warning",
        joined(
          "Needs a new survey",
          floorName(area),
          `${percent(area.remaining_share)} of the surveyed signal remains`,
        ),
      ),
    ),
  ];
}
