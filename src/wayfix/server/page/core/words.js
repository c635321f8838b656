// Numbers, times and places as people read them.

import { nowS } from "./clock.js";

export const number = (value) => value.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
export const metres = (value) => `${value.toFixed(value < 10 ? 1 : 0)} m`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const coordinates = ({ x, y }) => `${x.toFixed(1)}, ${y.toFixed(1)} m`;
export const byName = new Intl.Collator("en", { numeric: true }).compare;
export const contains = (text, sought) =>
  (text ?? "").toLowerCase().includes(sought.trim().toLowerCase());

export const date = (timeS) =>
  new Date(timeS * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function age(ageS) {
  if (ageS < 5) return "just now";
  if (ageS < 60) return `${Math.floor(ageS)} s ago`;
  if (ageS < 3600) return `${Math.floor(ageS / 60)} min ago`;
  if (ageS < 86_400) return `${Math.floor(ageS / 3600)} h ago`;
  return `${count(Math.floor(ageS / 86_400), "day")} ago`;
}

export const ago = (timeS) => age(nowS() - timeS);

/** "Floor 2" for a number, and "Ground" as it is. */
export function floorName({ building, floor }) {
  const named = (kind, label) => (/^.{0,2}\d$|^.$/.test(label ?? "") ? `${kind} ${label}` : label);
  return [named("Building", building), named("Floor", floor)].filter(Boolean).join(", ");
}

export const joined = (...parts) => parts.filter(Boolean).join(" · ");
