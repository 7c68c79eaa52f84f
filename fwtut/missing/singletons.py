"""How many links more sampling would find. The model says which; the rarest links say how many.

By Good and Turing's argument, the rates of the unseen pairs add up to about the number of links
seen once, and their squares to twice the number seen twice. Each posterior draw is scaled to match
both. Only links whose species would be listed without them count, as totals cover listed species.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import softmax

from fwtut._checks import Floats, Integers
from fwtut.samples import Samples
from fwtut.web import Web

# Later sampling is never quite like the first. This is the sd of the log of the difference, beyond
# what the counts of rare links explain. It and the constants below were set on pollination surveys.
DRIFT = 0.2
_LEAST_POWER = 0.1
_HALF_TRUST_DATES = 8  # with this many dates, and single links only, the model gets half the say
_NEIGHBOUR_DISCOUNT = 1.5  # neighbouring dates share their rare links, so too many are seen twice


class Scale(NamedTuple):
    """An unseen pair can be met with probability `share`, at the rate ``factor * rate**power``."""

    factor: Floats  # by consumer
    power: float
    share: float

    def multiplier(self, rate: Floats) -> Floats:
        """Return what each rate is multiplied by. Leading axes, one for draws, are carried."""
        flattened = (rate + 1e-12) ** (self.power - 1) if np.any(self.power < 1) else 1
        return self.factor[..., None] * flattened


class RareLinks(NamedTuple):
    """Draws of the numbers of links seen in one bout and in two, and of what else scaling needs."""

    once: Floats
    twice: Floats
    skew: Floats  # 3 f1 f3 / (2 f2^2), which is 1 if all the rare links are equally rare
    drift: Floats
    trust: Floats  # the weight of these counts, against the model's own total

    def scale(self, draw: int, bouts: Integers, rate: Floats, exposure: Floats, k: float) -> Scale:
        """Scale one posterior draw of the unseen pairs' rates, whose own effects have shape `k`."""
        once, twice, skew, drift, trust = (values[draw] for values in self)
        unseen = (bouts == 0) * rate * exposure * k / (k + rate * exposure)  # their mean rates
        if not unseen.any():
            return Scale(np.ones(len(rate)), 1.0, 1.0)
        # The same argument holds for each consumer: one with no single links has few left to find.
        factor = (2 + (bouts == 1).sum(axis=1)) / (2 + unseen.sum(axis=1))
        model_total = factor @ unseen.sum(axis=1)
        power = _flattening_power(factor[:, None] * unseen, skew)
        shaped = unseen * Scale(factor, power, 1.0).multiplier(rate)
        # Few links seen once, beside those seen twice, mean that few pairs are left to meet.
        concentration = (1 + 1 / k) * np.vdot(shaped, shaped) / shaped.sum() ** 2
        share = float(min(once**2 / (2 * twice) * concentration, 1) ** trust)
        wanted_total = drift * once**trust * model_total ** (1 - trust)
        return Scale(factor * wanted_total / (share * shaped.sum()), power, share)


def _flattening_power(rates: Floats, skew: float) -> float:
    """Return the power that draws rates together, if they are more skewed than the counts allow."""
    squares = rates * rates
    log_skew = np.log(rates.sum() * np.vdot(squares, rates) / squares.sum() ** 2)
    return float(np.sqrt(np.clip(np.log(skew) / max(log_skew, 1e-9), _LEAST_POWER**2, 1)))


def is_field_list(counts: np.ndarray) -> bool:
    """Say whether every listed species was seen, as when the survey itself made the list."""
    return bool(counts.any(axis=0).all() and counts.any(axis=1).all())


def draw_rare_links(
    web: Web, samples: Samples | None, n: int, rng: np.random.Generator
) -> RareLinks:
    """Count the rare links, with `n` draws for their uncertainty."""
    drift = rng.lognormal(-(DRIFT**2) / 2, DRIFT, n)
    counts = web.counts.to_numpy()
    # Two samples say less of the rare links than their counts do, unless those are rates.
    if samples is not None and (len(samples.table) > 2 or counts.dtype.kind == "f"):
        once, twice, trust = _by_occasion(samples, n, rng)
        return RareLinks(once, twice, np.full(n, np.inf), drift, trust)
    listed = (counts < counts.sum(axis=1, keepdims=True)) & (counts < counts.sum(axis=0))
    listed |= not is_field_list(counts)
    once, twice, thrice = (
        rng.gamma(((counts == k) & listed).sum() + 0.5, size=n) for k in (1, 2, 3)
    )
    skew = 3 * once * thrice / (2 * twice**2)
    if web.visits is None:
        # A count of 2 is two single sightings or one bout of two, whose size is geometric.
        single = _draw_single_share(counts, n, rng)
        once, twice = once / single, (twice - once * (1 - single)).clip(twice / 4) / single**2
    return RareLinks(once, twice, skew, drift, np.ones(n))


def _by_occasion(
    samples: Samples, n: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """Count the links seen on one date and on two, and bootstrap the dates.

    With few dates and mostly single links, leaving out a date loses most of the species, and the
    counts run low. They then share their say with the model's own total.
    """
    sides, n_occasions = ["consumer", "resource"], samples.occasion.max() + 1
    seen = pd.DataFrame({side: getattr(samples, side) for side in sides})
    seen = seen.assign(occasion=samples.occasion[samples.sample]).drop_duplicates()
    times = seen.groupby(sides)["occasion"].transform("size")
    listed = np.all([seen.groupby(s)["occasion"].transform("nunique") > times for s in sides], 0)
    weights = rng.dirichlet(np.ones(n_occasions), n) * n_occasions
    once, twice = (
        weights @ np.bincount(seen["occasion"][listed & (times == k)], minlength=n_occasions) / k
        + rng.gamma(0.5, size=n)
        for k in (1, 2)
    )
    single_share = (times == 1).sum() / len(seen.drop_duplicates(sides))
    doubt = single_share * _HALF_TRUST_DATES / (n_occasions + _HALF_TRUST_DATES)
    trust = rng.beta(4 * (1 - doubt), 4 * doubt + 1e-3, n)  # whose mean is 1 - doubt
    return once, twice / _NEIGHBOUR_DISCOUNT * n_occasions / (n_occasions - 1), trust


def _draw_single_share(counts: np.ndarray, n: int, rng: np.random.Generator) -> Floats:
    """Draw the share of bouts that are single sightings.

    Two rare species seldom meet twice, so a count above 1 between them is one clump. The chance
    of a count of 1 is fitted against how common the pair's species are, and read off at zero.
    """
    i, j = np.nonzero(counts)
    count = counts[i, j]
    common = (counts.sum(axis=1)[i] - count + 1) * (counts.sum(axis=0)[j] - count + 1) / count.sum()
    # Clumps make counts vary, so counts that vary little rule them out.
    least = np.clip((count.mean() - 1) / max(count.var(), 1e-9), 0.4, 0.999)
    single = np.linspace(least, 0.999, 16)
    log_posterior = np.empty((len(single), 24))
    for at, slope in enumerate(np.geomspace(0.01, 10, 24)):
        chance = np.outer(single, 1 / (1 + (slope * common) ** 0.75))
        log_posterior[:, at] = np.log(np.where(count == 1, chance, 1 - chance)).sum(axis=1)
    log_posterior += 6 * np.log(single)[:, None]  # a Beta(7, 1) prior
    return rng.choice(single, n, p=softmax(log_posterior).sum(axis=1))
