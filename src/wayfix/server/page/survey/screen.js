import { cell, derived, resource } from "../core/cells.js";
import { setClock } from "../core/clock.js";
import { region } from "../core/dom.js";
import { coordinates, floorName, joined, number } from "../core/words.js";
import { isOn, isScaled, placedOn } from "../plan/geometry.js";
import { floorChoice, prompt, stage, workspace } from "../plan/stage.js";
import { figures, list, loaded, notice, row, section } from "../ui/content.js";
import { button, linkButton, segments } from "../ui/controls.js";
import { toast } from "../ui/toast.js";
import { byRoom } from "./by-room.js";
import { guidance } from "./guidance.js";
import { pairing } from "./pairing.js";
import { recorder } from "./recorder.js";

const COVERAGE_EVERY_MS = 15_000;
const CLOCK_EVERY_MS = 60_000;
const SPOT_REACH_M = 2.2;
const MOST_NEXT = 3;
const MOST_RECENT = 8;
const MODES = [
  ["stand", "Stand"],
  ["walk", "Walk"],
  ["room", "By room"],
];
const FIRST_STEPS = {
  stand: "Tap the plan where you are standing.",
  walk: "Tap where you are, then walk at a steady pace.",
};

export function surveyScreen(site, signal) {
  resource(signal, setClock, CLOCK_EVERY_MS);
  const coverage = resource(signal, () => site.api.get("/coverage"), COVERAGE_EVERY_MS);
  const refresh = () => Promise.all([coverage.reload(), site.info.reload()]);
  const spots = derived(signal, [coverage], () => coverage.value?.spots ?? []);
  const { floors, floor } = floorChoice(site, signal, spots);
  const pair = pairing(site, signal);
  const isPaired = derived(signal, [pair.scanner], () => Boolean(pair.scanner.value));
  const record = recorder(site, pair.scanner, signal, refresh);
  const wantedMode = cell("stand");
  const mode = derived(signal, [wantedMode, floor], () =>
    isScaled(floor.value) ? wantedMode.value : "room",
  );
  const nextSpots = () => placedOn(floor.value, coverage.value?.next ?? []).slice(0, MOST_NEXT);
  for (const source of [mode, site.floorId])
    source.watch(() => (record.take.value?.scans ? record.finish() : record.cancel()), signal);

  const view = stage(site, signal, {
    floors,
    floor,
    cells: [coverage, record.take],
    textCells: [mode, isPaired],
    pick: (point) =>
      isPaired.value
        ? record.tap(floor.value, point, mode.value === "walk")
        : toast("Pair a device first.", { isError: true }),
    paint: (pen, shown) =>
      paint(pen, shown, placedOn(shown, spots.value), nextSpots(), record.take.value),
    instead: () =>
      mode.value === "room" && byRoom(site, record, isPaired.value, coverage.value, refresh),
    overlay: () =>
      record.take.value
        ? prompt(...guidance(record))
        : prompt(isPaired.value ? FIRST_STEPS[mode.value] : "Pair a device to begin."),
  });

  const method = () =>
    isScaled(floor.value)
      ? segments("How to survey", MODES, mode.value, wantedMode.set)
      : notice(
          "info",
          "Without a scaled plan, wayfix learns rooms by name.",
          site.isAdmin && linkButton("Add a plan", site.link("setup", "floors"), "small"),
        );

  const nextRow = (spot, index) =>
    row({
      key: index,
      glyph: "target",
      title: `${index + 1}. ${spot.room ?? "Open floor"}`,
      detail: joined(floorName(spot), coordinates(spot)),
      choose: () => view.reveal(spot),
    });

  const progress = ({ rooms }) => [
    section(
      "Coverage",
      {},
      figures(
        ["Scans", number(site.info.value.survey_scans)],
        ["Spots", spots.value.length ? number(spots.value.length) : "–"],
        [
          "Rooms",
          rooms.length ? `${rooms.filter(({ scans }) => scans).length} of ${rooms.length}` : "–",
        ],
      ),
      site.info.value.problem && notice("warning", site.info.value.problem),
    ),
    mode.value !== "room" &&
      nextSpots().length > 0 &&
      section("Where next", {}, list(nextSpots().map(nextRow))),
  ];

  const savedRow = (entry) =>
    row(
      { key: entry.batch, ...entry },
      button("Undo", () => record.undo(entry), {
        kind: "small",
        glyph: "undo",
        "aria-label": `Undo ${entry.title}`,
      }),
    );

  return workspace(
    view.element,
    region(signal, [mode, floor], method),
    region(signal, [...pair.cells, record.take], () => pair.render(Boolean(record.take.value))),
    region(signal, [coverage, site.info, mode, floor], () => loaded(coverage, progress)),
    region(
      signal,
      [record.saved],
      () =>
        record.saved.value.length > 0 &&
        section("Just added", {}, list(record.saved.value.slice(0, MOST_RECENT).map(savedRow))),
    ),
  );
}

function paint(pen, floor, spots, next, take) {
  pen.zones(floor.zones);
  pen.discs(spots, SPOT_REACH_M * pen.camera.pxPerM, { fill: "good", fillAlpha: 0.11 });
  pen.discs(spots, Math.min(3, Math.max(1.2, pen.camera.pxPerM / 8)), { fill: "good" });
  next.forEach((spot, index) => {
    pen.disc(spot, 11, {
      fill: "surface",
      stroke: "warning",
      width: 2,
      dashes: index ? [3, 4] : [],
    });
    pen.text(spot, index + 1, "warning");
  });
  if (!take || take.place.room || !isOn(floor, take.place)) return;
  pen.line(take.taps, { stroke: "accent", width: 3 });
  pen.disc(take.taps.at(-1), 18, { fill: "accent", fillAlpha: 0.2 });
  for (const tap of take.taps) pen.marker(tap);
}
