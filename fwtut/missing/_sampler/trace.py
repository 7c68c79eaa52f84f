"""What is kept from a chain: a few numbers from every draw, and all rates from some."""

from typing import Any

import numpy as np
import xarray as xr

from fwtut._checks import Floats
from fwtut.missing._sampler.chain import Chain
from fwtut.missing.model import chance_of_a_bout
from fwtut.missing.singletons import Scale, draw_rare_links
from fwtut.web import Web

_WARM_UP, _THIN = 150, 10  # sweeps
_MOST_RATES, _LEAST_KEPT = 15_000_000, 80
_DIMS = {"sd": ["grouping"], "rate": ["consumer", "resource"], "factor": ["consumer"]}


class Trace:
    """The draws of one chain."""

    def __init__(self, chain: Chain, web: Web, horizon: float, most: int) -> None:
        self.chain, self.horizon, design = chain, horizon, chain.design
        self.every_draw: list[dict[str, Any]] = []
        self.some_draws: list[dict[str, Any]] = []  # `stride` apart
        self.stride, self.preferences = 1, np.zeros(web.shape)
        self.own_effect = design.samples is not None or web.visits is not None
        if not design.binary:
            self.rare_links = draw_rare_links(web, design.samples, most, chain.rng)
        credits = [grouping.credit for table in design.tables for grouping in table]
        self.credit = np.array([[name in names for name in design.credits] for names in credits])
        self.credit = self.credit / self.credit.sum(axis=1, keepdims=True).clip(1)

    def __len__(self) -> int:
        return len(self.every_draw)

    def extend(self, wanted: int) -> None:
        """Go on towards `wanted` draws, for a stretch short enough to answer Ctrl-C."""
        for _ in range(int(np.clip(200_000 // self.chain.design.bouts.size, 1, 25))):
            if len(self) < wanted:
                self.chain.advance(_THIN)
                if self.chain.sweeps > _WARM_UP:
                    self._record()

    def _record(self) -> None:
        chain, (bouts, exposure, *_) = self.chain, self.chain.design
        rate, k, draw = chain.rate(), chain.own_shape(), {}
        scale = Scale(np.ones(len(rate)), 1.0, 1.0)
        if not chain.design.binary:
            scale = self.rare_links.scale(len(self), bouts, rate, exposure, k)
            chance = chance_of_a_bout(0, rate, exposure, exposure * (self.horizon - 1), k, scale)
            draw["n_links"] = ((chain.rng.random(chance.shape) < chance) | (bouts > 0)).sum() * 1.0
        draw["links_per_survey"] = -np.expm1(-rate * exposure).sum()
        draw["sd"] = np.sqrt(1 / chain.shapes() @ self.credit)
        if len(self) % self.stride == 0:
            self.some_draws.append({"rate": rate.astype(np.float32), "k": k} | scale._asdict())
            own = (k + bouts) / (k + rate * exposure) if self.own_effect else 1
            self.preferences += self.stride * chain.preference() * own
        if len(self.some_draws) > max(_MOST_RATES // rate.size, _LEAST_KEPT):
            self.some_draws, self.stride = self.some_draws[::2], 2 * self.stride
        self.every_draw.append(draw)

    @property
    def preference(self) -> Floats:
        """The mean of each pair's preference."""
        return self.preferences / len(self)

    def posterior(self) -> xr.Dataset:
        """Label the numbers of every draw."""
        coords = {"draw": range(len(self)), "grouping": np.array(self.chain.design.credits, str)}
        return _stack(self.every_draw, "draw").assign_coords(coords)

    def kept(self) -> xr.Dataset:
        """Label the rates, with the pairs' own k and the scaling that go with each draw of them."""
        return _stack(self.some_draws, "kept_draw")


def _stack(draws: list[dict[str, Any]], dim: str) -> xr.Dataset:
    arrays = {name: np.array([draw[name] for draw in draws]) for name in draws[0]}
    return xr.Dataset({name: ([dim, *_DIMS.get(name, [])], x) for name, x in arrays.items()})
