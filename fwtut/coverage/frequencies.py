"""How often each link was seen, and what follows from that for a smaller survey.

The formulas are those of Chao et al. (2014). A unit is a sample or a visit if the web has them,
and otherwise a single sighting.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaln

from fwtut._checks import Floats, Integers
from fwtut.samples import Samples, samples_of
from fwtut.web import Web, as_web, whole_counts


@dataclass
class Frequencies:
    """Of a survey's `n` units, `links[k]` links were seen in `times[k]`."""

    times: Integers
    links: Integers
    n: int
    unit: str
    samples: Samples | None

    def seen(self, times: int) -> int:
        """Count the links seen in exactly so many units."""
        return int(self.links[self.times == times].sum())

    def missed(self, units: Integers, of: int | None = None) -> Floats:
        """Return the chance that a random choice of `units` misses a link, by [units, times]."""
        n, m = self.n if of is None else of, np.asarray(units)[:, None]
        rest = self.n - self.times
        with np.errstate(invalid="ignore"):
            log = gammaln(rest + 1) - gammaln(rest - m + 1) - gammaln(n + 1) + gammaln(n - m + 1)
        return np.where(m <= rest, np.exp(np.minimum(log, 0)), 0)

    def rarefied(self, units: Floats) -> Floats:
        """Return the links expected in fewer units."""
        return _between(lambda m: (1 - self.missed(m)) @ self.links, units)

    def unseen(self) -> float:
        """Return Chao's lower bound on the links not seen."""
        return float(chao_unseen(self.seen(1), self.seen(2), self.n))

    def coverage(self, units: Floats) -> Floats:
        """Return the chance that the next sighting is of a link already seen, after `units`."""
        total, once, unseen = self.times @ self.links, self.seen(1), self.n * self.unseen()
        weight = self.times * self.links / total
        deficit_now = once / total * unseen / (unseen + once) if once else 0

        def deficit(m: Integers) -> Floats:
            return np.where(m < self.n, self.missed(m, of=self.n - 1) @ weight, deficit_now)

        return 1 - _between(deficit, units)


def chao_unseen(once: Any, twice: Any, n: int) -> Floats:
    """Return Chao's bound, from the links seen in one and in two of `n` units."""
    return (1 - 1 / n) * np.where(twice, once**2 / np.maximum(twice, 1), once * (once - 1)) / 2


def frequencies(web: Web, needed_by: str) -> Frequencies:
    """Tally a web, or say what it lacks."""
    if (samples := samples_of(as_web(web))) is not None:
        n, unit = len(samples.table), "samples"
        times = np.bincount(samples.consumer * web.shape[1] + samples.resource)
    else:
        times = whole_counts(web, needed_by).ravel()
        n, unit = int(times.sum()), "sightings"
        if web.visits is not None:
            n, unit = int(web.visits.iat[0, 0]), "visits"
            if (web.visits != n).any(axis=None):
                raise ValueError(
                    f"{needed_by} needs the same visits to every pair. Use fit_missing_links, or "
                    "read one row for each gut or host with site= naming its id."
                )
        if web.is_binary:
            raise TooSmallError(
                f"{needed_by} needs counts of sightings or dated records, but this web is 0/1, "
                "or is so but for a stray count."
            )
    if n < 3 or not web.n_links:
        raise TooSmallError(
            f"{needed_by} needs at least 3 {unit} and a link, but this web has {n} and "
            f"{web.n_links}. A sample is one site on one date."
        )
    return Frequencies(*np.unique(times[times > 0], return_counts=True), n, unit, samples)


class TooSmallError(ValueError):
    """A survey has too few units, or too few repeated sightings, for a curve."""


def _between(at_whole: Callable[[Integers], Floats], units: Floats) -> Floats:
    """Join the values at whole numbers of units by straight lines."""
    below = np.floor(np.asarray(units) + 1e-9).astype(np.int64)
    low, high = at_whole(below), at_whole(below + 1)
    return low + (units - below).clip(0) * (high - low)
