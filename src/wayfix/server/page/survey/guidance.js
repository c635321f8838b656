// What the surveyor should do now, and the buttons for it.

import { h } from "../core/dom.js";
import { count } from "../core/words.js";
import { button } from "../ui/controls.js";
import { SCANS_PER_SPOT } from "./recorder.js";

const SCANS_PER_ROOM = 12;

/** [text, ...buttons] for the take in progress. */
export function guidance(record) {
  const { isWalk, place, scans, taps, until, isSaving, problem } = record.take.value;
  const finish = (text) => button(text, record.finish, { kind: "primary small" });
  const cancel = (text) => button(text, record.cancel, { kind: "small" });
  const progress = (max) => h("progress", { max, value: scans, "aria-hidden": true });
  if (isSaving) return ["Saving…"];
  if (until) {
    return [`These scans are not saved yet. ${problem}`, finish("Try again"), cancel("Discard")];
  }
  if (isWalk) {
    return [
      `Tap at each turn and at the end. ${count(scans, "scan")} so far.`,
      taps.length > 1 && finish("Finish walk"),
      button("Undo tap", record.untap, { kind: "small" }),
    ];
  }
  if (place.room) {
    const text = `Move slowly around ${place.room}. ${count(scans, "scan")} so far; about ${SCANS_PER_ROOM} make a good start.`;
    return [[text, progress(SCANS_PER_ROOM)], finish("Finish room"), cancel("Cancel")];
  }
  return [
    [`Stand still: ${scans} of ${SCANS_PER_SPOT} scans.`, progress(SCANS_PER_SPOT)],
    finish("Save now"),
    cancel("Cancel"),
  ];
}
