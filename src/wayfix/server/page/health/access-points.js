import { query } from "../core/api.js";
import { cell, derived } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { contains, count, joined } from "../core/words.js";
import { workspace } from "../plan/stage.js";
import { empty, firstOf, list, loaded, row, section } from "../ui/content.js";
import { button, field as textField, iconButton, searchBox } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";
import { fieldStage, noMapYet, perMap } from "./field-stage.js";

const MOST_ROWS = 40;
const LEVELS = { poor: -90, good: -40, words: (dbm) => `${Math.round(dbm)} dBm`.replace("-", "−") };

export function accessPointsTab(site, signal) {
  const health = perMap(site, signal, () => site.api.get("/health"));
  const [sought, wanted] = [cell(""), cell(null)];
  const used = () => health.value?.access_points.filter(({ ignored }) => !ignored) ?? [];
  const chosen = derived(
    signal,
    [health, wanted],
    () => (used().find(({ id }) => id === wanted.value) ?? used()[0])?.id,
  );
  const levels = perMap(site, signal, async () =>
    chosen.value
      ? { ap: chosen.value, ...(await site.api.get(`/signal${query({ ap: chosen.value })}`)) }
      : null,
  );
  chosen.watch(levels.reload, signal);

  const places = derived(signal, [health], () => health.value?.accuracy ?? []);
  const field = derived(signal, [levels], () => {
    const { ap, spacing, points = [] } = levels.value ?? {};
    const placed = points
      .filter(({ x }) => x != null)
      .map((point) => ({ ...point, value: point.dbm }));
    return placed.length ? { ...LEVELS, title: ap, spacing, points: placed } : null;
  });

  const view = fieldStage(site, signal, {
    field,
    places,
    textCells: [health, levels, site.info],
    instead: () =>
      !field.value &&
      loaded(health, ({ version }) =>
        version === null ? noMapYet(site) : loaded(levels, levelsByRoom),
      ),
  });
  const loudest = () => field.value.points.reduce((a, b) => (a.value >= b.value ? a : b));
  derived(signal, [field], () => field.value?.title).watch(
    () => field.value && view.turnTo(loudest()),
    signal,
  );

  const usedRow = ({ id, scans, strongest }) =>
    row(
      {
        title: id,
        detail: joined(
          count(scans, "scan"),
          strongest != null && `up to ${LEVELS.words(strongest)}`,
        ),
        choose: () => wanted.set(id),
        isChosen: id === chosen.value,
      },
      site.isAdmin && iconButton("ignore", `Ignore ${id}`, () => setIgnored(site, id, true)),
    );

  return workspace(
    view.element,
    region(signal, [site.info], () => ignoreList(site)),
    section(
      "In use",
      {},
      searchBox("Search access points", sought),
      region(signal, [health, sought, chosen], () =>
        loaded(health, () =>
          firstOf(
            used().filter(({ id }) => contains(id, sought.value)),
            MOST_ROWS,
            usedRow,
          ),
        ),
      ),
    ),
  );
}

function levelsByRoom(levels) {
  if (!levels?.points.length)
    return empty(
      "signal",
      "No signal to show",
      "The map does not expect to hear this access point anywhere.",
    );
  const roomRow = ({ room, dbm }, index) =>
    row(
      { key: index, title: room, detail: LEVELS.words(dbm) },
      h("progress", {
        max: LEVELS.good - LEVELS.poor,
        value: dbm - LEVELS.poor,
        "aria-hidden": true,
      }),
    );
  return h(
    "div.sheet",
    section(
      levels.ap,
      { text: "How loud it is in each room." },
      list([...levels.points].sort((a, b) => b.dbm - a.dbm).map(roomRow)),
    ),
  );
}

async function setIgnored(site, id, isIgnored) {
  const others = (await site.api.get("")).ignored.filter(
    (each) => each.toLowerCase() !== id.toLowerCase(),
  );
  await site.change({ ignored: isIgnored ? [...others, id] : others });
  toast(isIgnored ? `Ignoring ${id}.` : `Using ${id} again.`, {
    undo: () => setIgnored(site, id, !isIgnored),
  });
}

function ignoreList(site) {
  const { ignored } = site.info.value;
  const add = () =>
    ask({
      title: "Ignore an access point",
      body: textField("Address or name", {
        name: "ap",
        required: true,
        placeholder: "02:00:00:00:00:01",
      }),
      confirm: "Ignore",
      submit: ({ ap }) => setIgnored(site, ap.trim(), true),
    });
  const ignoredRow = (id) =>
    row(
      { title: id },
      site.isAdmin &&
        button("Use again", () => setIgnored(site, id, false), {
          kind: "small",
          "aria-label": `Use ${id} again`,
        }),
    );
  return section(
    "Ignored",
    {
      action:
        site.isAdmin &&
        button("Add", add, {
          kind: "small",
          glyph: "plus",
          "aria-label": "Ignore an access point",
        }),
    },
    ignored.length
      ? list(ignored.map(ignoredRow))
      : h("p.muted", "None. Phone hotspots and other things that move belong here."),
  );
}
