"""One Gibbs update serves every effect: Gamma(shape + bouts seen, rate + bouts expected)."""

from math import log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fwtut._checks import Floats
from fwtut._compile import compiled, kernel
from fwtut._fast_math import log_rising, vector_log
from fwtut.missing._sampler.gammas import standard_gammas
from fwtut.missing._sampler.ridges import Ridges, slide
from fwtut.missing.model import LEAST_SD, MOST_SD

_TINY = 1e-30  # keeps a product of effects above underflow
_SLICE_WIDTH = 1.0
_PAIRS, _CONSUMERS, _RESOURCES = range(3)  # the tables


class Table(NamedTuple):
    """One table of the model, flattened. Grouping g's effects begin at ``starts[g]``."""

    product: Floats  # by cell, of all of its effects
    weight: Floats  # by cell: the bouts expected if that product were 1
    bouts: Floats  # by cell
    classes: NDArray[np.uint32]  # [grouping, cell]
    starts: NDArray[np.int64]
    effects: Floats
    shape: Floats  # by grouping
    rate: Floats
    sd_scale: Floats  # of the prior on 1 / sqrt(k); zero where k is not learned
    period: NDArray[np.int64]  # a grouping with many classes is redrawn only this often


@kernel
def update(table: Table, sweep: int, rng: np.random.Generator) -> None:
    """Redraw each grouping's k with its effects summed out, and then its effects."""
    product, weight = table.product, table.weight
    with_bouts, n_with = np.empty(len(product), np.uint32), 0
    for cell in range(len(product)):  # lists the cells with bouts, without a branch to mispredict
        with_bouts[n_with] = cell
        n_with += table.bouts[cell] > 0
    for g in range(len(table.shape)):
        if (sweep + g) % table.period[g]:
            continue
        classes, effects = table.classes[g], table.effects[table.starts[g] : table.starts[g + 1]]
        seen, expected = np.zeros(len(effects)), np.zeros(len(effects))
        for cell in with_bouts[:n_with]:
            seen[classes[cell]] += table.bouts[cell]
        for cell in range(len(product)):
            expected[classes[cell]] += product[cell] * weight[cell]
        for c in range(len(effects)):
            expected[c] /= effects[c]
        if table.sd_scale[g] > 0:
            k = _draw_k(table.shape[g], seen, expected, table.sd_scale[g], rng)
            table.shape[g] = table.rate[g] = k
        change = standard_gammas(table.shape[g], seen, rng)
        for c in range(len(effects)):
            new = max(change[c] / (table.rate[g] + expected[c]), _TINY)
            change[c], effects[c] = new / effects[c], new
        for cell in range(len(product)):
            product[cell] *= change[classes[cell]]


@kernel
def _draw_k(
    k: float, seen: Floats, expected: Floats, sd_scale: float, rng: np.random.Generator
) -> float:
    """Slice-sample the effects' standard deviation (Neal 2003)."""
    counts, their_expected, n = np.empty(len(seen)), np.empty(len(seen)), 0
    for c in range(len(seen)):  # likewise, the classes with bouts
        counts[n], their_expected[n] = seen[c], expected[c]
        n += seen[c] > 0
    start = sd = k**-0.5
    low = start - _SLICE_WIDTH * rng.random()
    low, high, level = max(low, LEAST_SD), min(low + _SLICE_WIDTH, MOST_SD), np.inf
    for attempt in range(100):  # the first is at the start, and only sets the slice's level
        density = _log_marginal(1 / sd**2, expected, counts[:n], their_expected[:n])
        density -= 0.5 * (sd / sd_scale) ** 2
        if density > level:
            return 1 / sd**2
        if attempt == 0:
            level = density + log1p(-rng.random())
        else:
            low, high = (sd, high) if sd < start else (low, sd)
        sd = low + (high - low) * rng.random()
    return k


@kernel
def _log_marginal(k: float, expected: Floats, counts: Floats, their_expected: Floats) -> float:
    """Return the negative binomial log-likelihood of the classes' totals, up to a constant."""
    quarter, zeros, scale = len(expected) // 4, 0.0, 1 / k
    a, b, c, d = expected, expected[quarter:], expected[2 * quarter :], expected[3 * quarter :]
    for i in range(quarter):  # one logarithm serves four classes
        zeros += vector_log(
            (1 + a[i] * scale) * (1 + b[i] * scale) * (1 + c[i] * scale) * (1 + d[i] * scale)
        )
    for value in expected[4 * quarter :]:
        zeros += log1p(value * scale)
    total = -k * zeros
    for i in range(len(counts)):
        total += log_rising(k, counts[i]) - counts[i] * vector_log(k + their_expected[i])
    return total


@compiled
def run(
    tables: tuple[Table, Table, Table],
    ridges: Ridges,
    exposure: Floats,
    latent: bool,
    binary: bool,
    sweeps: tuple[int, int],
    rng: np.random.Generator,
) -> None:
    """Make a range of `sweeps`, each of which updates the three tables in turn."""
    (pairs, rows, columns), (n, m) = tables, exposure.shape
    t = len(rows.product) // n
    pair, overlap = pairs.product.reshape(n, m), pairs.weight.reshape(n, m)
    consumer, resource = rows.product.reshape(n, t), columns.product.reshape(m, t)
    exposed = np.empty((n, m))
    for sweep in range(*sweeps):
        if latent:
            _share_out(tables, exposure, binary, rng)
        for which in (_CONSUMERS, _RESOURCES, _PAIRS):
            if which == _CONSUMERS:
                _multiply(pair, exposure, exposed)
                np.dot(exposed, resource, rows.weight.reshape(n, t))
            elif which == _RESOURCES:
                np.dot(exposed.T, consumer, columns.weight.reshape(m, t))
            else:
                np.dot(consumer, resource.T, overlap)
                _multiply(overlap, exposure, overlap)
            update(tables[which], sweep, rng)
        slide(ridges, pairs.effects, pairs.starts, pairs.shape, pairs.rate, sweep, rng)


@kernel
def _multiply(first: Floats, second: Floats, out: Floats) -> None:
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            out[i, j] = first[i, j] * second[i, j]


@kernel
def _share_out(
    tables: tuple[Table, Table, Table], exposure: Floats, binary: bool, rng: np.random.Generator
) -> None:
    """Deal each pair's bouts among the latent factors. On a 0/1 web, first draw their number."""
    (pairs, rows, columns), (n, m) = tables, exposure.shape
    t = len(rows.product) // n
    rows.bouts.fill(0)
    columns.bouts.fill(0)
    shares = np.empty(t)
    for cell in range(n * m):
        if pairs.bouts[cell] == 0:
            continue
        i, j, total = cell // m, cell % m, 0.0
        for f in range(t):
            total += rows.product[i * t + f] * columns.product[j * t + f]
            shares[f] = total
        if binary:
            pairs.bouts[cell] = _behind_a_one(total * pairs.product[cell] * exposure[i, j], rng)
        for _ in range(int(pairs.bouts[cell])):
            dart, f = total * rng.random(), 0
            for edge in shares[:-1]:
                f += edge < dart
            rows.bouts[i * t + f] += 1
            columns.bouts[j * t + f] += 1


@kernel
def _behind_a_one(rate: float, rng: np.random.Generator) -> float:
    """Draw a Poisson count, given that it is 1, 2 or 3."""
    two, three = rate / 2, rate**2 / 6  # relative to the chance of 1
    dart = rng.random() * (1 + two + three)
    return 1.0 + (dart > 1) + (dart > 1 + two)
