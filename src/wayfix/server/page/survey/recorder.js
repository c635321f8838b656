// A stay or a walk in progress. The server holds the device's scans; this notes when and where.

import { cell } from "../core/cells.js";
import { earliestS, latestS, nowS } from "../core/clock.js";
import { coordinates, count, floorName, joined } from "../core/words.js";
import { attempt, toast } from "../ui/toast.js";
import { removeScans } from "./removal.js";

export const SCANS_PER_SPOT = 3;
const LONGEST_S = 20 * 60; // The server labels scans up to half an hour old.

/**
 * `take` is null or {device, place, taps: [{time, x, y}], isWalk, scans, until}. It has `until` once it has
 * ended, and then stays until the server has it, so that a lost connection loses nothing.
 */
export function recorder(site, scanner, signal, onChange) {
  const take = cell(null);
  const saved = cell([]);
  const amend = (changes) => take.set({ ...take.value, ...changes });
  // Never backwards, though the clock is set again on the way.
  const nextTimeS = () => Math.max(latestS(), take.value.taps.at(-1).time);
  let countedTime;

  function begin(place, point, isWalk) {
    const { device, time } = scanner.value;
    countedTime = time;
    take.set({ device, place, isWalk, taps: [{ time: earliestS(), ...point }], scans: 0 });
  }

  function send({ device, place, taps, isWalk, until }) {
    const { time: since, ...point } = taps[0];
    return isWalk
      ? site.api.post("/survey/walk", { device, ...place, waypoints: taps })
      : site.api.post("/survey/stay", { device, ...place, ...point, since, until });
  }

  const finish = attempt(async () => {
    if (!take.value || take.value.isSaving) return;
    if (take.value.isWalk && take.value.taps.length < 2) return take.set(null);
    amend({ until: take.value.until ?? nextTimeS(), isSaving: true });
    const ended = take.value;
    // While the screen is open it tells of a failure itself; a toast could cover its button.
    const result = await send(ended).catch((error) => {
      if (signal.aborted) throw error;
      amend({ isSaving: false, problem: error.message });
    });
    if (!result) return;
    take.set(null);
    const leftOut = joined(
      result.repeats && count(result.repeats, "repeat"),
      result.empty && count(result.empty, "empty scan"),
    );
    const aside = leftOut && ` Left out: ${leftOut}.`;
    if (!result.stored)
      throw new Error(`No new scan arrived in that time, so nothing was saved.${aside}`);
    const entry = {
      batch: result.batch,
      title: titleOf(ended),
      detail: joined(count(result.stored, "scan"), floorName(ended.place)),
    };
    saved.set([entry, ...saved.value]);
    toast(`Saved ${count(result.stored, "scan")}.${aside}`, { undo: () => undo(entry) });
    await onChange();
  });

  async function undo(entry) {
    await removeScans(site, { batch: entry.batch });
    saved.set(saved.value.filter((each) => each !== entry));
    await onChange();
  }

  scanner.watch(() => {
    if (!take.value || take.value.until) return;
    const { time = countedTime, heard, repeats } = scanner.value ?? {};
    if (time !== countedTime && heard > 0 && repeats === 0) amend({ scans: take.value.scans + 1 });
    countedTime = time;
    const { isWalk, place, scans, taps } = take.value;
    const isSpotDone = !isWalk && !place.room && scans >= SCANS_PER_SPOT;
    if (isSpotDone || nowS() - taps[0].time > LONGEST_S) finish();
  }, signal);

  signal.addEventListener("abort", () => (take.value?.scans || take.value?.isWalk) && finish());
  addEventListener("beforeunload", (event) => take.value && event.preventDefault(), { signal });

  return {
    take,
    saved,
    finish,
    undo,
    cancel: () => take.set(null),
    stayIn: (room) => begin({ room }, {}, false),
    /** Adds a turn to a walk. A second tap while standing corrects the first, and starts again. */
    tap({ floor, building }, point, isWalk) {
      if (take.value?.until) return;
      if (take.value?.isWalk)
        amend({ taps: [...take.value.taps, { time: nextTimeS(), ...point }] });
      else begin({ floor, building }, point, isWalk);
    },
    untap: () =>
      take.value.taps.length > 1 ? amend({ taps: take.value.taps.slice(0, -1) }) : take.set(null),
  };
}

const titleOf = ({ place, taps, isWalk }) =>
  place.room ??
  (isWalk ? `Walk of ${count(taps.length, "point")}` : `Spot at ${coordinates(taps[0])}`);
