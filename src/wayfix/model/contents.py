"""All that a model holds, and where each piece lies in its file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import IO, NamedTuple

from wayfix.drift.changes import Changes
from wayfix.drift.knowledge import Knowledge
from wayfix.model import file, packing
from wayfix.model.catalogue import blank_locator
from wayfix.model.fitting import Plan
from wayfix.model.gate import Gate
from wayfix.model.part import Part
from wayfix.model.site import Site


class Contents(NamedTuple):
    """`knowledge` takes a part's index, so that a file's is unpacked only when it is needed."""

    method: str
    plan: Plan
    site: Site
    knowledge: Callable[[int], Knowledge]
    changes: Changes

    @classmethod
    def of(
        cls, method: str, plan: Plan, fitted: Sequence[tuple[Part, Knowledge]], changes: Changes
    ) -> Contents:
        parts, knowledge = zip(*fitted, strict=True)
        gate = Gate.of([part.signature for part in parts], plan.ignored)
        return cls(method, plan, Site(gate, parts.__getitem__), knowledge.__getitem__, changes)

    @classmethod
    def read(cls, source: IO[bytes], path: object) -> Contents:
        """`path` is for messages."""

        def part(index: int) -> Part:
            with file.unpacking(path):
                return packing.unpack_part(file.under(f"part{index}", arrays), plan.blank)

        @cache
        def knowledge(index: int) -> Knowledge:
            with file.unpacking(path):
                return packing.unpack_knowledge(file.under(f"knowledge{index}", arrays))

        with file.unpacking(path):
            arrays = file.read(source, path)
            about = file.unpack_json(arrays["about"])
            blank = blank_locator(about["method"], about["settings"])
            plan = Plan(about["settings"], blank, about["seed"], tuple(about["ignored"]))
            site = Site(packing.unpack_gate(file.under("gate", arrays)), part)
            return cls(about["method"], plan, site, knowledge, Changes.from_dict(about["changes"]))

    def write(self, target: IO[bytes]) -> None:
        about = {
            "method": self.method,
            "settings": self.plan.settings,
            "seed": self.plan.seed,
            "ignored": self.plan.ignored,
            "changes": self.changes.to_dict(),
        }
        arrays = file.within("gate", packing.pack(self.site.gate))
        for i in range(self.site.n_parts):
            arrays |= file.within(f"part{i}", packing.pack_part(self.site.part(i)))
            arrays |= file.within(f"knowledge{i}", packing.pack_knowledge(self.knowledge(i)))
        file.write(target, arrays | {"about": file.pack_json(about)})
