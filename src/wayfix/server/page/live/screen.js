import { cell, derived, resource } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { contains, number } from "../core/words.js";
import { demoCard } from "../health/demo.js";
import { distance, isScaled, placedOn } from "../plan/geometry.js";
import { floorChoice, prompt, stage, workspace } from "../plan/stage.js";
import { empty, figures, loaded, section } from "../ui/content.js";
import { linkButton, searchBox, segments } from "../ui/controls.js";
import { isPresent, watchCrowd } from "./crowd.js";
import { drawDots } from "./dots.js";
import { deviceCard, deviceList, occupancy, roomCards } from "./lists.js";

const TAP_REACH_PX = 24;
const GROUPINGS = [
  ["rooms", "Rooms"],
  ["devices", "Devices"],
];

export function liveScreen(site, signal) {
  const { tracks, sightings } = watchCrowd(site, signal);
  const coverage = resource(signal, () => site.api.get("/coverage"));
  const [sought, chosenName, grouping] = [cell(""), cell(null), cell(null)];
  const matches = (fix) => contains(fix.device, sought.value) || contains(fix.room, sought.value);
  const found = derived(signal, [sightings, sought], () => (sightings.value ?? []).filter(matches));
  const places = derived(signal, [sightings, coverage], () => [
    ...(coverage.value?.spots ?? []),
    ...(sightings.value ?? []),
  ]);
  const { floors, floor, turnTo } = floorChoice(site, signal, places);
  const chosen = () => tracks.value.get(chosenName.value?.toLowerCase())?.fix;
  const isByRoom = derived(signal, [places, floor], () => {
    const hasPositions = places.value.some(({ x }) => x != null);
    return (
      !hasPositions && (!isScaled(floor.value) || places.value.some(({ room }) => room != null))
    );
  });

  function choose(fix) {
    chosenName.set(fix?.device ?? null);
    if (fix?.x == null) return;
    turnTo(fix);
    view.reveal(fix);
  }

  function board() {
    const names = (coverage.value?.rooms ?? [])
      .map(({ room }) => room)
      .filter((room) => contains(room, sought.value));
    const rooms = occupancy(found.value, names);
    if (rooms.length || sought.value)
      return h("div.sheet.wide", roomCards("ul.board", rooms, chosenName.value, choose));
    return empty(
      "live",
      ...(nextStep(site, sightings.value) ?? [
        "Nobody is in a known room",
        "Devices appear here as their scans arrive.",
      ]),
    );
  }

  const view = stage(site, signal, {
    floors,
    floor,
    places,
    textCells: [found, isByRoom, chosenName, coverage, site.info],
    paint: (pen, shown) => pen.zones(shown.zones),
    animate(pen, shown, nowMs) {
      const all = tracks.value.values();
      return drawDots(
        pen,
        shown,
        sought.value ? [...all].filter(({ fix }) => matches(fix)) : all,
        chosenName.value,
        nowMs,
      );
    },
    pick(point, metresPerPx) {
      const near = placedOn(floor.value, found.value).filter(
        (fix) => distance(fix, point) < TAP_REACH_PX * metresPerPx,
      );
      choose(near.sort((a, b) => distance(a, point) - distance(b, point))[0]);
    },
    instead: () => isByRoom.value && loaded(sightings, board),
    overlay() {
      const [title, , action] = (sightings.value && nextStep(site, sightings.value)) ?? [];
      return title && prompt(`${title}.`, action);
    },
  });
  for (const source of [tracks, chosenName, found]) source.watch(view.wake, signal);
  sightings.watch(() => {
    // Until the user chooses a floor, open one that someone is on.
    const someone = sightings.value.find(({ x }) => x != null);
    if (site.floorId.value !== null || !someone) return;
    turnTo(placedOn(floor.value, sightings.value)[0] ?? someone);
  }, signal);
  const chosenFloor = derived(
    signal,
    [sightings, chosenName],
    () => chosen()?.x != null && JSON.stringify([chosen().building, chosen().floor]),
  );
  chosenFloor.watch(() => chosenFloor.value && turnTo(chosen()), signal);

  function summary(all) {
    const present = all.filter(isPresent);
    return figures(
      ["Here now", number(present.filter(({ known }) => known).length)],
      ["Rooms in use", number(occupancy(present).length)],
      ["Not located", number(present.filter(({ known }) => !known).length)],
    );
  }

  function listing() {
    const rooms = isByRoom.value ? [] : occupancy(found.value);
    const shown = rooms.length && !sought.value ? (grouping.value ?? "rooms") : "devices";
    return [
      rooms.length > 0 && !sought.value && segments("List", GROUPINGS, shown, grouping.set),
      shown === "rooms"
        ? roomCards("ul.list.rooms", rooms, chosenName.value, choose)
        : deviceList([...found.value], chosenName.value, choose),
      sought.value && !found.value.length && h("p.muted", "No device matches."),
    ];
  }

  return workspace(
    view.element,
    region(signal, [sightings, chosenName], () => [
      chosen() && deviceCard(site, chosen(), choose),
      loaded(sightings, summary),
    ]),
    demoCard(site, signal),
    section(
      "Who is where",
      {},
      searchBox("Search devices and rooms", sought),
      region(signal, [found, grouping, chosenName, isByRoom], listing),
    ),
  );
}

/** [title, text, button] while there is nothing to watch. */
function nextStep(site, sightings) {
  const action = (text, ...to) =>
    site.isAdmin && linkButton(text, site.link(...to), "primary small");
  const { model_version, learning, problem } = site.info.value;
  if (model_version === null && learning && !problem)
    return ["Learning the map", "Devices appear here once it is ready."];
  if (!sightings.length)
    return [
      "No device has sent a scan yet",
      "Devices appear here as their scans arrive.",
      action("Connect a device", "setup", "devices"),
    ];
  if (model_version === null)
    return [
      "Nothing learned yet",
      "Scans are arriving. A survey lets wayfix place them.",
      action("Start surveying", "survey"),
    ];
  return null;
}
