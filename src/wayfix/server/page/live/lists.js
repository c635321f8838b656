// Devices in words: by room, one by one, and the chosen one in full.

import { h } from "../core/dom.js";
import {
  ago,
  byName,
  coordinates,
  count,
  floorName,
  joined,
  metres,
  number,
} from "../core/words.js";
import { personalDataButtons } from "../setup/personal-data.js";
import { badge, firstOf, row } from "../ui/content.js";
import { iconButton } from "../ui/controls.js";
import { isPresent } from "./crowd.js";

const MOST_DEVICES = 40;
const MOST_ROOMS = 60;
const MOST_CHIPS = 8;

const whereabouts = (fix) =>
  fix.known ? joined(fix.room, floorName(fix)) || "On the plan" : "Not located";
const inOrder = (fixes) => fixes.sort((a, b) => byName(a.device, b.device));

/** [{room, floor, fixes}] for the rooms that someone is in now, and the `others` as empty ones. */
export function occupancy(fixes, others = []) {
  const rooms = new Map();
  for (const fix of fixes.filter((each) => each.room != null && isPresent(each))) {
    const key = JSON.stringify([fix.building, fix.floor, fix.room]);
    if (!rooms.has(key)) rooms.set(key, { key, room: fix.room, floor: floorName(fix), fixes: [] });
    rooms.get(key).fixes.push(fix);
  }
  const taken = new Set([...rooms.values()].map(({ room }) => room));
  const vacant = others
    .filter((room) => !taken.has(room))
    .map((room) => ({ key: room, room, floor: "", fixes: [] }));
  return [...rooms.values(), ...vacant].sort(
    (a, b) => byName(a.floor, b.floor) || byName(a.room, b.room),
  );
}

export function roomCards(selector, rooms, chosenName, choose) {
  const chip = (fix) =>
    h(
      "button.chip",
      {
        "data-key": fix.device,
        "aria-pressed": fix.device === chosenName,
        onclick: () => choose(fix),
      },
      fix.device,
    );
  const card = ({ key, room, floor, fixes }) =>
    h(
      "li",
      { "data-key": key, "aria-label": room, class: !fixes.length && "vacant" },
      h(
        "header",
        h("strong", room),
        h("small", floor),
        badge(number(fixes.length), fixes.length > 0 && "accent"),
      ),
      h(
        "div.chips",
        inOrder(fixes).slice(0, MOST_CHIPS).map(chip),
        fixes.length > MOST_CHIPS && h("small", `and ${number(fixes.length - MOST_CHIPS)} more`),
        !fixes.length && h("small", "Nobody"),
      ),
    );
  return [
    h(selector, rooms.slice(0, MOST_ROOMS).map(card)),
    rooms.length > MOST_ROOMS &&
      h("p.muted.small", `${count(rooms.length - MOST_ROOMS, "more room")}. Search to find one.`),
  ];
}

export const deviceList = (fixes, chosenName, choose) =>
  firstOf(inOrder(fixes), MOST_DEVICES, (fix) =>
    row(
      {
        title: fix.device,
        detail: joined(whereabouts(fix), ago(fix.time)),
        choose: () => choose(fix),
        isChosen: fix.device === chosenName,
      },
      fix.radius != null && h("small", `± ${metres(fix.radius)}`),
    ),
  );

export function deviceCard(site, fix, close) {
  const facts = [
    ["Where", whereabouts(fix)],
    [
      "Position",
      fix.x != null && joined(coordinates(fix), fix.radius != null && `± ${metres(fix.radius)}`),
    ],
    [
      "On the globe",
      fix.latitude != null && `${fix.latitude.toFixed(6)}, ${fix.longitude.toFixed(6)}`,
    ],
    ["Last scan", joined(ago(fix.time), count(fix.heard, "access point"))],
  ];
  return h(
    "section.card.device",
    { "aria-label": "Chosen device" },
    h(
      "header",
      h("h2", fix.device),
      site.isAdmin && personalDataButtons(site, fix.device),
      iconButton("close", "Close", close),
    ),
    h(
      "dl.facts",
      facts.filter(([, value]) => value).map(([label, value]) => [h("dt", label), h("dd", value)]),
    ),
    fix.note && h("p.muted.small", fix.note),
  );
}
