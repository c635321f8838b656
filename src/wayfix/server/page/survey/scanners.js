// Devices that are sending scans, and whether those are of any use.

import { resource } from "../core/cells.js";
import { age, byName, count } from "../core/words.js";

const EVERY_MS = 700;
const SILENT_AFTER_S = 45;
const CACHED_AFTER_REPEATS = 2;

export const watchScanners = (site, signal) =>
  resource(
    signal,
    async () => (await site.api.get("/scanners")).sort((a, b) => byName(a.device, b.device)),
    EVERY_MS,
  );

export const isSending = (scanner) => scanner.age < SILENT_AFTER_S;

/** A word or two on a device's scans, and the cure if they are useless. */
export function condition(scanner) {
  if (!scanner || !isSending(scanner)) {
    return {
      word: "Silent",
      advice:
        "No scans are arriving. Check that the device is awake, online and still running its line.",
    };
  }
  if (scanner.heard === 0) {
    return {
      word: "Empty scans",
      advice: "Its scans are empty. Turn on Wi-Fi and location, and allow the app to use location.",
    };
  }
  if (scanner.repeats >= CACHED_AFTER_REPEATS) {
    return {
      word: "Cached scans",
      advice: `It has sent the same cached scan ${scanner.repeats + 1} times, which counts once. On Android, turn off “Wi-Fi scan throttling” in the developer options.`,
    };
  }
  return { word: "Sending" };
}

export const lastScan = (scanner) =>
  `${count(scanner.heard, "access point")} · ${age(scanner.age)}`;
