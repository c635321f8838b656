"""Everything known about one part of a site: its survey, and what was learned since."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from wayfix.core.arrays import Bools, Ints
from wayfix.core.names import ap_key
from wayfix.core.scans import Scans


class State(IntEnum):
    """What we believe about an access point. The numbers are stored in model files."""

    UNKNOWN = 0
    ACTIVE = 1
    GONE = 2
    TRAVELLING = 3


class Trust(IntEnum):
    """Where a scan's label came from. The numbers are stored in model files."""

    GUESSED = 0  # Good enough to lend readings of new access points, and for nothing else.
    SURE = 1  # Estimated beyond much doubt.
    SURVEYED = 2


@dataclass(frozen=True, eq=False)
class Knowledge:
    """Scans from several epochs; the survey is epoch 0 and each update adds one.

    Attributes
    ----------
    scans : surveyed and remembered scans, without devices or times.
    trust : (n_scans,) a `Trust` for each.
    epoch : (n_scans,) the update that brought each scan.
    knows : (n_epochs, n_aps) whether an epoch's scans describe an access point as it is now.
        They do not if it was installed or moved later, or was off at the time.
    state : (n_aps,) a `State` for each.
    templates : for some access points that the survey lacks, a surveyed one with much the same
        pattern, and how many dB to add to it.
    """

    scans: Scans
    trust: Ints
    epoch: Ints
    knows: Bools
    state: Ints
    templates: dict[str, tuple[str, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, survey: Scans) -> Knowledge:
        survey = survey.on_aps(survey.heard_aps())
        n_scans, n_aps = len(survey), len(survey.ap_ids)
        return cls(
            survey,
            np.full(n_scans, Trust.SURVEYED, np.int8),
            np.zeros(n_scans, np.int32),
            np.ones((1, n_aps), bool),
            np.full(n_aps, State.ACTIVE, np.int8),
        )

    @property
    def surveyed(self) -> Bools:
        return np.isin(self.trust, Trust.SURVEYED)

    @property
    def survey(self) -> Scans:
        return self.scans[self.surveyed]

    @property
    def current(self) -> Bools:
        """(n_readings,) which readings still describe their access point."""
        return self.knows[self.epoch[self.scans.scan_index], self.scans.ap_index]

    def usable_aps(self, ignored: Collection[str]) -> list[str]:
        """The access points to locate by."""
        keys = {ap_key(ap) for ap in ignored}
        is_mapped = self.knows.any(axis=0) | np.isin(self.scans.ap_ids, list(self.templates))
        usable = (self.state == State.ACTIVE) & is_mapped
        return [
            ap
            for ap, ok in zip(self.scans.ap_ids, usable, strict=True)
            if ok and ap_key(ap) not in keys
        ]

    def with_state(self, ap: str, state: State) -> Knowledge:
        """Believe something else of an access point, which may be one not met before."""
        known = self
        if ap not in self.scans.ap_ids:
            known = replace(
                self,
                scans=replace(self.scans, ap_ids=(*self.scans.ap_ids, ap)),
                knows=np.pad(self.knows, ((0, 0), (0, 1))),
                state=np.pad(self.state, (0, 1)),
            )
        return replace(known, state=np.where(known._is(ap), np.int8(state), known.state))

    def outdated(self, ap: str) -> Knowledge:
        """No scan so far says where this access point is heard."""
        templates = {name: template for name, template in self.templates.items() if name != ap}
        return replace(self, knows=self.knows & ~self._is(ap), templates=templates)

    def there_all_along(self, ap: str) -> Knowledge:
        """The scans that did not hear this access point were out of its range."""
        return replace(self, knows=self.knows | self._is(ap))

    def reinstated(self, ap: str) -> Knowledge:
        """Only the first survey says where this access point is heard."""
        first = np.arange(len(self.knows))[:, None] == 0
        return replace(self, knows=np.where(self._is(ap), first, self.knows))

    def modelled_on(self, ap: str, template: str, shift_db: float) -> Knowledge:
        return replace(self, templates=self.templates | {ap: (template, shift_db)})

    def shifted(self, ap: str, by_db: float) -> Knowledge:
        rss_dbm = self.scans.rss_dbm + np.float32(round(by_db)) * self._is(ap)[self.scans.ap_index]
        templates = {
            name: (template, shift_db + by_db * ((name == ap) - (template == ap)))
            for name, (template, shift_db) in self.templates.items()
        }
        return replace(
            self, scans=replace(self.scans, rss_dbm=np.minimum(rss_dbm, -1)), templates=templates
        )

    def renamed(self, names: Mapping[str, str]) -> Knowledge:
        ap_ids = tuple(names.get(ap, ap) for ap in self.scans.ap_ids)
        templates = {
            names.get(ap, ap): (names.get(template, template), shift_db)
            for ap, (template, shift_db) in self.templates.items()
        }
        return replace(self, scans=replace(self.scans, ap_ids=ap_ids), templates=templates)

    def joined(self, scans: Scans, trust: Ints) -> Knowledge:
        """Add a new epoch, which describes the access points that are active now."""
        active = self.state == State.ACTIVE
        scans = scans.on_aps(self.scans.ap_ids)
        return Knowledge(
            Scans.concat([self.scans, scans.keep_readings(active[scans.ap_index])]),
            np.concatenate([self.trust, trust.astype(np.int8)]),
            np.concatenate([self.epoch, np.full(len(scans), len(self.knows), np.int32)]),
            np.vstack([self.knows, active]),
            self.state,
            self.templates,
        )

    def select(self, rows: Bools, also_aps: Collection[str] = ()) -> Knowledge:
        """Keep some scans, and forget the epochs and access points that only the others held."""
        scans = self.scans[rows]
        epochs, epoch = np.unique(self.epoch[rows], return_inverse=True)
        heard = np.bincount(scans.ap_index, minlength=len(self.state)) > 0
        kept = np.flatnonzero(heard | np.isin(scans.ap_ids, list(also_aps)))
        scans = scans.on_aps([scans.ap_ids[ap] for ap in kept])
        return Knowledge(
            scans,
            self.trust[rows],
            epoch.astype(np.int32),
            self.knows[epochs][:, kept],
            self.state[kept],
            {ap: t for ap, t in self.templates.items() if {ap, t[0]} <= set(scans.ap_ids)},
        )

    def with_rooms(self, names: Mapping[str, str | None]) -> Knowledge:
        """Rename rooms, and drop the scans of those whose new name is None."""
        rooms = [names.get(room, room) for room in self.scans.room]
        kept = [
            new is not None or old is None for old, new in zip(self.scans.room, rooms, strict=True)
        ]
        return replace(self, scans=self.scans.with_labels(room=rooms)).select(np.array(kept))

    def as_surveyed(self) -> Knowledge:
        """Without anything that was learned from estimated places."""
        return self.select(self.surveyed, also_aps=self.templates)

    def _is(self, ap: str) -> Bools:
        return np.isin(np.arange(len(self.state)), self.scans.ap_ids.index(ap))
