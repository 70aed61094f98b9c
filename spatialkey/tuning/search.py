"""Searching by CMA-ES, on every core, with new noise for each generation."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from multiprocessing.pool import Pool
from typing import NamedTuple, Protocol

import numpy as np
from cmaes import CMA

from spatialkey.base.arrays import Floats
from spatialkey.base.progress import Progress, ignore_progress
from spatialkey.base.workers import awaited

TRIES = 20  # By which a result is judged. Their seeds are 1 to this, and no search uses them.
_POPULATION, _FINALISTS, _HEATS = 16, 6, 8
_CAUTION = 0.01  # The cost of moving every number by one stride, so that idle ones stay.


class Outcome(NamedTuple):
    cost: float
    succeeded: bool


class Trial(Protocol):
    """It is sent to other processes."""

    def __call__(self, offsets: Floats, seed: int) -> Outcome: ...


def outcomes(pool: Pool, trial: Trial, tries: Iterable[tuple[Floats, int]]) -> Floats:
    """(tries, 2): each one's cost, and whether it succeeded."""
    jobs = list(tries)
    results = pool.imap(partial(_tried, trial), jobs)
    return np.array([awaited(results) for _ in jobs], float)


def judged(pool: Pool, trial: Trial, offsets: Floats) -> tuple[float, int]:
    """Its mean cost, and how many of the tries succeed."""
    costs, successes = outcomes(pool, trial, ((offsets, n + 1) for n in range(TRIES))).T
    return float(costs.mean()), int(successes.sum())


def searched(
    pool: Pool,
    trial: Trial,
    count: int,
    seconds: float,
    seed: int = 0,
    progress: Progress = ignore_progress,
    *,
    spread: float = 0.7,
    repeats: int = 2,
    report: Callable[[Floats], None] | None = None,
) -> Floats:
    """(count,) offsets. A candidate's cost is its mean over `repeats` seeds.

    The last few means and the best single candidate then run off against the start.
    """
    dice, start = np.random.default_rng(seed), time.perf_counter()
    # The library needs two numbers at least.
    size = max(count, 2)
    strategy = CMA(np.zeros(size), spread, population_size=_POPULATION, seed=seed)

    def costs(candidates: list[Floats], tries: int) -> Floats:
        seeds = (dice.integers(1, 2**20) * tries + TRIES + np.arange(tries)).tolist()
        table = outcomes(pool, trial, ((each[:count], n) for each in candidates for n in seeds))
        strayed = _CAUTION * np.square(candidates).mean(axis=1)
        return table[:, 0].reshape(-1, tries).mean(axis=1) + strayed

    means, leaders = list[Floats](), list[tuple[float, int, Floats]]()
    while not means or time.perf_counter() - start < seconds:
        candidates = [strategy.ask() for _ in range(_POPULATION)]
        scores = costs(candidates, repeats)
        strategy.tell(list(zip(candidates, scores.tolist(), strict=True)))
        means.append(strategy.mean.copy())
        leaders.append((float(scores.min()), len(leaders), candidates[scores.argmin()]))
        spent = time.perf_counter() - start
        progress("tuning", min(int(spent), max(int(seconds) - 1, 0)), max(int(seconds), 1))
        if report:
            report(scores)
    best = [each for *_, each in sorted(leaders)[: _FINALISTS // 2]]
    finalists = [np.zeros(size), *means[::-2][: _FINALISTS // 2], *best]
    winner = finalists[costs(finalists, max(_HEATS, 2 * repeats)).argmin()]
    progress("tuning", max(int(seconds), 1), max(int(seconds), 1))
    return winner[:count]


def _tried(trial: Trial, job: tuple[Floats, int]) -> Outcome:
    return trial(*job)
