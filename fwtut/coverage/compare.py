"""Compare webs after cutting their surveys down to equal coverage, or to equal size."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from fwtut._checks import Floats, Integers, Seed, check_choice, check_number, check_whole, listing
from fwtut.coverage.frequencies import Frequencies, TooSmallError, frequencies
from fwtut.web import Web, name_webs


def compare(
    webs: Mapping[Any, Web] | Iterable[Web],
    metric: Callable[[Web], float],
    *,
    equal: Literal["coverage", "size"] = "coverage",
    at: float | None = None,
    draws: int = 100,
    prob: float = 0.9,
    seed: Seed = None,
) -> pd.DataFrame:
    """Measure each web as if all had been sampled equally well.

    Nearly every measure of a web changes with effort. Each survey is therefore cut down at random,
    by whole samples if it has records, and `metric` is averaged over the webs that remain.
    Intervals also allow for the luck of the survey itself, by a jackknife.

    Parameters
    ----------
    webs
        Webs that all have records, all have equal visits to their pairs, or are all plain counts.
    metric
        Any function from a `Web` to a number. It gets the counts of the species seen, with their
        masses and traits.
    equal
        ``"coverage"`` makes the surveys equally complete, and ``"size"`` gives them equal numbers
        of samples (or sightings).
    at
        That coverage or number. By default, the highest that every web reaches.
    draws, prob, seed
        The number of random cuts, what the intervals hold, and an int or a Generator.

    Returns
    -------
    pandas.DataFrame
        By web: ``estimate``, ``lower``, ``upper``, the ``coverage`` and ``size`` (1 is the whole
        survey) compared at, and a ``note`` for a web too small to compare.

    Examples
    --------
    >>> web = fw.simulate_counts(effort=200, seed=1).observed
    >>> webs = {"long": web, "short": fw.thin(web, keep=0.2, seed=1)}
    >>> fw.compare(webs, fw.metrics.connectance, seed=1)["size"].round(1).tolist()[1]
    1.0
    """
    check_choice("equal", equal, ["coverage", "size"])
    check_whole("draws", draws, 10)
    check_number("prob", prob, 0, 1, strict=True)
    named, rng = name_webs(webs), np.random.default_rng(seed)
    tallies, notes = _tally_each(named, equal)
    reach = {
        k: t.n if equal == "size" else t.coverage(np.array([t.n]))[0] for k, t in tallies.items()
    }
    level = min(reach.values()) if at is None else at
    check_number("at", level, 0, 1 if equal == "coverage" else np.inf)

    rows = {}
    for name, tally in tallies.items():
        units = level if equal == "size" else _units_for(tally, level)
        if reach[name] < level:
            notes[name] = f"too small: its {equal} is only {reach[name]:.3g}"
            continue
        values = _measure(metric, _cuts(named[name], tally, max(units, 1), draws, rng))
        # The delete-d jackknife, which leaves out at least a fifth of the units.
        fewer, varied = max(min(units, 0.8 * tally.n), 1), values
        if fewer != units:
            varied = _measure(metric, _cuts(named[name], tally, fewer, draws, rng))
        error = varied.std() * np.sqrt(fewer / (tally.n - fewer))
        margin = stdtrit(tally.n - 1, (1 + prob) / 2) * error
        mean, coverage = values.mean(), tally.coverage(np.array([units], float))[0]
        rows[name] = [mean, mean - margin, mean + margin, coverage, units / tally.n]
        if np.isnan(margin + mean):
            notes[name] = "too small: the metric is undefined for some cuts of it"
    table = [[*rows.get(name, [np.nan] * 5), notes.get(name, "")] for name in named]
    index = pd.Index(list(named), name="web", tupleize_cols=False)
    return pd.DataFrame(table, index, ["estimate", "lower", "upper", "coverage", "size", "note"])


def _tally_each(webs: dict[Any, Web], equal: str) -> tuple[dict[Any, Frequencies], dict[Any, str]]:
    tallies, notes, errors = {}, {}, []
    for name, web in webs.items():
        try:
            tally = frequencies(web, f"Comparing {listing([name])}")
            if equal == "coverage" and tally.times.max() == 1:
                raise TooSmallError(f"Coverage needs a link seen twice, and {name!r} has none.")
            tallies[name] = tally
        except TooSmallError as error:
            notes[name] = "too small: it needs at least 3 samples, and links seen more than once"
            errors.append(error)
    if not tallies:
        raise errors[0]
    if len(units := {tally.unit for tally in tallies.values()}) > 1:
        raise ValueError(
            "compare needs webs that all have records, all visits or all plain counts, but these "
            f"are in {listing(sorted(units))}. fw.Web(web.counts) leaves only a web's counts."
        )
    return tallies, notes


def _units_for(tally: Frequencies, coverage: float) -> float:
    grid = np.unique(np.geomspace(1, tally.n, 300).round())
    reached = tally.coverage(grid)
    return float(np.interp(coverage, reached + 1e-12 * grid / tally.n, grid))


def _measure(metric: Callable[[Web], float], cuts: Iterator[Web]) -> Floats:
    return np.array([metric(cut) for cut in cuts if cut.n_links] or [np.nan], float)


def _cuts(
    web: Web, tally: Frequencies, units: float, draws: int, rng: np.random.Generator
) -> Iterator[Web]:
    """Cut a survey down at random, to `units` on average, and keep the species still seen."""
    species_only, samples = web._replace(counts=None, records=None, visits=None), tally.samples
    counts, (consumers, resources) = web.counts.to_numpy(), web.counts.axes
    i, j = np.nonzero(counts) if samples is None else (samples.consumer, samples.resource)
    sizes = [tally.n] if units == tally.n else units + (np.arange(draws) + 0.5) / draws
    for size in map(int, sizes):
        if tally.unit == "visits":
            kept = rng.hypergeometric(counts[i, j], tally.n - counts[i, j], size)
        elif samples is None:
            kept = rng.multivariate_hypergeometric(counts[i, j].astype(np.int64), size)
        else:
            kept = samples.count * (rng.permutation(tally.n) < size)[samples.sample]
        (rows, row), (columns, column) = (_renumbered(side[kept > 0]) for side in (i, j))
        table = np.zeros((len(rows), len(columns)), counts.dtype)
        np.add.at(table.ravel(), row * len(columns) + column, kept[kept > 0].astype(counts.dtype))
        seen = pd.DataFrame(table, consumers[rows], resources[columns], copy=False)
        yield species_only._among(*seen.axes)._replace(counts=seen)


def _renumbered(species: Integers) -> tuple[Integers, Integers]:
    """Return the species that occur, in order, and the place of each entry among them."""
    occurs = np.bincount(species) > 0
    return np.flatnonzero(occurs), occurs.cumsum()[species] - 1
