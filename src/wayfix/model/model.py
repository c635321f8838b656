"""The public model: fit, locate, adapt, save and load."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from wayfix.core.atomic import replacing
from wayfix.core.errors import InputError
from wayfix.core.fixes import Fix, Fixes
from wayfix.core.names import ap_id, ap_key
from wayfix.core.parallel import one_thread_per_product
from wayfix.core.progress import Progress, silent
from wayfix.core.readings import Levels, checked_levels
from wayfix.core.scans import Scans
from wayfix.drift.changes import Changes
from wayfix.drift.knowledge import Knowledge
from wayfix.model.catalogue import DEFAULT_METHOD, blank_locator, method_name
from wayfix.model.contents import Contents
from wayfix.model.fitting import Plan, fit_part, fit_parts, usable_survey
from wayfix.model.margins import without_margin
from wayfix.model.part import Part
from wayfix.tracking import sorting
from wayfix.tracking.batch import tracked
from wayfix.tracking.track import Track, steadied

TRACKED_BLOCK_ROWS = 16_384


class Model:
    """A site's survey and the locators fitted to it. Get one from `fit` or `load`.

    A model never changes, so threads may share it; `adapt` returns a new one.

    Attributes
    ----------
    method : the name of its method.
    changes : what the `adapt` that made it found and did.
    """

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.method, self._plan, self._site, self._knowledge, self.changes = contents

    def __repr__(self) -> str:
        return f"<{self.method} model of {len(self.ap_ids):,} access points>"

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels to a cluster's workers as its file."""
        return _from_own_bytes, (self.to_bytes(),)

    @property
    def ap_ids(self) -> tuple[str, ...]:
        """The access points that it locates by."""
        return self._site.gate.ap_ids

    @property
    def settings(self) -> dict[str, Any]:
        """The settings that its method was given."""
        return dict(self._plan.settings)

    @property
    def ignored(self) -> tuple[str, ...]:
        """The access points that it was told never to use."""
        return self._plan.ignored

    @cached_property
    def survey(self) -> Scans:
        """The labelled scans, without devices or times, and corrected for renames and shifts."""
        return Scans.concat(list(self._surveys()))

    @property
    def n_survey_scans(self) -> int:
        """The length of `survey`, without the cost of joining a campus's parts."""
        return sum(map(len, self._surveys()))

    @property
    def has_positions(self) -> bool:
        """Whether its fixes can have an x and a y, and not only a room."""
        return any(self._site.part(i).places.measured.any() for i in range(self._site.n_parts))

    def _surveys(self) -> Iterator[Scans]:
        return (without_margin(self._knowledge(i).survey) for i in range(self._site.n_parts))

    def parts(self) -> list[tuple[Part, Knowledge]]:
        """Each part with what is known of it, for analysis. Not a stable interface."""
        return [(self._site.part(i), self._knowledge(i)) for i in range(self._site.n_parts)]

    def locate(
        self,
        scans: Scans,
        *,
        track: bool = False,
        smooth: bool = False,
        progress: Progress = silent,
    ) -> Fixes:
        """One fix per scan, in their order. Positions and rooms on the scans are not looked at.

        With `track`, each fix also draws on its device's earlier scans; with `smooth`, on its
        later ones too.
        """
        if track or smooth:
            return Fixes.of(list(self._tracked([scans], sorting.in_memory, smooth, progress)))
        return self._site.locate(_checked(scans), progress=progress)

    def track_blocks(
        self, blocks: Iterable[Scans], *, smooth: bool = False, progress: Progress = silent
    ) -> Iterator[Fixes]:
        """The fixes of `locate` with `track` or `smooth`, for more scans than memory holds.

        They come in the scans' order, in blocks of their own size, once all scans are in. Until
        then these wait on temporary disk.
        """
        fixes = self._tracked(blocks, sorting.on_disk, smooth, progress)
        while block := list(islice(fixes, TRACKED_BLOCK_ROWS)):
            yield Fixes.of(block)

    def _tracked(
        self, blocks: Iterable[Scans], sort: sorting.Sort, smooth: bool, progress: Progress
    ) -> Iterator[Fix]:
        located = ((scans, self.locate(scans)) for scans in blocks)
        return tracked(located, self.locate_levels, sort, progress, smooth=smooth)

    def locate_one(self, wifi: Mapping[str, float]) -> Fix:
        """The fix for one scan, given as `{access point: dBm}`."""
        return self._site.locate_levels([checked_levels(wifi)])[0]

    def locate_levels(self, scans: Sequence[Levels], sharper: float = 1) -> list[Fix]:
        """Like `locate_one` for a few scans at once, whose levels are known to be valid."""
        return self._site.locate_levels(scans, sharper)

    def track(self, state: Track | None, wifi: Mapping[str, float], time_s: float) -> Track:
        """A device's state after one more scan; its `fix` is the answer. Start from None."""
        if not math.isfinite(time_s):
            raise InputError(f"{time_s} is not a time in seconds.")
        levels = {ap: float(level_dbm) for ap, level_dbm in checked_levels(wifi).items()}
        state = (state or Track()).step(levels, self.locate_levels([levels])[0], float(time_s))
        return steadied([state], self.locate_levels)[0]

    def adapt(
        self,
        scans: Scans | None = None,
        *,
        ignore: Iterable[str] = (),
        unignore: Iterable[str] = (),
        progress: Progress = silent,
    ) -> Model:
        """A new model that has learned from recent scans; its `changes` says what.

        Parameters
        ----------
        scans : ordinary scans, best with `device` and `time`. Any with a position or a room
            join the survey.
        ignore, unignore : access points to add to the ignore list, or take off it.
        progress : called with each fraction of the work as it is finished.
        """
        from wayfix.model.updating import update_site

        scans = Scans.from_readings(0, [], [], [], []) if scans is None else _checked(scans)
        plan = replace(self._plan, ignored=_ignore_list([*self.ignored, *_names(ignore)], unignore))
        with one_thread_per_product():
            updates, changes = update_site(self._site, self._knowledge, scans, plan, progress)
        fitted = [(update.part, update.knowledge) for update in updates]
        return Model(Contents.of(self.method, plan, fitted, changes))

    def with_rooms(self, names: Mapping[str, str | None]) -> Model:
        """A new model with these rooms renamed or, for None, forgotten with all their scans."""
        fitted = []
        with one_thread_per_product():
            for index in range(self._site.n_parts):
                part, knowledge = self._site.part(index), self._knowledge(index)
                if not names.keys() & set(part.places.room):
                    fitted.append((part, knowledge))
                elif len(without_margin((knowledge := knowledge.with_rooms(names)).survey)):
                    fitted.append((fit_part(knowledge, self._plan, silent), knowledge))
        if not fitted:
            raise InputError("That would forget the whole survey.")
        return Model(Contents.of(self.method, self._plan, fitted, Changes()))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model file. A crash leaves what was at `path` as it was."""
        with replacing(path) as target:
            self._contents.write(target)

    def to_bytes(self) -> bytes:
        """What `save` would write."""
        self._contents.write(target := io.BytesIO())
        return target.getvalue()

    @staticmethod
    def from_bytes(data: bytes, name: str = "That file") -> Model:
        """Undo `to_bytes`. Unlike `load`, this unpacks at once all that locating needs."""
        model = Model(Contents.read(io.BytesIO(data), name))
        for index in range(model._site.n_parts):
            model._site.part(index)
        return model


def load(path: str | os.PathLike[str]) -> Model:
    """Open a model file. Each part of a campus is unpacked when it is first needed."""
    with Path(path).open("rb") as source:
        return Model(Contents.read(source, path))


def _from_own_bytes(data: bytes) -> Model:
    return Model(Contents.read(io.BytesIO(data), "The model"))


def fit(
    survey: Scans,
    *,
    method: Any = DEFAULT_METHOD,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    ignore: Iterable[str] = (),
    progress: Progress = silent,
) -> Model:
    """Build a model from scans that have a position, a room or both.

    Parameters
    ----------
    method : the name of one, such as "wayfix" (the default engine) or "knn".
    settings : the method's own, such as `{"k": 5}`.
    seed : the same seed and survey give the same model.
    ignore : access points never to use, such as phones' hotspots.
    progress : called with each fraction of the work as it is finished.
    """
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    settings = dict(settings or {})
    plan = Plan(settings, blank_locator(method, settings), int(seed), _ignore_list(ignore))
    with one_thread_per_product():
        fitted = fit_parts(usable_survey(_checked(survey)), plan, progress)
        return Model(Contents.of(method_name(method), plan, fitted, Changes()))


def _names(aps: Iterable[str]) -> list[str]:
    return [aps] if isinstance(aps, str) else list(aps)


def _ignore_list(ignore: Iterable[str], unignore: Iterable[str] = ()) -> tuple[str, ...]:
    names = {ap_key(ap): ap_id(ap) for ap in _names(ignore)}
    return tuple(names[key] for key in sorted(names.keys() - set(map(ap_key, _names(unignore)))))


def _checked(scans: object) -> Scans:
    if not isinstance(scans, Scans):
        raise InputError(
            f"Expected Scans, not {type(scans).__name__}. Use wayfix.read for a file, or "
            "Scans.from_frame, from_dicts or from_array for data in memory."
        )
    return scans
