"""The missing-link model: a Poisson rate that is a product of gamma effects.

    bouts[i, j, t] ~ Poisson(exposure[i, j] * pair[i, j] * consumer[i, t] * resource[j, t])

Each of the three tables is a product of effects, one from each of its groupings. A grouping's
effects are Gamma(k, k), and their standard deviation, 1 / sqrt(k), is half-normal. A large k
switches the grouping off. Only the efforts, of species and of samples, have fixed priors.

A bout is a sample or a visit that saw the pair. A plain count c is read as sqrt(c) bouts, rounded,
since sightings come in clumps, and a 1 in a 0/1 web as one to three bouts. Without records, t runs
over four latent factors, and only the sum over them is seen.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from fwtut._checks import Floats, Integers
from fwtut.missing.groupings import Grouping, Known, cross, of_pairs, of_samples
from fwtut.missing.singletons import Scale, is_field_list
from fwtut.samples import Samples, samples_of
from fwtut.web import Web, may_feed, whole_counts

if TYPE_CHECKING:
    import pymc as pm

N_FACTORS, FACTOR_SHAPE, EFFORT_SHAPE = 4, 0.3, 0.3
LEAST_SD, MOST_SD = 0.01, 4.0  # so that k is finite and above zero
PAIR, RARITY = "pair", "rarity"


class Tables[T](NamedTuple):
    """One thing for each of the model's three tables."""

    pair: T  # consumers by resources
    consumer: T  # consumers by times
    resource: T  # resources by times


class Design(NamedTuple):
    """The data as the model reads them, and the groupings of its three tables."""

    bouts: Integers
    exposure: Floats
    samples: Samples | None
    binary: bool
    tables: Tables[list[Grouping]]

    @property
    def shapes(self) -> Tables[tuple[int, int]]:
        """The shape of each table. Its times are the samples, or else the latent factors."""
        n, m = self.bouts.shape
        t = N_FACTORS if self.samples is None else len(self.samples.table)
        return Tables((n, m), (n, t), (m, t))

    @property
    def sd_scales(self) -> Tables[float]:
        """The scale of each table's half-normal prior. All or none calls for strong effects."""
        return Tables(pair=1.0 if self.binary else 0.5, consumer=1.0, resource=1.0)

    @property
    def credits(self) -> list[str]:
        """The names under which the groupings are reported."""
        return sorted({name for table in self.tables for g in table for name in g.credit})


def read_bouts(web: Web) -> tuple[Integers, Samples | None]:
    """Count each pair's bouts. Return the samples too, if there are several."""
    samples = samples_of(web)
    if samples is not None and len(samples.table) > 1:
        bouts = np.zeros(web.shape, np.int64)
        np.add.at(bouts, (samples.consumer, samples.resource), 1)
        return bouts, samples
    counts = whole_counts(web, "fit_missing_links")
    if web.is_binary:
        return counts.clip(max=1), None
    return (counts if web.visits is not None else np.sqrt(counts).round().astype(np.int64)), None


def read_exposure(web: Web, *, visit_all: bool = False) -> Floats:
    """Multiply exposure by visits, each over its mean. `visit_all` fills in unvisited pairs."""
    exposure = np.ones(web.shape)
    if not web.is_binary:
        exposure *= may_feed(web)
    if web.exposure is not None:
        exposure *= web.exposure.to_numpy() / web.exposure.to_numpy().mean()
    if web.visits is not None:
        visits = web.visits.to_numpy() / web.visits.to_numpy().mean()
        exposure *= np.where(visit_all & (visits == 0), 1, visits)
    return exposure


def design(web: Web, known: Known | None) -> Design:
    """Choose the groupings from what the web carries."""
    bouts, samples = read_bouts(web)
    (n, m), binary = web.shape, web.is_binary and samples is None
    pairs = [*_efforts(bouts), *of_pairs(web, known)]
    # Rare consumers, taken together, favour some resources: this is nestedness.
    by_links = np.digitize((bouts > 0).sum(axis=1), 3 ** np.arange(1, 14))
    rarity = np.unique(by_links, return_inverse=True)[1]
    if rarity.any() and not binary:
        pairs.append(Grouping((RARITY,), cross(rarity, np.arange(m))))
    if not binary:  # a 0/1 web cannot show how far a pair strays from its groups
        pairs.append(Grouping((PAIR,), cross(np.arange(n), np.arange(m))))

    if samples is None:
        prior = (FACTOR_SHAPE, FACTOR_SHAPE * np.sqrt(N_FACTORS))  # so that the sum has mean 1
        rows, columns = (
            [Grouping((), cross(np.arange(size), np.arange(N_FACTORS)), prior)] for size in (n, m)
        )
    else:
        rows, columns = (of_samples(samples.table, size) for size in (n, m))
        t = len(samples.table)
        rows.insert(0, Grouping((), cross(np.zeros(n, int), np.arange(t)), (1.0, t)))
    return Design(bouts, read_exposure(web), samples, binary, Tables(pairs, rows, columns))


def _efforts(bouts: Integers) -> list[Grouping]:
    """Give each species an effort.

    A species gets on a field list by being seen, so the rare ones on it were lucky, and are rarer
    than they look. A smaller shape allows for that. A list with unseen species was made otherwise.
    """
    shape = EFFORT_SHAPE / (6 if is_field_list(bouts) and bouts.max() > 1 else 1)
    return [
        Grouping((), np.asarray(species), (shape, shape * size / np.sqrt(bouts.sum())))
        for species, size in zip(np.indices(bouts.shape), bouts.shape, strict=True)
    ]


def chance_of_a_bout(bouts: Any, rate: Floats, so_far: Any, more: Any, k: Any, scale: Scale) -> Any:
    """Return the chance that `more` exposure sees each pair, after its `bouts` in that `so_far`.

    A pair's own effect is then Gamma(k + bouts, k + rate * so_far). The unseen pairs are also
    scaled to the singletons.
    """
    factor, share = (np.where(bouts == 0, x, 1) for x in (scale.multiplier(rate), scale.share))
    return share * -np.expm1(-(k + bouts) * np.log1p(factor * rate * more / (k + rate * so_far)))


def build_model(design: Design) -> "pm.Model":
    """State the model in PyMC. This is its definition; the sampler is tested against it."""
    import pymc as pm

    def table(name: str, groupings: list[Grouping], sd_scale: float, cells: tuple[int, int]) -> Any:
        product = np.ones(cells)
        for g, (_, classes, prior) in enumerate(groupings):
            if prior is None:
                sd = pm.TruncatedNormal(
                    f"sd_{name}_{g}", 0, sd_scale, lower=LEAST_SD, upper=MOST_SD
                )
                prior = (sd**-2, sd**-2)
            product = (
                product * pm.Gamma(f"{name}_{g}", *prior, shape=int(classes.max()) + 1)[classes]
            )
        return product

    with pm.Model() as model:
        parts = Tables._fields, design.tables, design.sd_scales, design.shapes
        pair, consumer, resource = map(table, *parts)
        rate = pm.Deterministic("rate", design.exposure * pair * (consumer @ resource.T))
        i, j = np.nonzero(design.bouts)
        if (s := design.samples) is not None:
            seen = pair[s.consumer, s.resource] * consumer[s.consumer, s.sample]
            hits = pm.math.log(seen * resource[s.resource, s.sample])
        elif design.binary:  # one, two or three bouts
            hits = pm.math.log(rate[i, j] + rate[i, j] ** 2 / 2 + rate[i, j] ** 3 / 6)
        else:
            hits = design.bouts[i, j] * pm.math.log(rate[i, j])
        pm.Potential("bouts", hits.sum() - rate.sum())  # the Poisson log-likelihood
    return model
