"""Maps of the signals and of the bound."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from wayfix.analysis.diagnostics.floors import Bound, Floor
from wayfix.core.arrays import Floats, Ints
from wayfix.core.places import nearest
from wayfix.reports.inspection.tables import short
from wayfix.reports.page import RED, WIDTH_IN

LEVELS = Normalize(-95, -35)
LEVEL_COLOURS = colormaps["viridis"].resampled(20).with_extremes(bad="#e6e8ec")
TILE_WIDTH, TILE_HEIGHT, GAP, CAPTION = 72, 48, 4, 22  # In pixels, at eight tiles to a row.
MAX_ROOMS = 40


def signal_sheet(maps: Mapping[str, tuple[Floor, Floats]], n_columns: int) -> Figure:
    """A tile per access point. They form one image, as a thousand axes would take minutes."""
    zoom, n_rows = 8 // n_columns, -(-len(maps) // n_columns)
    width, height = zoom * TILE_WIDTH, zoom * TILE_HEIGHT
    step_x, step_y = width + zoom * GAP, height + CAPTION
    sheet = np.full((n_rows * step_y, n_columns * step_x, 4), 255, np.uint8)
    figure = Figure((WIDTH_IN, WIDTH_IN * sheet.shape[0] / sheet.shape[1]))
    figure.set_layout_engine("none")
    axes, pixels_of = figure.add_axes((0, 0, 1, 1)), cache(_nearest_places)
    for index, (ap, (floor, levels_dbm)) in enumerate(maps.items()):
        left, top = index % n_columns * step_x, index // n_columns * step_y + CAPTION
        pixels = pixels_of(floor, width, height)
        tile = sheet[top : top + height, left : left + width]
        tile[pixels >= 0] = LEVEL_COLOURS(LEVELS(levels_dbm), bytes=True)[pixels[pixels >= 0]]
        for name, rise, colour in ((ap, 11, "black"), (floor.name, 3, "#556072")):
            axes.text(left, top - rise, short(name, 20 * zoom), size=6 + zoom, color=colour)
    axes.imshow(sheet, interpolation="none", aspect="auto")
    axes.set_axis_off()
    return figure


def _nearest_places(floor: Floor, width: int, height: int) -> Ints:
    """The place that each pixel shows; -1 where nothing was surveyed nearby."""
    measured = np.flatnonzero(floor.places.measured)
    xy_m, reach_m = floor.places.xy_m[measured], floor.places.neighbour_distance_m(rank=4)
    size_m = np.ptp(xy_m, axis=0) + 2 * reach_m
    pixel_m = (size_m / (width, height)).max()
    rows, columns = np.indices((height, width)).reshape(2, -1) + 0.5
    corner_m = np.array([xy_m[:, 0].min() - reach_m, xy_m[:, 1].max() + reach_m])
    distances_m, indices = nearest(xy_m, corner_m + pixel_m * np.column_stack([columns, -rows]), 1)
    speck_m = size_m.max() / 60  # Scattered points would else be specks.
    shown = np.where(distances_m <= max(reach_m, speck_m), measured[indices], -1)
    return shown.reshape(height, width)


def level_key() -> Figure:
    figure = Figure((4, 0.6))
    colours = ScalarMappable(LEVELS, LEVEL_COLOURS)
    figure.colorbar(colours, figure.subplots(), orientation="horizontal", label="Level (dBm)")
    return figure


def room_grid(floors: Sequence[Floor], ap_ids: Sequence[str]) -> Figure:
    """Access points by the rooms that have no position."""
    rooms = [(f, place) for f in floors for place in np.flatnonzero(~f.places.measured)][:MAX_ROOMS]
    columns = [dict(zip(f.ap_ids, f.level_dbm[:, place], strict=True)) for f, place in rooms]
    levels_dbm = [[column.get(ap, np.nan) for ap in ap_ids] for column in columns]
    names = [short(", ".join(filter(None, [f.places.room[p], f.name])), 32) for f, p in rooms]
    figure = Figure((WIDTH_IN, 1.6 + 0.22 * len(rooms)))
    axes = figure.subplots()
    axes.imshow(levels_dbm, LEVEL_COLOURS, LEVELS, aspect="auto", interpolation="none")
    axes.set_xticks(range(len(ap_ids)), map(short, ap_ids), rotation=90, size=7)
    axes.set_yticks(range(len(names)), names)
    axes.grid(False)
    return figure


def bound_maps(bounds: Mapping[str, Bound]) -> Figure:
    n_columns = min(len(bounds), 2 if len(bounds) < 7 else 3)
    n_rows = -(-len(bounds) // n_columns)
    figure = Figure((WIDTH_IN, n_rows * (4.2, 2.9, 2.2)[n_columns - 1]))
    everywhere_m = np.concatenate([bound.bound_m for bound in bounds.values()])
    scale = Normalize(*np.percentile(everywhere_m, [0, 95]))
    for index, (name, bound) in enumerate(bounds.items()):
        axes = figure.add_subplot(n_rows, n_columns, index + 1, title=short(name, 40))
        size = np.clip(20_000 / n_columns**2 / len(bound.xy_m), 8, 160)
        x_m, y_m = bound.xy_m.T
        dots = axes.scatter(
            x_m, y_m, size, bound.bound_m, cmap="viridis_r", norm=scale, linewidths=0
        )
        dots.set_rasterized(True)
        axes.plot(*bound.new_spot[:2], "*", color=RED, markersize=18, markeredgecolor="white")
        axes.set_aspect("equal", adjustable="datalim")
        axes.locator_params(nbins=4)
        axes.ticklabel_format(useOffset=False, style="plain")
    figure.supxlabel("x and y in metres", size=9)
    shrink = min(1.0, 1.5 / n_rows)
    figure.colorbar(dots, ax=figure.axes, label="Bound (m)", extend="max", shrink=shrink, aspect=30)
    return figure
