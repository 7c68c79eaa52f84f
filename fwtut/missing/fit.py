"""A fitted missing-link model: what it supplies to the link questions."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import gammaln, xlogy

from fwtut._checks import Floats, Integers
from fwtut.answers import Estimate
from fwtut.bayesian import BayesianFit
from fwtut.missing.model import chance_of_a_bout, read_bouts, read_exposure
from fwtut.missing.singletons import Scale


class MissingLinksFit(BayesianFit):
    """The result of `fit_missing_links`.

    A link is a pair that a survey `horizon` times as long would record, so a longer survey can
    test every answer. A 0/1 web gets a ranking and no totals: its link questions raise an error.
    `posterior_predictive` and `check` are in bouts, as the model reads the survey.

    Examples
    --------
    >>> fit = fw.fit_missing_links(fw.simulate_counts(seed=1).observed.drop_unseen(), seed=1)
    >>> fit.new_links(effort=2).estimate > fit.new_links(effort=1).estimate
    True
    """

    def __repr__(self) -> str:
        total = "A 0/1 web cannot tell how many more there are."
        if not self.web.is_binary:
            total = f"Among these species, expect {self.n_links()}."
        return (
            f"{self.web.n_links} links seen. {total}\n"
            f"used: {', '.join(self._options['used'])}; {self.diagnostics}\n"
            "score: the probability that a pair is seen in as much sampling again"
        )

    @property
    def horizon(self) -> float:
        """How many times as long a survey is meant by "a link"."""
        return self._options["horizon"]

    @property
    def preference(self) -> pd.DataFrame:
        """Each pair's rate over what abundance and overlap in time and place explain.

        `score` says where to look next, and favours common species. This says which pairs would
        stand out if all were equally easy to see.
        """
        return self.web.label(self._state["means"]["preference"].to_numpy())

    def groupings(self, *, prob: float = 0.9) -> pd.DataFrame:
        """Estimate how much each grouping explains, largest first.

        The value is the standard deviation of the factors by which it multiplies a rate. At 0.2 it
        hardly matters, and at 1 it often doubles a rate or takes most of it away. Where two traits
        are crossed, they share the variance equally. Nested traits, such as genus and family, are
        reported together.

        Examples
        --------
        >>> fit = fw.fit_missing_links(fw.simulate_counts(seed=1).observed.drop_unseen(), seed=1)
        >>> sorted(fit.groupings().index)
        ['pair', 'rarity']
        """
        sd = self._state["posterior"]["sd"]
        names = pd.Index(sd["grouping"].to_numpy(), name="grouping")
        estimates = [Estimate.from_draws(sd.sel(grouping=name), prob=prob) for name in names]
        table = pd.DataFrame(estimates, names, list(Estimate._fields))
        return table.sort_values("estimate", ascending=False)

    def n_links(self, *, prob: float = 0.9) -> Any:
        """Estimate the links that a survey `horizon` times as long would record."""
        return super().n_links(prob=prob).of(f"links {self._meaning}")

    def connectance(self, *, prob: float = 0.9) -> Any:
        """Estimate the connectance that a survey `horizon` times as long would record."""
        return super().connectance(prob=prob).of(self._meaning)

    def completeness(
        self, *, side: Literal["consumers", "resources"] = "consumers", prob: float = 0.9
    ) -> Any:
        """Estimate the share seen so far of each species' links in such a longer survey."""
        table = super().completeness(side=side, prob=prob)
        return table.rename_axis(columns=f"of its links {self._meaning}")

    @property
    def _meaning(self) -> str:
        return f"in a survey {self.horizon:g} times as long"

    def _allow_link_questions(self) -> None:
        if self.web.is_binary:
            raise ValueError(
                "The number of missing links cannot be estimated from a 0/1 web, or one that is "
                "0/1 but for a stray count: without repeated sightings, nothing tells an absent "
                "link from a rare one. Its unseen pairs can still be ranked, with missing_links()."
            )

    def _sighting(self, k: int, draws: Integers, effort: float) -> Floats:
        return self._chance(draws, effort * self._exposure)

    def _link(self, k: int, draws: Integers) -> Floats:
        return np.maximum(self._sighting(k, draws, self.horizon - 1), self._bouts > 0)

    def _n_links(self, k: int) -> Floats:
        return self._state["posterior"]["n_links"].to_numpy().ravel()

    def _score(self, k: int) -> Floats:
        return self._next_survey

    @cached_property
    def _next_survey(self) -> Floats:
        """The chance of each pair in one more survey, which also visits the unvisited pairs."""
        exposure = read_exposure(self.web, visit_all=True)
        return self._tally(0, lambda draws: self._chance(draws, exposure)).mean

    def _chance(self, draws: Integers, more: Floats) -> Floats:
        rate, shape, factor, power, share = self._kept(draws, "rate", "k", *Scale._fields)
        scale = Scale(factor[..., 0], power, share)
        return chance_of_a_bout(self._bouts, rate, self._exposure, more, shape, scale)

    def _survey(self, k: int, draws: Integers, rng: np.random.Generator) -> np.ndarray:
        rate, shape = self._kept(draws, "rate", "k")
        bouts = rng.poisson(rng.gamma(shape, rate * self._exposure / shape))
        if self.web.visits is not None:
            bouts = np.minimum(bouts, self.web.visits.to_numpy())
        return bouts > 0 if self._options["binary"] else bouts

    def _response(self, k: int) -> np.ndarray:
        return self._bouts > 0 if self._options["binary"] else self._bouts

    def _log_likelihood(self, k: int, draws: Integers) -> Floats:
        rate, shape = self._kept(draws, "rate", "k")
        mean, y = rate * self._exposure, self._bouts
        log_none = -shape * np.log1p(mean / shape)
        if self._options["binary"]:
            return np.where(y > 0, xlogy(y, -np.expm1(log_none)), log_none)
        choose = gammaln(shape + y) - gammaln(shape) - gammaln(y + 1)
        return choose + log_none + xlogy(y, mean / (shape + mean))  # negative binomial

    def _kept(self, draws: Integers, *names: str) -> list[Any]:
        """Return some variables of some draws, shaped to broadcast over the pairs."""
        kept = [self._state["kept"][name].to_numpy()[draws] for name in names]
        return [x.reshape(x.shape + (1,) * (3 - x.ndim)).astype(float) for x in kept]

    @cached_property
    def _bouts(self) -> Integers:
        return read_bouts(self.web)[0]

    @cached_property
    def _exposure(self) -> Floats:
        return read_exposure(self.web)

    @property
    def _n_draws(self) -> int:
        return self._state["kept"].sizes["kept_draw"]

    @property
    def _reported(self) -> list[str]:
        return [str(name) for name, draws in self._state["posterior"].items() if draws.size]

    def _groups(self) -> dict[str, xr.Dataset]:
        return {"posterior": self._state["posterior"][self._reported]}
