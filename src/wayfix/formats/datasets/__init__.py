"""The public data sets, recognised by their file names, zipped or unpacked."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wayfix.core.errors import InputError
from wayfix.core.scans import Scans
from wayfix.formats import limits
from wayfix.formats.datasets.catalogue import LAYOUTS, SPLITS, Layout
from wayfix.formats.files import STANDARD_STREAM, File, accessing, decoding
from wayfix.formats.parts import choose_parts

__all__ = ["NAMES", "Dataset", "open_dataset"]

NAMES = tuple(layout.name for layout in LAYOUTS)


@dataclass(frozen=True)
class Dataset:
    """One public data set, or as much of it as lies under a path."""

    source: str
    layout: Layout
    files: dict[str, list[File]]  # The files of levels in each part.

    @property
    def name(self) -> str:
        return self.layout.name

    @property
    def credit(self) -> str:
        """Authors, DOI and licence, to show beside any figure from these data."""
        return self.layout.credit

    @property
    def parts(self) -> list[str]:
        return list(self.files)

    def read(self, part: str | None = None) -> Scans:
        """Read a part, a comma list or glob pattern of parts, or "all"."""
        if part is None and self.layout.is_one_survey and "/" not in self.parts[0]:
            part = "all"
        chosen = choose_parts(self.source, self.parts, part, self._pattern)
        files = [file for name in chosen for file in self.files[name]]
        if self.layout.is_one_survey:
            files.sort(key=lambda file: file.name)
        return self.layout.read(files)

    def _pattern(self, name: str) -> str:
        if self.name != "uji-library":
            return SPLITS.get(name, name)
        month, _, sets = ("*/" + name if name.startswith("t") else name).partition("/")
        sets = {"train": "trn", "test": "tst"}.get(SPLITS.get(sets, ""), sets)
        month = month.zfill(2) if month.isdigit() else month
        return f"{month}/{sets}" + "*" * (sets in ("", "trn", "tst"))


def open_dataset(path: str | os.PathLike[str]) -> Dataset | None:
    """The data set in a zip file, a folder or one of its published files; None if there is none."""
    if (source := os.fspath(path)) == STANDARD_STREAM:
        return None
    with accessing(source):
        files = _files(Path(source))
        found = {layout: parts for layout in LAYOUTS if (parts := _parts(source, layout, files))}
    if len(found) > 1:
        names = ", ".join(layout.name for layout in found)
        raise InputError(f"{source} holds several data sets ({names}). Name the folder of one.")
    return next((Dataset(source, layout, parts) for layout, parts in found.items()), None)


def _files(path: Path) -> dict[str, File]:
    """The files at or under a path, by their full names with forward slashes."""
    if path.is_dir():
        inside = list(islice(path.rglob("*"), limits.MAX_FOLDER_ENTRIES + 1))
        limits.check(path, len(inside), limits.MAX_FOLDER_ENTRIES, "files")
        top = path.resolve()
        return {(top / file.relative_to(path)).as_posix(): file for file in inside}
    path.stat()
    if path.suffix.lower() != ".zip":
        return {(path.parent.resolve() / path.name).as_posix(): path}
    import zipfile

    with decoding(path, "a zip file"):
        root = zipfile.Path(path)
        names = root.root.namelist()
    limits.check(path, len(names), limits.MAX_FOLDER_ENTRIES, "files")
    return {f"/{path.stem}/{name}": root / name for name in names}


def _parts(source: str, layout: Layout, files: dict[str, File]) -> dict[str, list[File]]:
    parts: dict[str, list[File]] = {}
    for name, file in files.items():
        if (match := re.search(layout.pattern, name)) and layout.confirms(file):
            part = "/".join(filter(None, match.groups())) or "walks"
            parts.setdefault(SPLITS.get(part.lower(), part), []).append(file)
    if layout.is_one_survey and len({part.rpartition("/")[0] for part in parts}) == 1:
        parts = {part.rpartition("/")[2]: found for part, found in parts.items()}
    for found in parts.values():
        if len(found) > 1 and not layout.is_one_survey:
            raise InputError(f"{source} holds both {found[0]} and {found[1]}. Name one copy.")
    return dict(sorted(parts.items(), key=lambda item: (item[0] != "train", item[0])))
