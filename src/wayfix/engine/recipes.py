"""The settings of the two networks."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """How one network's synthetic scans are made, and how it is trained."""

    neighbours: int  # A scan is blended with one from about this many nearest places.
    union_share: float  # Blends that keep every access point heard in either scan.
    offset_sd_db: float  # Another phone reads everything stronger or weaker,
    gain_sd: float  # stretches the scale,
    dropped_share: float  # misses readings,
    deaf_share: float  # and in this share of scans hears nothing below some limit.
    bump_spacings: float  # Width of the target around the true position, in place spacings,
    least_bump_m: float  # but no less than this.
    input_power: float
    unit_input: bool  # Whether only the shape of a scan counts, and not its overall strength.
    width: int
    steps: int
    learning_rate: float
    weight_decay: float


# Trusts the survey's detail: best where it is dense.
TIGHT = Recipe(
    neighbours=12,
    union_share=0.15,
    offset_sd_db=3,
    gain_sd=0.05,
    dropped_share=0.2,
    deaf_share=0.1,
    bump_spacings=0.4,
    least_bump_m=0,
    input_power=1.5,
    unit_input=False,
    width=192,
    steps=2200,
    learning_rate=0.012,
    weight_decay=0.08,
)

# Bridges gaps and differences between phones: best where the survey is sparse.
WIDE = Recipe(
    neighbours=32,
    union_share=0.7,
    offset_sd_db=5,
    gain_sd=0.1,
    dropped_share=0.15,
    deaf_share=0.4,
    bump_spacings=0.8,
    least_bump_m=1.5,
    input_power=1.6,
    unit_input=True,
    width=128,
    steps=1400,
    learning_rate=0.01,
    weight_decay=0.08,
)
