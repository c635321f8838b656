import { derived } from "../core/cells.js";
import { h, region } from "../core/dom.js";
import { floorName, metres, number, percent } from "../core/words.js";
import { isOn, padded } from "../plan/geometry.js";
import { workspace } from "../plan/stage.js";
import { empty, figures, list, loaded, notice, row, section } from "../ui/content.js";
import { linkButton } from "../ui/controls.js";
import { demoCard } from "./demo.js";
import { fieldStage, noMapYet, perMap } from "./field-stage.js";

const AREA_MARGIN_M = 1;
const MOST_ROOMS = 6;

export function accuracyTab(site, signal) {
  const health = perMap(site, signal, () => site.api.get("/health"));
  const places = derived(
    signal,
    [health],
    () => health.value?.accuracy.filter(({ radius }) => radius != null) ?? [],
  );
  const field = derived(signal, [places], () => {
    if (!places.value.length) return null;
    const radii = places.value.map(({ radius }) => radius).sort((a, b) => a - b);
    const good = Math.floor(radii[0]);
    return {
      title: "Expected accuracy",
      points: places.value.map((place) => ({ ...place, value: place.radius })),
      spacing: health.value.spacing,
      good,
      poor: Math.max(Math.ceil(radii[Math.floor(0.98 * radii.length)]), good + 3),
      words: (radius) => `± ${metres(radius)}`,
    };
  });

  const view = fieldStage(site, signal, {
    field,
    places,
    textCells: [health, site.info],
    paint(pen, floor) {
      for (const { bounds_m } of health.value?.resurvey.filter(
        (each) => each.bounds_m && isOn(floor, each),
      ) ?? []) {
        const [left, bottom, right, top] = bounds_m;
        pen.context.beginPath();
        pen.context.rect(...pen.camera.box(padded({ left, bottom, right, top }, AREA_MARGIN_M)));
        pen.finish({ stroke: "warning", width: 2.5, dashes: [7, 6] });
      }
    },
    instead: () =>
      !field.value &&
      loaded(health, ({ version }) =>
        version === null
          ? noMapYet(site)
          : empty(
              "room",
              "This map knows rooms, not positions",
              "Survey on a floor plan to see the accuracy in metres.",
            ),
      ),
  });

  const areaRow = (area, index) =>
    row({
      key: index,
      glyph: "alert",
      title:
        [
          floorName(area),
          area.rooms.slice(0, MOST_ROOMS).join(", ") +
            (area.rooms.length > MOST_ROOMS ? " and more" : ""),
        ]
          .filter(Boolean)
          .join(": ") || "The marked area",
      detail: `${percent(area.remaining_share)} of the surveyed signal remains`,
      choose: area.bounds_m && (() => view.turnTo(area)),
    });

  const overview = ({ version, typical_radius, access_points, resurvey }) => [
    section(
      "This map",
      {},
      figures(
        ["Typical radius", typical_radius == null ? "–" : metres(typical_radius)],
        ["Access points", number(access_points.filter(({ ignored }) => !ignored).length)],
        ["Survey scans", site.info.value.survey_scans ? number(site.info.value.survey_scans) : "–"],
      ),
      field.value &&
        h(
          "p.muted.small",
          "A device should be within the radius nine times in ten. Tap the plan to read it at a spot.",
        ),
      site.info.value.problem && notice("warning", site.info.value.problem),
    ),
    version !== null &&
      section(
        "Areas to survey again",
        {
          action:
            resurvey.length > 0 &&
            site.me.role !== "viewer" &&
            linkButton("Survey", site.link("survey"), "small"),
        },
        resurvey.length
          ? list(resurvey.map(areaRow))
          : notice("good", "No area needs a new survey."),
      ),
  ];

  return workspace(
    view.element,
    region(signal, [health, site.info], () => loaded(health, overview)),
    demoCard(site, signal),
  );
}
