"""One Markov chain: a design packed into flat arrays, and what is read from its state."""

from typing import Any

import numpy as np

from fwtut._checks import Floats
from fwtut.missing._sampler.gibbs import Table, run
from fwtut.missing._sampler.ridges import Ridges
from fwtut.missing.groupings import Grouping
from fwtut.missing.model import PAIR, RARITY, Design


class Chain:
    """A chain that starts at random, so that chains which end up agreeing have shown something."""

    def __init__(self, design: Design, ridges: Ridges, rng: np.random.Generator) -> None:
        self.design, self.ridges, self.rng, self.sweeps = design, ridges, rng, 0
        by_consumer, by_resource = (
            np.zeros(design.shapes.consumer),
            np.zeros(design.shapes.resource),
        )
        if (samples := design.samples) is not None:
            np.add.at(by_consumer, (samples.consumer, samples.sample), 1)
            np.add.at(by_resource, (samples.resource, samples.sample), 1)
        bouts = design.bouts.astype(float), by_consumer, by_resource
        self.tables: Any = tuple(map(self._pack, design.tables, bouts, design.sd_scales))
        self.own = len(design.tables.pair) - 1  # the pairs' own effects are the last grouping

    def advance(self, sweeps: int) -> None:
        """Make more sweeps."""
        design, span = self.design, (self.sweeps, self.sweeps + sweeps)
        latent = design.samples is None
        run(self.tables, self.ridges, design.exposure, latent, design.binary, span, self.rng)
        self.sweeps += sweeps

    def shapes(self) -> Floats:
        """Return k for every grouping of the three tables."""
        return np.concatenate([table.shape for table in self.tables])

    def own_shape(self) -> float:
        """Return k for the pairs' own effects. A 0/1 web has none, which is an endless k."""
        return 1e9 if self.design.binary else float(self.tables[0].shape[self.own])

    def rate(self) -> Floats:
        """Return the bouts expected of each pair at an exposure of 1, without its own effect."""
        (n, m), (pair, consumer, resource) = self.design.bouts.shape, self.tables
        overlap = consumer.product.reshape(n, -1) @ resource.product.reshape(m, -1).T
        own = 1 if self.design.binary else pair.effects[pair.starts[self.own] :]
        return (pair.product / own).reshape(n, m) * overlap

    def preference(self) -> Floats:
        """Return the product of the effects that traits and known links give each pair."""
        table, product = self.tables[0], np.ones(self.design.bouts.shape)
        for g, grouping in enumerate(self.design.tables.pair):
            if grouping.credit not in [(), (PAIR,), (RARITY,)]:
                product *= table.effects[table.starts[g] :][grouping.classes]
        return product

    def _pack(self, groupings: list[Grouping], bouts: Floats, sd_scale: float) -> Table:
        classes = np.array([g.classes for g in groupings], np.uint32).reshape(-1, bouts.size)
        sizes = classes.max(axis=1).astype(np.int64) + 1
        starts = np.concatenate([[0], sizes.cumsum()])
        priors = [g.prior or (self.rng.uniform(0.2, 0.8) ** -2,) * 2 for g in groupings]
        product, effects = np.ones(bouts.size), np.ones(starts[-1])
        for g, grouping in enumerate(groupings):
            if grouping.prior:  # start each effort in proportion to its bouts
                level = np.bincount(classes[g], bouts.ravel()) + self.rng.random(sizes[g])
                shape, rate = grouping.prior
                level *= max(shape * sizes[g], 1) / rate / level.sum()
                effects[starts[g] : starts[g + 1]] = level
                product *= level[classes[g]]
        # Up to three sweeps are skipped, one for each twelfth of the pairs that there are classes.
        skipped = (12 * sizes // max(self.design.bouts.size, 2000)).clip(max=3)
        return Table(
            product=product,
            weight=np.empty(bouts.size),
            bouts=bouts.ravel(),
            classes=classes,
            starts=starts,
            effects=effects,
            shape=np.array([shape for shape, _ in priors], float),
            rate=np.array([rate for _, rate in priors], float),
            sd_scale=np.array([0 if g.prior else sd_scale for g in groupings], float),
            period=1 + skipped,
        )
