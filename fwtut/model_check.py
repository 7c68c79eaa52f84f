"""Could this model have produced this survey? Compare it with surveys simulated from the fit.

No feature depends on the species that a survey leaves empty. That keeps the comparison fair to a
field list, which holds only species that were seen, although a simulated survey may miss some.
"""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from fwtut._checks import Floats, listing

_FALSE_ALARMS = 0.004  # for a whole fit, if each feature were normal on its scale


class ModelCheckError(ValueError):
    """The model could not have produced the survey, so its totals would mislead.

    Examples
    --------
    >>> clumped = fw.simulate_counts(clumping=10, seed=1).observed
    >>> fw.fit_coop(clumped, seed=1).n_links()  # doctest: +IGNORE_EXCEPTION_DETAIL
    Traceback (most recent call last):
    ModelCheckError: The model could not have produced this survey.
    """


def modules(surveys: np.ndarray) -> Floats:
    """Measure, from 0 to 1, how sharply species fall into groups that share their partners.

    This is the second singular value of the links, once each is divided by its species' degrees.
    The first only says that some species have more links than others.
    """
    seen = (surveys > 0).astype(np.float32)
    seen /= np.sqrt((seen.sum(axis=2, keepdims=True) + 2) * (seen.sum(axis=1, keepdims=True) + 2))
    if seen.shape[1] > seen.shape[2]:
        seen = seen.mT
    squares = np.linalg.eigvalsh(seen @ seen.mT)
    return np.sqrt(squares[:, -2].clip(0)) if seen.shape[1] > 1 else np.zeros(len(seen))


def seen_once(surveys: np.ndarray) -> Floats:
    """Return the share of seen links that were seen only once."""
    return (surveys == 1).sum(axis=(1, 2)) / _n_links(surveys).clip(1)


def scatter(surveys: np.ndarray, visits: np.ndarray | None) -> Floats:
    """Measure how far the counts of seen links stray from what effort alone would give.

    Effort is the visits or, without them, a consumer's factor times a resource's. The value is
    the mean squared gap between square roots, scaled to be about 1 for large Poisson counts.
    """
    counts, seen = surveys.astype(float), (surveys > 0).astype(float)
    if visits is None:
        by_row, by_column = counts.sum(axis=2, keepdims=True), counts.sum(axis=1, keepdims=True)
        columns = by_column
        for _ in range(4):
            rows = by_row / (seen @ columns.mT).clip(1e-12)
            columns = by_column / (rows.mT @ seen).clip(1e-12)
        expected = seen * rows * columns
    else:
        expected = seen * visits
        expected *= (counts.sum(axis=(1, 2)) / expected.sum(axis=(1, 2)).clip(1))[:, None, None]
    gaps = (np.sqrt(counts) - np.sqrt(expected)) ** 2
    return 4 * gaps.sum(axis=(1, 2)) / _n_links(surveys).clip(1)


def _n_links(surveys: np.ndarray) -> Floats:
    return np.count_nonzero(surveys, axis=(1, 2)).astype(float)


class Feature(NamedTuple):
    """How to judge one feature: on what scale it is near normal, and what a failure means."""

    scale: Callable[[Floats], Floats]
    unscale: Callable[[Floats], Floats]
    too_low: str | None  # None if a low value does no harm
    too_high: str

    def allowed(self, simulated: Floats, sds: float, least_sd: float) -> tuple[float, float]:
        """Return the range within `sds` of the simulated values, whose sd has a floor."""
        scaled, two_sided = self.scale(simulated), self.too_low is not None
        # The floor is that of a share of links. The one-sided features are steadier.
        margin = sds * max(scaled.std(ddof=1), least_sd if two_sided else least_sd / 4)
        lower, upper = self.unscale(scaled.mean() + np.array([-margin, margin]))
        return lower if two_sided else 0, upper


FEATURES = {
    "modules": Feature(
        np.asarray,
        np.asarray,
        None,
        "species fall into groups that share their partners (modules or trophic levels), and the "
        "model would take the gaps between the groups for missed links",
    ),
    "share of links seen once": Feature(
        lambda share: np.arcsin(np.sqrt(share)),
        lambda angle: np.sin(np.clip(angle, 0, np.pi / 2)) ** 2,
        "too few links were seen only once, so sightings come in clumps or some links are far "
        "easier to see than the model allows",
        "too many links were seen only once, so some links are far harder to see than the model "
        "allows (or the table is 0/1 where it should hold counts)",
    ),
    "scatter of counts": Feature(
        np.cbrt,
        lambda root: root**3,
        None,
        "some links were seen far more often, and others far less, than effort can explain",
    ),
}
COUNTS_CONTRADICT = "links missed, by the counts"
NEVER_SEEN_AGAIN = "repeat visits that saw nothing again"
_DIRECT = {
    COUNTS_CONTRADICT: "the counts, which this model ignores, contradict the number of links that "
    "it takes to be missed (if they are not counts of sightings, fit fw.Web(web.links))",
    NEVER_SEEN_AGAIN: "no link was ever seen on a second visit, so the table looks 0/1; with "
    "visits=, each cell must be the number of visits on which the pair was seen",
}


def compare(
    observed: np.ndarray, surveys: Iterable[np.ndarray], visits: np.ndarray | None, n_webs: int
) -> pd.DataFrame:
    """Set a survey's features against those of batches of simulated ones."""
    has_counts = observed.max() > 1 or (observed.dtype != bool and visits is not None)

    def measure(batch: np.ndarray) -> Floats:
        of_counts = [seen_once(batch), scatter(batch, visits)] if has_counts else []
        return np.array([modules(batch), *of_counts])

    values, simulated = measure(observed[None])[:, 0], np.hstack([measure(b) for b in surveys])
    n = simulated.shape[1]
    sds = stdtrit(n - 1, 1 - _FALSE_ALARMS / (len(values) * n_webs)) * np.sqrt(1 + 1 / n)
    # Few links vary in coarse steps, and a fit to many is still a little off by its own noise.
    least_sd = np.hypot(0.5 / np.sqrt(max(int(np.count_nonzero(observed)), 1)), 0.03)
    rows = {
        name: row(value, *feature.allowed(draws, sds, least_sd))
        for (name, feature), value, draws in zip(FEATURES.items(), values, simulated, strict=False)
    }
    return pd.DataFrame.from_dict(rows, orient="index")


def row(observed: float, lower: float, upper: float) -> dict[str, Any]:
    """Make one row of the table."""
    ends = {"lower": float(lower), "upper": float(upper)}
    return {"observed": float(observed), **ends, "passed": bool(lower <= observed <= upper)}


def refuse_misfits(tables: dict[Any, pd.DataFrame]) -> None:
    """Raise an error that says what does not fit, if anything."""
    faults: dict[str, list[Any]] = {}
    for web, table in tables.items():
        for name, observed, lower, *_ in table[~table["passed"]].itertuples():
            if name in _DIRECT:
                fault = _DIRECT[name]
            else:
                fault = str(FEATURES[name].too_low if observed < lower else FEATURES[name].too_high)
            faults.setdefault(fault, []).append(web)
    if faults:
        lines = [
            f"- {fault}" + (f" (in {listing(webs)})" if len(tables) > 1 else "")
            for fault, webs in faults.items()
        ]
        raise ModelCheckError(
            "The model could not have produced this survey, so it gives no totals or link "
            "probabilities. What does not fit:\n" + "\n".join(lines) + "\n"
            "Use fw.fit_missing_links, whose totals a longer survey can test. This fit's "
            "missing_links() still ranks the unseen pairs, and check() shows the figures. To see "
            "the model's answer anyway, fit with check=False."
        )
