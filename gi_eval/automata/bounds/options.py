"""Which classes of automata to measure, and how hard to try."""

import math
from dataclasses import dataclass
from typing import Literal

from gi_eval.automata.linear import as_float, require_norm
from gi_eval.errors import InputError, require_count

MOST_STATES = 1_000_000
MOST_RUNS = 100_000
MOST_CONSTANT = 1e6


@dataclass(frozen=True)
class BoundOptions:
    """Which classes of automata to measure, and with how many draws.

    `norms` are the p of R_p and H_p, and `constant` is the C of Corollary 5.

    `runs` is the most Monte Carlo draws that a row may use. `lower` asks for lower estimates.
    `quick` trades precision for time: fewer draws, a shorter ascent, and no solver for W.
    """

    states: tuple[int, ...] = (5,)
    radii: tuple[float | Literal["fit"], ...] = (1.0,)
    norms: tuple[float, ...] = (1, 2, math.inf)
    runs: int = 100
    lower: bool = True
    constant: float | None = None
    quick: bool = False

    def __post_init__(self) -> None:
        lists = {"--states": self.states, "--radius": self.radii, "--norm": self.norms}
        for flag, values in lists.items():
            if not isinstance(values, tuple | list) or not values:
                raise InputError(f"{flag} needs a list of one value or more, not {values!r}")
        for states in self.states:
            require_count("--states", states, 1, MOST_STATES)
        for radius in self.radii:
            if radius != "fit" and not 0 < as_float(radius) < math.inf:
                raise InputError(f"--radius must be a finite number above 0 or fit, not {radius!r}")
        for p in self.norms:
            require_norm(p, "--norm")
        require_count("--runs", self.runs, 1, MOST_RUNS)
        if self.constant is not None and not 0 < as_float(self.constant) <= MOST_CONSTANT:
            raise InputError(
                f"--constant must be above 0 and at most {MOST_CONSTANT:,.0f}, "
                f"not {self.constant!r}"
            )
        radii = (radius if radius == "fit" else float(radius) for radius in self.radii)
        object.__setattr__(self, "radii", tuple(dict.fromkeys(radii)))
        object.__setattr__(self, "states", tuple(dict.fromkeys(map(int, self.states))))
        object.__setattr__(self, "norms", tuple(dict.fromkeys(map(float, self.norms))))
        object.__setattr__(self, "runs", int(self.runs))
