"""The work of `wayfix locate`: from each file of scans to its file of fixes."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import click

from wayfix.cli import options
from wayfix.core.earth import Pin
from wayfix.core.errors import InputError
from wayfix.core.fixes import Fixes
from wayfix.core.progress import Progress, share
from wayfix.formats import geojson, read_blocks, write_fixes
from wayfix.formats.files import STANDARD_STREAM
from wayfix.formats.reading import split_part
from wayfix.model.model import Model, load

LONG_BYTES = 2**21  # Less takes less time than drawing a progress bar.
TRACKING_SHARE = 0.75  # Of the time; the rest is for reading, and for locating each scan alone.


class Job(NamedTuple):
    source: str
    output: str


class Outcome(NamedTuple):
    n_scans: int = 0
    n_unknown: int = 0
    fault: str | None = None


@dataclass(frozen=True)
class Locating:
    """What all jobs share. It holds the model's path, so that each worker opens it, once."""

    model_path: str
    reading: dict[str, Any]
    pin: Pin | None
    track: bool
    smooth: bool

    @cached_property
    def model(self) -> Model:
        model = load(self.model_path)
        if self.pin and not model.has_positions:
            raise InputError(
                f"{self.model_path} knows rooms but no positions. Write a table instead."
            )
        return model

    def __call__(self, job: Job, progress: Progress) -> Outcome:
        """A bad file is reported and gets no output, but does not keep the others from theirs."""
        model, n_scans, n_unknown = self.model, 0, 0

        def counted() -> Iterator[Fixes]:
            nonlocal n_scans, n_unknown
            for fixes in self._located(model, job.source, progress):
                n_scans, n_unknown = n_scans + len(fixes), n_unknown + int((~fixes.known).sum())
                yield fixes

        try:
            if self.pin:
                geojson.write_geojson(counted(), self.pin, job.output)
            else:
                write_fixes(counted(), job.output)
        except InputError as error:
            return Outcome(fault=str(error))
        return Outcome(n_scans, n_unknown)

    def _located(self, model: Model, source: str, progress: Progress) -> Iterator[Fixes]:
        if not (self.track or self.smooth):
            return map(model.locate, read_blocks(source, **self.reading, progress=progress))
        blocks = read_blocks(source, **self.reading, progress=share(progress, 1 - TRACKING_SHARE))
        return model.track_blocks(
            blocks, smooth=self.smooth, progress=share(progress, TRACKING_SHARE)
        )


def is_folder(output: str, sources: Sequence[str]) -> bool:
    if output != STANDARD_STREAM and (Path(output).is_dir() or output.endswith(("/", os.sep))):
        return True
    looks_like_file = re.search(
        r"\.(csv|tsv|xlsx|parquet|jsonl|ndjson|geojson|gz)$", output.lower()
    )
    if sources[1:] and (output == STANDARD_STREAM or looks_like_file or Path(output).exists()):
        raise click.UsageError("Several files get a table each. Name a folder for them with -o.")
    return len(sources) > 1


def in_folder(sources: Sequence[str], folder: str, extension: str) -> list[Job]:
    """Name each output after its input, and make the folder."""
    jobs: dict[str, Job] = {}
    for source in sources:
        if source == STANDARD_STREAM:
            raise click.UsageError("Standard input has no name to give a file. Name one with -o.")
        path, part = split_part(source)
        stem = Path(re.sub(r"(?i)\.gz$", "", Path(path).absolute().name)).stem
        name = f"{stem}{'-' + re.sub(r'[^A-Za-z0-9]+', '-', part) if part else ''}.{extension}"
        job = Job(source, str(Path(folder, name)))
        if (first := jobs.setdefault(name.casefold(), job)) is not job:
            raise click.UsageError(
                f"{first.source} and {source} would both go to {job.output}. Rename one, or "
                "locate them into two folders."
            )
    Path(folder).mkdir(exist_ok=True)
    return list(jobs.values())


def refuse_overwriting(jobs: Sequence[Job], others: Sequence[str]) -> None:
    """Compare each output only with the input that could be the same file."""
    paths = [split_part(source)[0] for source in (*others, *(job.source for job in jobs))]
    by_number: dict[int, list[str]] = {}
    for path in filter(os.path.exists, paths):
        by_number.setdefault(Path(path).stat().st_ino, []).append(path)
    for output in filter(os.path.exists, (job.output for job in jobs)):
        options.refuse_overwriting(output, by_number.get(Path(output).stat().st_ino, []))


def for_workers(model_path: str, jobs: Sequence[Job]) -> tuple[str, list[Job]]:
    """The same with absolute paths, as workers start in folders of their own."""
    if any(STANDARD_STREAM in job for job in jobs):
        raise click.UsageError("With --cluster, name files that the workers see too, and give -o.")
    absolute = [Job(*(str(Path(path).absolute()) for path in job)) for job in jobs]
    return str(Path(model_path).absolute()), absolute


def is_long(jobs: Sequence[Job]) -> bool:
    path = Path(split_part(jobs[0].source)[0])
    return len(jobs) > 1 or (os.path.exists(path) and path.stat().st_size > LONG_BYTES)  # noqa: PTH110
