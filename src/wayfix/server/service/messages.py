"""Scans and fixes as they travel, and the checks on what comes in."""

import math
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self, TypeVar

import pydantic_core
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    GetPydanticSchema,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    model_validator,
)
from pydantic_core import core_schema

from wayfix.core.names import as_label
from wayfix.core.readings import checked_levels
from wayfix.formats.find3 import EARLIEST_TIME
from wayfix.formats.times import as_time_s
from wayfix.server.refusals import Malformed, Refusal, TooLarge
from wayfix.server.settings import MAX_JSON_NESTS, MAX_NAME_LENGTH, MAX_READINGS

FURTHEST_AHEAD_S = 24 * 3600
FURTHEST_M = 1e9

Parsed = TypeVar("Parsed")


def _expecting(what: str) -> GetPydanticSchema:
    """One plain message, in place of one for each branch of a union."""
    return GetPydanticSchema(
        lambda source, schema_of: core_schema.custom_error_schema(
            schema_of(source), "expected", custom_error_message=f"Should be {what}"
        )
    )


def holding(*, at_least: int | None = None, at_most: int) -> Any:
    """For a list or a dict. Noting every fault in a large one would take gigabytes."""
    return Field(min_length=at_least, max_length=at_most, fail_fast=True)


def _seconds(given: float | str) -> float:
    time_s = as_time_s(str(given))
    if isinstance(given, str) and not math.isfinite(time_s):
        raise ValueError("Should be ISO 8601, or Unix seconds or milliseconds")
    return time_s


def _text(pattern: str, what: str, max_length: int = MAX_NAME_LENGTH) -> list[object]:
    limit = f"{what}, at most {max_length} characters long"
    return [StringConstraints(pattern=pattern, max_length=max_length), _expecting(limit)]


_SHORT = f", at most {MAX_NAME_LENGTH} characters long"
_PLAIN = r"[^\x00-\x1f\x7f]"
# Something besides spaces, and besides dots too, which a URL could not carry.
Name = Annotated[
    str, *_text(rf"^{_PLAIN}*[^\x00-\x20\x7f.\s]{_PLAIN}*$", "a name"), AfterValidator(str.strip)
]
SiteName = Annotated[
    str, *_text(r"^\w([\w .-]*[\w.-])?$", "letters, digits, spaces, '-', '_' and '.'", 64)
]
Text = Annotated[str, *_text(r"^[^\x00]*$", "text")]
Number = Annotated[float, Field(allow_inf_nan=False)]
Label = Annotated[
    Text | int | Number, _expecting(f"a number or text{_SHORT}"), AfterValidator(as_label)
]
Metres = Annotated[Number, Field(ge=-FURTHEST_M, le=FURTHEST_M)]
Level = Annotated[
    Annotated[int, Field(ge=-1000, le=1000)] | Annotated[Number, Field(ge=-1000, le=1000)] | None,
    _expecting("a level in dBm, like -60"),
]
Time = Annotated[Number | Text, _expecting("a time"), AfterValidator(_seconds)]
if TYPE_CHECKING:
    Device = str
else:  # A number is taken as its digits.
    Device = Annotated[Name | int, _expecting(f"a name{_SHORT}"), AfterValidator(str)]
AccessPoint = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]


class Message(BaseModel):
    model_config = ConfigDict(strict=True)


class Scan(Message):
    """Levels in dBm by access point. Without a device, the fix is neither tracked nor stored."""

    wifi: Annotated[dict[AccessPoint, Level], holding(at_most=MAX_READINGS)]
    device: Device | None = None
    time: Time | None = Field(None, description="ISO 8601, or Unix seconds or milliseconds.")

    def levels(self) -> dict[str, float]:
        return checked_levels(self.wifi)

    @property
    def believed_time_s(self) -> float | None:
        """None if there is no time, or if it comes from a clock that was never set."""
        is_sane = self.time and EARLIEST_TIME <= float(self.time) <= time.time() + FURTHEST_AHEAD_S
        return float(self.time or 0) if is_sane else None


class Placed(Message):
    x: Metres | None = None
    y: Metres | None = None
    floor: Label | None = None
    building: Label | None = None
    room: Label | None = None

    @model_validator(mode="after")
    def _has_place(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.x is None and self.room is None):
            raise ValueError("A survey scan needs x and y, or a room")
        return self


class SurveyScan(Placed, Scan):
    """A scan with x and y, or a room, or both."""

    visit: Label | None = None
    id: Label | None = Field(None, description="Tells apart scans that are otherwise the same.")


class Fix(BaseModel):
    """Unless `known`, all is null but the `note`. The truth is within `radius` 90% of the time."""

    x: float | None
    y: float | None
    floor: str | None
    building: str | None
    room: str | None
    radius: float | None
    known: bool
    confidence: float | None
    latitude: float | None
    longitude: float | None
    note: str | None


class Sighting(Fix):
    """A device's fix. `repeats` counts the identical scans in a row before this one."""

    device: str
    time: float
    heard: int
    repeats: int


SCAN, SURVEY_SCAN = TypeAdapter(Scan), TypeAdapter(SurveyScan)


def from_json(body: bytes) -> Any:
    """NaN is let through, so that the field which holds it can be named."""
    if len(body) > MAX_JSON_NESTS and body.count(b"{") + body.count(b"[") > MAX_JSON_NESTS:
        raise TooLarge(f"A body may hold {MAX_JSON_NESTS:,} JSON objects and lists. Split it.")
    try:
        return pydantic_core.from_json(body.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise Malformed(f"That is not JSON: {error}.") from None


def checked(kind: TypeAdapter[Parsed], value: object) -> Parsed:
    try:
        return kind.validate_python(value)
    except ValidationError as error:
        raise Refusal(explained(error.errors(include_input=False))) from None


def explained(errors: Iterable[Mapping[str, Any]]) -> str:
    """The first of pydantic's errors, with its place, such as `[2].wifi.lobby`."""
    first = next(iter(errors))
    place = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:80]}" for p in first["loc"])
    fault = first["msg"].removeprefix("Value error, ")
    if first["type"] == "too_long":
        fault = f"Should have at most {first['ctx']['max_length']:,} items"
    return f"{place.lstrip('.') or 'The body'}: {fault}."
