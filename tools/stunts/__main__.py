"""Judges the bundled scenes' stunts by seeded tries with a person's noise, and tunes them."""

import argparse
from importlib import import_module

import numpy as np

from spatialkey.base.arrays import Floats
from spatialkey.base.workers import cores, workers
from spatialkey.tuning.search import TRIES, judged, searched

CHARACTERS = ("lamp", "cat", "biped", "climber")


def _report(costs: Floats) -> None:
    print(f"{costs.min():.2f}/{np.median(costs):.2f}", end=" ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.stunts", description=__doc__)
    parser.add_argument("character", choices=CHARACTERS)
    parser.add_argument("stunts", nargs="*", help="default: all of them")
    parser.add_argument("--seconds", type=float, default=0, help="to search, for each stunt")
    parser.add_argument("--spread", type=float, default=0.7, help="how far to look at first")
    parser.add_argument("--repeats", type=int, default=0, help="tries of each candidate")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    stunts = import_module(f"{__package__}.{given.character}").STUNTS
    with workers(cores()) as pool:
        for name in given.stunts or stunts:
            stunt = stunts[name]
            best: Floats = np.zeros(len(stunt.knobs.keys))
            repeats = given.repeats or len(stunt.cases)
            if given.seconds:
                how = {"spread": given.spread, "repeats": repeats, "report": _report}
                best = searched(pool, stunt, len(best), given.seconds, given.seed, **how)
                stunt.keep(best)
            cost, successes = judged(pool, stunt, best)
            print(f"{name}: {successes} of {TRIES}, at a cost of {cost:.2f}", flush=True)


if __name__ == "__main__":
    main()
