"""The accumulation curve of links."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri

from fwtut._checks import Floats, Seed, check_number
from fwtut.coverage.extrapolation import Forecast, chao, stable_beta
from fwtut.coverage.frequencies import Frequencies, frequencies
from fwtut.samples import Samples
from fwtut.web import Web

_LARGEST = 1000  # times this survey
_DEFAULT_SIZES = np.r_[1:21, 22:61:2] / 20
_SHUFFLES = 100


def accumulation(
    web: Web,
    *,
    size: ArrayLike | None = None,
    coverage: ArrayLike | None = None,
    prob: float = 0.9,
    seed: Seed = None,
) -> pd.DataFrame:
    """Estimate the links that a smaller or a larger survey would find, new species' included.

    With records, a smaller survey is a random choice of whole samples, and a larger one follows
    the stable-beta process. A plain count matrix has lost the clumps in its sightings, so its
    extrapolation, from Chao1, is only a lower bound. Intervals are for what that other survey
    would find, given this one.

    Parameters
    ----------
    web
        Records of at least three samples, counts of sightings, or equal visits to every pair.
    size
        Sizes of survey, where 1 is this one. By default, a curve from near 0 to 3. Field data have
        tested sizes up to 10.
    coverage
        In place of `size`: find the sizes that reach these sample coverages. Coverage is the chance
        that the next sighting is of a link already seen. Past 1,000 times, the size is infinite.
    prob, seed
        What the intervals hold, and an int or a Generator.

    Returns
    -------
    pandas.DataFrame
        By size: ``estimate``, ``lower``, ``upper``, ``coverage``, the number of ``samples`` (or
        visits, or sightings), and the ``method``.

    Examples
    --------
    >>> web = fw.simulate_counts(seed=1).observed
    >>> fw.accumulation(web, size=[0.5, 1, 3], seed=1)["method"].tolist()
    ['rarefied', 'observed', 'lower bound']
    """
    check_number("prob", prob, 0, 1, strict=True)
    if size is not None and coverage is not None:
        raise ValueError("Give size= or coverage=, not both.")
    tally, rng = frequencies(web, "An accumulation curve"), np.random.default_rng(seed)
    is_bound = tally.unit == "sightings"
    forecast = chao(tally, rng) if is_bound else stable_beta(tally, rng)

    if coverage is None:
        sizes = _DEFAULT_SIZES if size is None else _numbers("size", size, _LARGEST)
    else:
        grid = np.union1d(np.geomspace(1 / tally.n, _LARGEST, 200), [0, 1])
        reached, first = np.unique(_coverage(tally, forecast, grid * tally.n), return_index=True)
        sizes = np.interp(_numbers("coverage", coverage, 1), reached, grid[first], right=np.inf)

    units, ends = sizes.clip(max=_LARGEST) * tally.n, np.array([1 - prob, 1 + prob]) / 2
    smaller, links = units < tally.n, np.empty((len(units), 3))
    if smaller.any():
        links[smaller] = _rarefy(tally, units[smaller], ends, rng)
    links[~smaller] = web.n_links + _new_links(forecast, units[~smaller], ends, rng)

    table = pd.DataFrame(links, pd.Index(sizes, name="size"), ["estimate", "lower", "upper"])
    table["coverage"], table[tally.unit] = _coverage(tally, forecast, units), units
    table[np.isinf(sizes)] = np.nan
    beyond = "lower bound" if is_bound else "extrapolated"
    return table.assign(method=np.select([smaller, sizes == 1], ["rarefied", "observed"], beyond))


def _numbers(name: str, values: ArrayLike, most: float) -> Floats:
    for value in (values := np.atleast_1d(values)).tolist():
        check_number(name, value, 0, most)
    return values.astype(float)


def _coverage(tally: Frequencies, forecast: Forecast, units: Floats) -> Floats:
    """Beyond this survey, the shortfall in coverage shrinks as the next unit's new links do."""
    _, in_next_unit = forecast(np.append(tally.n, units.clip(tally.n)))
    now, *later = np.median(in_next_unit, axis=0)
    falls_to = np.array(later) / now if now > 0 else units <= tally.n
    return 1 - (1 - tally.coverage(units.clip(max=tally.n))) * falls_to


def _new_links(forecast: Forecast, units: Floats, ends: Floats, rng: np.random.Generator) -> Floats:
    """Return the estimate and its interval, in three columns."""
    new, _ = forecast(units)
    # The luck of the draw, which is Poisson. One deviate for each curve keeps the band smooth.
    found = (np.sqrt(new) + new.clip(max=1) * rng.normal(0, 0.5, (len(new), 1))).clip(0) ** 2
    return np.column_stack([np.median(new, axis=0), *np.quantile(found, ends, axis=0)])


def _rarefy(tally: Frequencies, units: Floats, ends: Floats, rng: np.random.Generator) -> Floats:
    """Return the estimate and its interval, in three columns."""
    spread = np.outer(_rarefied_sd(tally, units, rng), [0, *ndtri(ends)])
    return (tally.rarefied(units)[:, None] + spread).clip(0, tally.links.sum())


def _rarefied_sd(tally: Frequencies, units: Floats, rng: np.random.Generator) -> Floats:
    """Return how much the links found vary between random choices of so many units."""
    if tally.samples is not None:
        sd = _shuffled_curves(tally.samples, rng).std(axis=0)
        return np.interp(units, np.arange(len(sd)), sd)
    missed, share = tally.missed(units.round().astype(np.int64)), units / tally.n
    variance = (missed * (1 - missed)) @ tally.links
    if tally.unit == "sightings":  # their number is fixed, so one link's luck is another's loss
        variance -= share / (1 - share) * (missed @ (tally.times * tally.links)) ** 2 / tally.n
    return np.sqrt(variance.clip(0))


def _shuffled_curves(samples: Samples, rng: np.random.Generator) -> Floats:
    """Count the links found after 0, 1, 2, ... samples, taken in many random orders."""
    link = samples.consumer * (samples.resource.max() + 1) + samples.resource
    order, n = np.argsort(link), len(samples.table)
    sample, starts = samples.sample[order], np.flatnonzero(np.diff(link[order], prepend=-1))
    turns = (rng.permutation(n).astype(np.int32) + 1 for _ in range(_SHUFFLES))
    firsts = (np.minimum.reduceat(turn[sample], starts) for turn in turns)
    return np.array([np.bincount(first, minlength=n + 1).cumsum() for first in firsts], float)
