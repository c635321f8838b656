"""One part of a site, usually a building: its places, its locator and its radius."""

from dataclasses import dataclass

from wayfix.core.decoding import Decoder, Estimates
from wayfix.core.locator import Locator
from wayfix.core.places import Places
from wayfix.core.readings import Readings
from wayfix.model.gate import Signature
from wayfix.model.radius import Radius


@dataclass(frozen=True, eq=False)
class Part:
    signature: Signature
    decoder: Decoder
    locator: Locator
    radius: Radius

    @property
    def ap_ids(self) -> tuple[str, ...]:
        return self.signature.ap_ids

    @property
    def places(self) -> Places:
        return self.decoder.places

    def locate(self, readings: Readings, sharper: float = 1) -> Estimates:
        probabilities = self.locator.probabilities(readings)
        return self.decoder.decode(
            probabilities, takes_mean=self.locator.takes_mean, sharper=sharper
        )
