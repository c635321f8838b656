"""The public model."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cache

import numpy as np

from wayfix.core.arrays import split_rows
from wayfix.core.errors import InputError, notes
from wayfix.core.fixes import Fix, Fixes
from wayfix.core.parallel import one_thread_per_product, run_all
from wayfix.core.places import complete_labels
from wayfix.core.progress import Progress, share, silent
from wayfix.core.readings import Readings
from wayfix.core.scans import Scans
from wayfix.model import file
from wayfix.model.catalogue import DEFAULT_METHOD, blank_locator
from wayfix.model.gate import Gate
from wayfix.model.packing import pack, pack_part, unpack, unpack_part
from wayfix.model.part import Part
from wayfix.model.partition import part_ids
from wayfix.model.site import Site


class Model:
    """A site's survey and the locators fitted to it. Get one from `fit` or `load`; it never changes."""

    def __init__(self, method: str, seed: int, site: Site, survey: Callable[[], Scans]) -> None:
        self.method, self.seed = method, seed
        self._site, self._survey = site, cache(survey)

    def __repr__(self) -> str:
        return f"<{self.method} model of {len(self._site.gate.ap_ids):,} access points>"

    @property
    def survey(self) -> Scans:
        """The labelled scans that the model stands on."""
        return self._survey()

    def locate(self, scans: Scans) -> Fixes:
        """One fix per scan, in their order. Labels on the scans are not looked at."""
        return self._site.locate(scans)

    def locate_one(self, wifi: Mapping[str, float]) -> Fix:
        """The fix for one scan, given as `{access point: dBm}`."""
        columns = self._site.gate.columns(list(wifi))
        rss_dbm = np.array(list(wifi.values()), np.float32)
        return self._site.locate_one(Readings((1, 0), np.zeros(len(wifi), np.intp), columns, rss_dbm))[0]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. A crash leaves what was at `path` as it was."""
        arrays = {"about": file.pack_json({"method": self.method, "seed": self.seed})}
        arrays |= file.within("survey", pack(self.survey)) | file.within("gate", pack(self._site.gate))
        for index in range(self._site.n_parts):
            arrays |= file.within(f"part{index}", pack_part(self._site.part(index)))
        file.write(path, arrays)


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file."""
    arrays = file.read(path)
    about = file.unpack_json(arrays["about"])
    blank = blank_locator(about["method"])
    site = Site(unpack(Gate, file.under("gate", arrays)), lambda index: unpack_part(file.under(f"part{index}", arrays), blank))
    return Model(about["method"], about["seed"], site, lambda: unpack(Scans, file.under("survey", arrays)))


def fit(survey: Scans, *, method: str = DEFAULT_METHOD, seed: int = 0, progress: Progress = silent) -> Model:
    blank = blank_locator(method)
    survey = complete_labels(survey[survey.is_labelled & (survey.n_heard > 0)])
    survey = survey.on_aps(survey.heard_aps())
    with one_thread_per_product():
        surveys = [survey[rows] for rows in split_rows(part_ids(survey))]
        parts = run_all(lambda s: Part.fit(s, blank, seed, share(progress, 1 / len(surveys))), surveys)
        return Model(method, seed, Site(Gate.of(surveys), parts.__getitem__), lambda: survey)
