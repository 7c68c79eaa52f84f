"""How much more a pair is used than the abundance of its species explains.

    used[i, j]  ~ Bernoulli(breadth[i] * breadth[j])
    count[i, j] ~ used[i, j] * Poisson(abundance[i] * abundance[j] * exposure[i, j])

A species' total mixes how common it is with how many partners it has. The counts on its seen
links speak of the first alone, and the number of those links then speaks of the second. So a
blank tells against a pair only if its species are common, and less so for generalists.
"""

import numpy as np

from fwtut._checks import Floats

_ABUNDANCE, _BREADTH = 0.3, 2  # the shapes of their gamma priors


def of_counts(counts: Floats, exposure: Floats) -> Floats:
    """Return each pair's use relative to its species' abundance, from a plain count matrix."""
    seen = counts > 0
    row_totals, column_totals = (_ABUNDANCE + counts.sum(axis) for axis in (1, 0))
    row_links, column_links = (_BREADTH + seen.sum(axis) for axis in (1, 0))
    rows, columns = row_totals, column_totals / column_totals.sum()
    row_breadth, column_breadth = np.full(len(rows), 0.5), np.ones(len(columns))
    for _ in range(40):  # each update is (shape + seen) / (rate + expected)
        prior = np.outer(row_breadth, column_breadth).clip(max=0.95)
        missed = prior * np.exp(-np.outer(rows, columns) * exposure)
        used = np.where(seen, 1, missed / (1 - prior + missed))
        rows = row_totals / (_ABUNDANCE / rows.mean() + (used * exposure) @ columns)
        columns = column_totals / (_ABUNDANCE / columns.mean() + rows @ (used * exposure))
        expected = np.outer(rows, columns) * exposure
        visible = -np.expm1(-expected)
        row_breadth = row_links / (_BREADTH / row_breadth.mean() + visible @ column_breadth)
        column_breadth = column_links / (_BREADTH + row_breadth @ visible)
    return np.where(seen, (1 + counts) / (1 + expected), used) / prior.mean()
