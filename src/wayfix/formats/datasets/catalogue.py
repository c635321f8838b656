"""What each public data set is called, who made it, and how its files are named."""

from collections.abc import Callable
from dataclasses import dataclass

from wayfix.core.scans import Scans
from wayfix.formats.datasets import surveys, walks
from wayfix.formats.files import File

SPLITS = dict.fromkeys(["train", "training"], "train") | dict.fromkeys(
    ["test", "testing", "validation"], "test"
)


@dataclass(frozen=True)
class Layout:
    name: str
    credit: str
    pattern: str  # Finds the files of levels; its groups name their parts.
    confirms: Callable[[File], bool]  # A user's own table may have the same name.
    read_file: Callable[[File], Scans]
    is_one_survey: bool = False  # Its parts are floors, which belong together.

    def read(self, files: list[File]) -> Scans:
        return Scans.concat([self.read_file(file) for file in files])


LAYOUTS = (
    Layout(
        "uji-library",
        "Mendoza-Silva, Richter, Torres-Sospedra, Lohan and Huerta, 2018; "
        "doi:10.5281/zenodo.1066041; CC BY 4.0",
        r"([^/]+)/((?:trn|tst)\d\d)rss\.csv$",
        surveys.has_sibling("rss", "crd"),
        surveys.read_uji_library,
    ),
    Layout(
        "uminho",
        "Silva, Pendão and Moreira, 2022; doi:10.5281/zenodo.6646008; CC BY 4.0",
        r"(?<!mon_devices)/([^/]+)/rssis\.csv$",
        surveys.has_sibling("rssis", "coordinates"),
        surveys.read_uminho,
    ),
    Layout(
        "ujiindoorloc",
        "Torres-Sospedra et al., 2014; doi:10.24432/C5MS59; CC BY 4.0",
        r"/(training|validation)Data\.csv$",
        surveys.is_ujiindoorloc,
        surveys.read_ujiindoorloc,
    ),
    Layout(
        "tampere",
        "Lohan et al., 2017; doi:10.5281/zenodo.889798; CC BY 4.0",
        r"/(Training|Test)_rss_21Aug17\.csv$",
        surveys.has_sibling("rss", "coordinates"),
        surveys.read_tampere,
    ),
    Layout(
        "tuji1",
        "Klus et al., 2024; doi:10.5281/zenodo.7641701; CC BY 4.0",
        r"/RSS_(training|testing)\.csv$",
        surveys.has_sibling("RSS", "Coordinates"),
        surveys.read_tuji1,
    ),
    Layout(
        "mall-walks",
        "XYZ10 and Microsoft Research, Indoor Location Competition 2.0; MIT",
        r"(?:([^/]+)/)?([^/]+)/path_data_files/[^/.]+\.txt$|/[0-9a-f]{24}\.txt$",
        lambda file: True,
        walks.read_walk,
        is_one_survey=True,
    ),
)
