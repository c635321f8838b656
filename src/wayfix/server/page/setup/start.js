// What to do next.

import { h, region } from "../core/dom.js";
import { isScaled } from "../plan/geometry.js";
import { badge, notice, section } from "../ui/content.js";
import { linkButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";

const steps = (info, floors) => [
  {
    title: "Add a floor plan",
    text: "Upload a picture of each floor and set its scale. Without one, wayfix still tells rooms apart.",
    isOptional: true,
    isDone: floors.some(isScaled),
    action: ["Add a plan", "setup", "floors"],
  },
  {
    title: "Draw the rooms",
    text: "Outline and name them, so that a position comes with its room.",
    isOptional: true,
    isDone: floors.some(({ zones }) => zones.length),
    action: ["Draw rooms", "setup", "floors"],
  },
  {
    title: "Connect a device",
    text: "A browser cannot scan Wi-Fi, so an Android phone or a laptop sends the scans.",
    isDone: info.devices > 0,
    action: ["Connect a device", "setup", "devices"],
  },
  {
    title: "Survey the site",
    text: "Carry that device around once and tap where you are. Or drop a survey file under Data.",
    isDone: info.survey_scans > 0 || info.model_version !== null,
    action: ["Start surveying", "survey"],
  },
];

export function startTab(site, signal) {
  function checklist() {
    const all = steps(site.info.value, site.floors.value);
    const isReady = all.every((step) => step.isDone || step.isOptional);
    const next = isReady ? null : all.find((step) => !step.isDone);
    const item = (step, index) =>
      h(
        "li",
        { class: step.isDone && "done", "aria-current": step === next ? "step" : null },
        h("span.number", step.isDone ? [icon("check"), h("span.unseen", "Done")] : index + 1),
        h(
          "div",
          h("h3", step.title, step.isOptional && !step.isDone && badge("Optional")),
          h("p.muted", step.text),
        ),
        !step.isDone &&
          linkButton(
            step.action[0],
            site.link(...step.action.slice(1)),
            step === next && "primary",
          ),
      );
    return section(
      isReady ? `${site.name} is ready` : `Let’s set up ${site.name}`,
      {
        text: isReady
          ? "From here on, wayfix keeps the map accurate from everyday scans."
          : "Survey once. After that, wayfix keeps the map accurate by itself.",
        action: isReady && linkButton("Watch it live", site.link("live"), "primary"),
      },
      site.info.value.problem && notice("warning", site.info.value.problem),
      h("progress", {
        max: all.length,
        value: all.filter((step) => step.isDone).length,
        "aria-label": "Steps done",
      }),
      h("ol.steps", all.map(item)),
    );
  }
  return h("div.document", region(signal, [site.info, site.floors], checklist));
}
