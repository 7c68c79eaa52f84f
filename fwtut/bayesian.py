"""What the two Bayesian fits hand to ArviZ."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from xarray.core import indexing

from fwtut._checks import Floats, Integers, check_number
from fwtut.convergence import Diagnostics
from fwtut.links import LinkFit
from fwtut.web import looked_for

_MOST_VALUES = 50_000_000


class BayesianFit(LinkFit):
    """A fit whose draws ArviZ can read."""

    @abstractmethod
    def _log_likelihood(self, k: int, draws: Integers) -> Floats:
        """Return the log-likelihood of each pair, in each draw."""

    @property
    @abstractmethod
    def _reported(self) -> list[str]:
        """The variables that `summary` shows."""

    @property
    def diagnostics(self) -> Diagnostics:
        """The worst ``rhat``, the least ``ess``, and whether the fit ``converged``."""
        return Diagnostics(*self._options["diagnostics"])

    @cached_property
    def idata(self) -> xr.DataTree:
        """The draws, for ArviZ, including what ``az.loo`` and the predictive plots need.

        Those two groups hold every pair in every draw, and are computed when first read. Past 50
        million values they are left out, until `log_likelihood` is called.
        """
        seen = self._by_pair(self._response)
        observed = xr.Dataset({"seen": ("pair", seen)}, {"pair": np.arange(len(seen))})
        groups = {name: group.copy(deep=True) for name, group in self._groups().items()}
        if len(seen) * self._n_draws <= _MOST_VALUES:
            groups |= self._pointwise_groups()
        return xr.DataTree.from_dict(groups | {"observed_data": observed})

    def summary(self, *, prob: float = 0.9) -> pd.DataFrame:
        """Tabulate the main parameters, with highest-density intervals that hold `prob`."""
        from arviz_stats import summary

        check_number("prob", prob, 0, 1, strict=True)
        posterior = self._state["posterior"][self._reported]
        return summary(posterior, ci_prob=prob, ci_kind="hdi", round_to=3)

    def log_likelihood(self) -> xr.DataArray:
        """Return each pair's log-likelihood in each draw, which takes 8 bytes for each."""
        self.idata.update({k: xr.DataTree(v) for k, v in self._pointwise_groups().items()})
        return self.idata["log_likelihood"].to_dataset()["seen"].compute()

    def _groups(self) -> dict[str, xr.Dataset]:
        return self._state

    def _by_pair(self, values_of: Callable[[int], np.ndarray]) -> np.ndarray:
        """Lay the pairs that could have been seen, of all webs, along the last axis."""
        parts = [values_of(k)[..., looked_for(web)] for k, web in enumerate(self._webs)]
        return np.concatenate(parts, axis=-1)

    def _pointwise_groups(self) -> dict[str, xr.Dataset]:
        chains, length = (self._state["posterior"].sizes[dim] for dim in ["chain", "draw"])
        stride = round(chains * length / self._n_draws)  # a long run keeps the pairs of only some
        n_pairs = sum(looked_for(web).sum() for web in self._webs)
        coords = {"chain": range(chains), "draw": range(0, length, stride), "pair": range(n_pairs)}

        def group(in_draws: Callable[[int, Integers], np.ndarray], dtype: type) -> xr.Dataset:
            def one_web(k: int) -> np.ndarray:
                batches = self._batches(k, np.arange(self._n_draws))
                return np.concatenate([in_draws(k, draws).astype(dtype) for draws in batches])

            values = _OnDemand(
                lambda: self._by_pair(one_web), tuple(map(len, coords.values())), dtype
            )
            seen = xr.Variable(list(coords), indexing.LazilyIndexedArray(values))
            return xr.Dataset({"seen": seen}, coords)

        return {
            "log_likelihood": group(self._log_likelihood, np.float64),
            "posterior_predictive": group(partial(self._survey, rng=self._rng()), np.int32),
        }


class _OnDemand(xr.backends.BackendArray):
    """An array that is computed when xarray first reads it, as if from a file."""

    def __init__(
        self, compute: Callable[[], np.ndarray], shape: tuple[int, ...], dtype: type
    ) -> None:
        self.compute, self.shape, self.dtype = cache(compute), shape, np.dtype(dtype)

    def __getitem__(self, key: Any) -> Any:
        read = self.compute().reshape(self.shape).__getitem__
        return indexing.explicit_indexing_adapter(
            key, self.shape, indexing.IndexingSupport.BASIC, read
        )

    def __deepcopy__(self, memo: object) -> "_OnDemand":
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"compute": self.compute().view}  # a closure cannot be pickled
