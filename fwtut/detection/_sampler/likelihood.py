"""The log-likelihood and its gradient in one compiled pass.

With x the odds of a link and ``miss`` the chance that every visit overlooks one, a pair gives

    unseen:  (1 + miss x) / (1 + x)
    seen:    x / (1 + x) * P(its sightings | link)

The log of the numerator for seen pairs is linear in the effects, so it needs only totals. What
is left is the first line for all pairs, with ``miss = 0`` where seen. Since x is a consumer's
factor times a resource's, no pair needs an exponential; and since the fractions are multiplied
before their log is taken, no pair needs a logarithm. Binomial coefficients are left out.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fwtut._checks import Floats
from fwtut._compile import kernel, leaf_kernel, pasted
from fwtut._fast_math import expit, softplus, vector_exp
from fwtut.detection.terms import ALPHA, C1, C2, B, D, E, P, U, V

LANES = 16  # rows are padded to a multiple of this, so that vector loops leave no remainder
_HUGE = 1e20  # a row with larger odds is done on the log scale


class Data(NamedTuple):
    """A survey as flat arrays. Vectors by species are laid out like the parameter vector."""

    bounds: NDArray[np.uint32]  # term t of web k is at bounds[t, k] : bounds[t, k + 1]
    totals: Floats  # by web: sightings, failed visits to seen pairs, fewest visits and most visits
    degree: Floats  # by species
    size: Floats  # by species
    seen: NDArray[np.int32]  # by pair, web after web, in padded rows
    visits: NDArray[np.int32]


class Places(NamedTuple):
    """Where each term of one web begins in the parameter vector; zero if the model lacks it."""

    p: int
    alpha: int
    b: int
    c1: int
    c2: int
    u: int
    v: int
    d: int
    e: int


class Work(NamedTuple):
    """Vectors as long as a padded row. The padding has odds of zero, and so adds nothing."""

    column: Floats  # each resource's part of the log odds of a link
    odds: Floats  # and its exponential
    detect: Floats  # each resource's part of the log odds of detection
    detect_odds: Floats
    q: Floats  # the chance that one visit misses a link
    miss: Floats  # and that all do
    square: Floats
    link: Floats  # P(link | unseen), and 0 where seen
    slope: Floats  # of the log-likelihood in the pair's log odds
    product: Floats  # of the likelihoods, down each column
    column_slope: Floats
    hidden: Floats  # expected visits that overlooked an unseen link, down each column
    row: Floats  # each consumer's part of the log odds
    row_odds: Floats


@kernel
def new_work(data: Data) -> Work:
    """Make vectors that are long enough for every web."""
    bounds, longest = data.bounds, 0
    for k in range(len(data.totals)):
        longest = max(longest, bounds[U, k + 1] - bounds[U, k], bounds[V, k + 1] - bounds[V, k])
    w = np.empty((14, _padded(int(np.int64(longest)))))
    return Work(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]
    )


@pasted
def log_likelihood(effect: Floats, data: Data, gradient: Floats, work: Work) -> float:
    """Return the log-likelihood of all webs, and add its gradient to `gradient`."""
    total, start = 0.0, 0
    for k in range(len(data.totals)):
        s, ends = data.bounds[:, k], data.bounds[:, k + 1]
        at = Places(s[P], s[ALPHA], s[B], s[C1], s[C2], s[U], s[V], s[D], s[E])
        has_ratio, by_species = at.c1 > 0, at.d > 0
        n, m, totals = int(np.int64(ends[U]) - at.u), int(np.int64(ends[V]) - at.v), data.totals[k]
        hits, failures, fewest_visits, most_visits = totals[0], totals[1], totals[2], totals[3]
        width, log_q = _padded(m), -softplus(effect[at.p])
        all_seen = data.seen[start : start + n * width].reshape(n, width)
        all_visits = data.visits[start : start + n * width].reshape(n, width)
        start += n * width
        _reset(work, width, exp(log_q), exp(most_visits * log_q))
        total += _species_parts(effect, data, at, n, m, work)
        sum_of_odds, shrinkage, row_detect = _column_odds(work, m, width), 1.0, effect[at.p]

        for i in range(n):
            seen, visits = all_seen[i], all_visits[i]
            if has_ratio:
                total += _add_size_ratios(effect, data.size, at, i, m, seen, work)
                sum_of_odds = _column_odds(work, m, width)
            if by_species:
                row_detect = effect[at.p] + effect[at.d + i]
                total += _detection_by_pair(row_detect, m, seen, visits, work)
            if by_species or fewest_visits < most_visits:
                _miss_every_visit(visits, work)
            if work.row_odds[i] < _HUGE and sum_of_odds < _HUGE:
                _row_as_product(work.row_odds[i], seen, work)
                shrinkage *= 1 + work.row_odds[i] * sum_of_odds  # no product has shrunk by more
            else:
                total += _row_in_logs(work.row[i], row_detect, m, seen, visits, work)
            if shrinkage > 1e100 or i == n - 1:
                total, shrinkage = total + _log_and_reset(work.product, width), 1.0
            _row_gradient(gradient, data, at, i, m, seen, visits, work)

        misses = failures
        for j in range(m):
            gradient[at.v + j] += work.column_slope[j] + data.degree[at.v + j]
            misses += work.hidden[j]
        if not by_species:
            total += hits * (effect[at.p] + log_q) + failures * log_q
            gradient[at.p] += hits * exp(log_q) - misses * (1 - exp(log_q))
    return total


@kernel
def _padded(length: int) -> int:
    return (length + LANES - 1) // LANES * LANES


@leaf_kernel
def _reset(work: Work, width: int, q: float, miss: float) -> None:
    for j in range(width):
        work.q[j], work.miss[j], work.product[j] = q, miss, 1.0
        work.column[j] = work.detect[j] = work.link[j] = work.slope[j] = 0.0
        work.column_slope[j] = work.hidden[j] = 0.0


@leaf_kernel
def _species_parts(effect: Floats, data: Data, at: Places, n: int, m: int, work: Work) -> float:
    """Fill in each species' part of the log odds. Return their sum over the seen pairs."""
    total, b = 0.0, effect[at.b] if at.b else 0.0
    for j in range(m):
        work.column[j] = effect[at.v + j]
        total += data.degree[at.v + j] * work.column[j]
        if at.e:
            work.detect[j], work.detect_odds[j] = effect[at.e + j], exp(effect[at.e + j])
    for i in range(n):
        work.row[i] = effect[at.alpha] + effect[at.u + i] + b * data.size[at.u + i]
        total += data.degree[at.u + i] * work.row[i]
    for i in range(_padded(n)):
        work.row_odds[i] = vector_exp(work.row[i] if i < n else 0.0)
    return total


@leaf_kernel
def _column_odds(work: Work, m: int, width: int) -> float:
    total = 0.0
    for j in range(width):
        work.odds[j] = vector_exp(work.column[j]) if j < m else 0.0
        total += work.odds[j]
    return total


@leaf_kernel
def _add_size_ratios(
    effect: Floats, size: Floats, at: Places, i: int, m: int, seen: NDArray[np.int32], work: Work
) -> float:
    """Add one consumer's size terms to the columns. Return their sum over its seen pairs."""
    c1, c2, row_size, total = effect[at.c1], effect[at.c2], size[at.u + i], 0.0
    for j in range(m):
        r = _ratio(row_size, size[at.v + j])
        work.column[j] = effect[at.v + j] + r * (c1 + r * c2)
        total += r * (c1 + r * c2) if seen[j] > 0 else 0.0
    return total


@leaf_kernel
def _detection_by_pair(
    row_detect: float, m: int, seen: NDArray[np.int32], visits: NDArray[np.int32], work: Work
) -> float:
    """Fill in q for one consumer's pairs. Return the log-probability of its links' sightings."""
    row_odds, total = exp(row_detect), 0.0
    for j in range(m):
        work.q[j] = 1 / (1 + row_odds * work.detect_odds[j])
    for j in range(m):
        logit = row_detect + work.detect[j]
        if not 1 / _HUGE < work.detect_odds[j] < _HUGE:
            work.q[j] = expit(-logit)
        if seen[j] > 0:
            total += seen[j] * logit - visits[j] * softplus(logit)
    return total


@leaf_kernel
def _row_as_product(row_odds: float, seen: NDArray[np.int32], work: Work) -> None:
    for j in range(len(seen)):
        x = row_odds * work.odds[j]
        missed = 0.0 if seen[j] > 0 else work.miss[j] * x
        shared = 1 / ((1 + x) * (1 + missed))  # one division serves all three fractions
        work.product[j] *= (1 + missed) * (1 + missed) * shared
        work.link[j] = missed * (1 + x) * shared
        work.slope[j] = work.link[j] - x * (1 + missed) * shared


@leaf_kernel
def _row_in_logs(
    row: float,
    row_detect: float,
    m: int,
    seen: NDArray[np.int32],
    visits: NDArray[np.int32],
    work: Work,
) -> float:
    """Do the work of `_row_as_product` where the odds could overflow."""
    total = 0.0
    for j in range(m):
        logit = row + work.column[j]
        log_miss = -visits[j] * softplus(row_detect + work.detect[j])
        missed = -np.inf if seen[j] > 0 else logit + log_miss
        total += softplus(missed) - softplus(logit)
        work.link[j] = expit(missed)
        work.slope[j] = work.link[j] - expit(logit)
    return total


@leaf_kernel
def _row_gradient(
    gradient: Floats,
    data: Data,
    at: Places,
    i: int,
    m: int,
    seen: NDArray[np.int32],
    visits: NDArray[np.int32],
    work: Work,
) -> None:
    row_slope, d_c1, d_c2, d_row = data.degree[at.u + i], 0.0, 0.0, 0.0
    for j in range(len(seen)):
        row_slope += work.slope[j]
        work.column_slope[j] += work.slope[j]
        work.hidden[j] += work.link[j] * visits[j]
    gradient[at.u + i] += row_slope
    gradient[at.alpha] += row_slope
    if at.b:
        gradient[at.b] += row_slope * data.size[at.u + i]
    if at.c1:
        for j in range(m):
            r = _ratio(data.size[at.u + i], data.size[at.v + j])
            d_logit = work.slope[j] + 1 if seen[j] > 0 else work.slope[j]
            d_c1, d_c2 = d_c1 + d_logit * r, d_c2 + d_logit * r * r
        gradient[at.c1] += d_c1
        gradient[at.c2] += d_c2
    if at.d:
        for j in range(m):
            is_link = 1.0 if seen[j] > 0 else work.link[j]
            surprise = seen[j] - is_link * visits[j] * (1 - work.q[j])
            d_row += surprise
            gradient[at.e + j] += surprise
        gradient[at.p] += d_row
        gradient[at.d + i] += d_row


@leaf_kernel
def _ratio(consumer: float, resource: float) -> float:
    return 0.0 if np.isnan(resource) else consumer + resource


@leaf_kernel
def _log_and_reset(products: Floats, width: int) -> float:
    """Sum the logs of numbers above 1e-150, taking as few logs as underflow allows."""
    total, running = 0.0, 1.0
    for j in range(width):
        running, products[j] = running * products[j], 1.0
        if running < 1e-150:
            total, running = total + log(running), 1.0
    return total + log(running)


@leaf_kernel
def _miss_every_visit(visits: NDArray[np.int32], work: Work) -> None:
    """Raise each q to the power of its visits by repeated squaring, which vectorises."""
    bits, bit = 0, 1
    for j in range(len(visits)):
        work.miss[j], work.square[j] = 1.0, work.q[j]
        bits |= visits[j]
    while bit <= bits:
        for j in range(len(visits)):
            work.miss[j] *= work.square[j] if visits[j] & bit else 1.0
            work.square[j] *= work.square[j]
        bit *= 2
