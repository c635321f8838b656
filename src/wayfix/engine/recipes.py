"""The settings of the two networks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """How one network's synthetic scans are made, and how it is trained."""

    neighbours: int  # A scan is blended with one from about this many nearest places.
    union_share: float  # Blends that keep every access point heard in either scan.
    moved_share: float  # Scans that are moved along the survey's field instead.
    offset_sd_db: float  # Another phone reads everything stronger or weaker,
    gain_sd: float  # stretches the scale,
    dropped_share: float  # misses readings,
    deaf_share: float  # and in this share of scans hears nothing below some limit.
    bump_spacings: float  # Width of the target around the true position, in place spacings.
    input_power: float
    width: int
    steps: int
    learning_rate: float
    weight_decay: float


# Trusts the survey's detail: best where it is dense.
TIGHT = Recipe(
    neighbours=8,
    union_share=0,
    moved_share=0,
    offset_sd_db=3,
    gain_sd=0.05,
    dropped_share=0.15,
    deaf_share=0.1,
    bump_spacings=0.4,
    input_power=1.5,
    width=224,
    steps=2200,
    learning_rate=0.006,
    weight_decay=0.05,
)

# Bridges gaps and differences between phones: best where the survey is sparse.
WIDE = Recipe(
    neighbours=24,
    union_share=0.5,
    moved_share=0.5,
    offset_sd_db=5,
    gain_sd=0.1,
    dropped_share=0.05,
    deaf_share=0.4,
    bump_spacings=0.8,
    input_power=2,
    width=224,
    steps=1400,
    learning_rate=0.006,
    weight_decay=0.15,
)
