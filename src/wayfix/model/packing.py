"""The pieces of a model as arrays, and back."""

from dataclasses import fields
from typing import Any, TypeVar

import numpy as np

from wayfix.core.arrays import Arrays, decode, encode
from wayfix.core.decoding import Decoder
from wayfix.core.locator import Locator
from wayfix.core.places import Places
from wayfix.core.scans import Scans
from wayfix.drift.knowledge import Knowledge
from wayfix.model.file import pack_json, under, unpack_json, within
from wayfix.model.gate import Gate, Signature
from wayfix.model.part import Part
from wayfix.model.radius import Radius
from wayfix.model.votes import Votes

Record = TypeVar("Record")


def pack(record: Any) -> Arrays:
    """A dataclass whose fields are arrays, labels or tuples of text."""
    arrays: Arrays = {}
    texts: dict[str, Any] = {}
    for field in fields(record):
        value = getattr(record, field.name)
        if not isinstance(value, np.ndarray):
            texts[field.name] = value
        elif value.dtype == object:
            arrays[field.name], texts[field.name] = encode(value)
        else:
            arrays[field.name] = value
    return arrays | {"texts": pack_json(texts)}


def unpack(kind: type[Record], arrays: Arrays) -> Record:
    values: dict[str, Any] = dict(arrays)
    for name, texts in unpack_json(values.pop("texts")).items():
        values[name] = decode(values[name], texts) if name in values else tuple(texts)
    return kind(**values)


def unpack_gate(arrays: Arrays) -> Gate:
    if (table := arrays.pop("votes", None)) is not None:  # Format 1: a share for every part.
        votes = Votes.of(len(table), [(np.arange(len(table)), shares) for shares in table.T])
        arrays |= {"vote_parts": votes.parts, "vote_shares": votes.shares}
    return unpack(Gate, {"is_thorough": arrays["has_own"]} | arrays)  # Formats 1 and 2 lack it.


def pack_part(part: Part) -> Arrays:
    about = {
        "spacing_m": part.decoder.spacing_m,
        "sharpness": part.decoder.sharpness,
        "radius": part.radius,
    }
    return {
        "about": pack_json(about),
        **within("signature", pack(part.signature)),
        **within("places", pack(part.places)),
        **within("locator", part.locator.to_arrays()),
    }


def unpack_part(arrays: Arrays, blank: Locator) -> Part:
    about = unpack_json(arrays["about"])
    # Formats 1 and 2 lack the sharpness and the drowned share.
    places = unpack(Places, under("places", arrays))
    decoder = Decoder(places, about["spacing_m"], about.get("sharpness", 1))
    signature = unpack(Signature, {"drowned_share": np.zeros(())} | under("signature", arrays))
    locator = blank.with_arrays(under("locator", arrays))
    return Part(signature, decoder, locator, Radius(*about["radius"]))


def pack_knowledge(knowledge: Knowledge) -> Arrays:
    ledger = {name: getattr(knowledge, name) for name in ("trust", "epoch", "knows", "state")}
    return (
        {"templates": pack_json(knowledge.templates)}
        | within("ledger", ledger)
        | within("scans", pack(knowledge.scans))
    )


def unpack_knowledge(arrays: Arrays) -> Knowledge:
    templates = {ap: (name, db) for ap, (name, db) in unpack_json(arrays["templates"]).items()}
    return Knowledge(
        unpack(Scans, under("scans", arrays)), templates=templates, **under("ledger", arrays)
    )
