"""How many more links a larger survey would find, those of new species included."""

from collections.abc import Callable

import numpy as np
from scipy.special import gammaln, poch, softmax

from fwtut._checks import Floats
from fwtut.coverage.frequencies import Frequencies, chao_unseen

# Given units, returns draws of the new links by then, and of the new links in the next unit.
type Forecast = Callable[[Floats], tuple[Floats, Floats]]

N_DRAWS = 400
# Samples are not independent, and the future is not quite like the past. This is the sd of the
# log of the error that remains, as measured on pollination surveys.
_DRIFT = 0.2


def stable_beta(tally: Frequencies, rng: np.random.Generator) -> Forecast:
    """Fit the stable-beta process (Teh and Gorur 2009) to the links seen in 1, 2, ... samples.

    Sample t + 1 brings new links in proportion to Gamma(t + c + s) / Gamma(t + c + 1). With s above
    zero they never run out, and with s below zero they do.
    """
    n, k, total = tally.n, tally.times, tally.links.sum()
    grid = np.meshgrid(1 - np.geomspace(0.02, 12, 56), np.geomspace(0.03, 30 * n, 32))
    s, cs = (axis.reshape(-1, 1) for axis in grid)  # cs is c + s, which is positive
    log_seen = gammaln(k - s) + gammaln(n - k + cs) - gammaln(1 - s) - gammaln(n + cs - s)
    log_likelihood = (log_seen - np.log(_links_by(n, s, cs))) @ tally.links
    # A few samples say little of s. Field surveys have it near 0.75, so log(1 - s) gets a Student
    # prior there, whose heavy tails yield to a survey that is running out of links.
    log_prior = -2 * np.log1p((np.log((1 - s[:, 0]) / 0.25) / 0.5) ** 2 / 3)
    chosen = rng.choice(len(s), N_DRAWS, p=softmax(log_likelihood + log_prior))
    s, cs = s[chosen], cs[chosen]
    level = total / _links_by(n, s, cs) * rng.lognormal(0, _DRIFT, (N_DRAWS, 1))

    def forecast(units: Floats) -> tuple[Floats, Floats]:
        new = level * (_links_by(units, s, cs) - _links_by(n, s, cs))
        return new.clip(0), level * poch(units + cs - s + 1, s - 1)

    return forecast


def _links_by(units: Floats | int, s: Floats, cs: Floats) -> Floats:
    """Sum Gamma(t + c + s) / Gamma(t + c + 1) over the first samples, t = 0, 1, ..."""
    return (poch(units + cs - s, s) - poch(cs - s, s)) / s


def chao(tally: Frequencies, rng: np.random.Generator) -> Forecast:
    """Let the links run out at Chao's lower bound, as iNEXT does. Clumps make this too low."""
    once, twice = (rng.poisson(tally.seen(k), (N_DRAWS, 1)) for k in (1, 2))
    unseen = chao_unseen(once, twice, tally.n)
    rate = np.log1p(np.divide(once, tally.n * unseen, out=np.zeros(unseen.shape), where=unseen > 0))

    def forecast(units: Floats) -> tuple[Floats, Floats]:
        left = unseen * np.exp(-rate * (units - tally.n))
        return unseen - left, left * -np.expm1(-rate)

    return forecast
