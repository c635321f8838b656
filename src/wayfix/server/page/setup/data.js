// The survey as a file, how long history is kept, and deleting the site.

import { query } from "../core/api.js";
import { cell } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { count } from "../core/words.js";
import { removeScans } from "../survey/removal.js";
import { notice, section } from "../ui/content.js";
import { button, field, form, numberField, submitButton } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { download, dropZone } from "../ui/files.js";
import { toast } from "../ui/toast.js";

export const dataTab = (site, signal) =>
  h("div.document", surveyFile(site, signal), history(site), site.ownsAll && deletion(site));

function surveyFile(site, signal) {
  const notes = cell([]);
  async function take(file) {
    const added = await site.api.post(`/survey/file${query({ name: file.name })}`, file);
    const repeats = added.repeats ? ` Left out ${count(added.repeats, "repeat")}.` : "";
    toast(`Added ${count(added.stored, "scan")} from ${file.name}.${repeats}`, {
      undo: added.stored > 0 && (() => removeScans(site, { batch: added.batch })),
    });
    notes.set([...new Set([...notes.value, ...added.notes])]);
    await site.info.reload();
  }
  const save = async () => download(await site.api.blob("/survey"), `${site.name} survey.csv`);
  const saveButton = () =>
    site.info.value.survey_scans > 0 &&
    button(`Download ${count(site.info.value.survey_scans, "scan")}`, save, { glyph: "download" });
  return section(
    "Survey file",
    {
      text: "Already have a survey? Add it instead of walking the site again.",
      action: region(signal, [site.info], saveButton),
    },
    dropZone(
      "Drop a survey file here, or choose one",
      "CSV, Excel, Parquet or JSON Lines: a row per scan, with x and y or a room, and a column of dBm per access point.",
      { take, multiple: true },
    ),
    region(signal, [notes], () => notes.value.map((note) => notice("info", note))),
  );
}

function history(site) {
  async function save({ days }) {
    await site.change({ history_days: Number(days) });
    toast(`History is kept for ${count(Number(days), "day")}.`);
  }
  return section(
    "History",
    { text: "Where devices have been is personal data. Older positions are deleted." },
    h(
      "div.card.narrow",
      form(
        save,
        numberField("Days to keep", {
          name: "days",
          min: 0.00001,
          max: 3660,
          value: Number(site.info.value.history_days.toPrecision(4)),
        }),
        submitButton("Save", null),
      ),
    ),
  );
}

function deletion(site) {
  const confirm = () =>
    ask({
      title: `Delete ${site.name}?`,
      body: [
        h("p", "This cannot be undone."),
        field("Type the site’s name to confirm", { name: "name", required: true }),
      ],
      confirm: "Delete site",
      isDangerous: true,
      async submit({ name }) {
        if (name.trim().toLowerCase() !== site.name.toLowerCase())
          throw new Error("That is not this site’s name.");
        await site.api.delete("");
        toast(`Deleted ${site.name}.`);
        await site.sites.reload();
      },
    });
  return section("Delete this site", {
    text: "Its plans, survey, maps, history and tokens go with it.",
    action: button("Delete site…", confirm, { kind: "risky" }),
  });
}
