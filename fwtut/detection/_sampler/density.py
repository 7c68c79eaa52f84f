"""Pack a survey into plain arrays, and offer its log posterior as a C function."""

from functools import cache
from typing import Any

import numba
import numpy as np
from numba import types
from numpy.typing import NDArray

from fwtut._checks import Floats
from fwtut._compile import c_function
from fwtut.detection._sampler.coordinates import MU, SIGMA, pull_back, to_model
from fwtut.detection._sampler.likelihood import LANES, Data, log_likelihood, new_work
from fwtut.detection.survey import Survey
from fwtut.detection.terms import N_WEB_TERMS, TERMS, Prior, U, V

_N_TERMS = len(TERMS)
_GUIDE_SHAPE = (N_WEB_TERMS, N_WEB_TERMS + 2)


class Density:
    """The log posterior of one survey, in the coordinates that `guide` defines."""

    def __init__(self, survey: Survey, priors: dict[str, Prior]) -> None:
        self.bounds = np.zeros((_N_TERMS, len(survey.webs) + 1), np.uint32)
        self.priors = np.zeros((_N_TERMS, 3))
        self.n_dim = 0
        for t, (term, dim) in enumerate(TERMS.items()):
            if term in priors:
                self.bounds[t] = self.n_dim - (MU if dim == "web" else SIGMA) + survey.starts[dim]
                self.priors[t] = priors[term]
                self.n_dim = int(self.bounds[t, -1])
        # Change the guide in place: the C function holds its address.
        self.guide = np.zeros((*_GUIDE_SHAPE, len(survey.webs)))
        self.data = self._pack(survey)
        arrays: list[Any] = [self.priors, self.guide, *self.data]
        sizes = [len(survey.webs), len(self.data.seen)]
        self.addresses = np.array([*sizes, *(array.ctypes.data for array in arrays)], np.int64)

    def span(self, t: int) -> slice:
        """Locate the effects of term number `t` in the parameter vector."""
        return slice(int(self.bounds[t, 0]), int(self.bounds[t, -1]))

    def effects(self, theta: Floats) -> tuple[Floats, Floats]:
        """Turn draws (the last axis is the parameter vector) into effects and their z-scores."""
        effect, z = np.empty_like(theta), np.empty_like(theta)
        for draw in np.ndindex(theta.shape[:-1]):
            effect[draw], z[draw], *_ = to_model(theta[draw], self.bounds, self.priors, self.guide)
        return effect, z

    def spoil(self) -> None:
        """Make every later step diverge, which ends the draws that are under way."""
        self.priors[:, Prior._fields.index("scale")] = np.nan

    def _pack(self, survey: Survey) -> Data:
        grids = [survey.grid(k) for k in range(len(survey.webs))]
        degree, size = np.zeros((2, self.n_dim))
        for t, side, axis in [(U, "consumer", 1), (V, "resource", 0)]:
            degree[self.span(t)] = np.concatenate([(g.seen > 0).sum(axis) for g in grids])
            size[self.span(t)] = survey.sizes[side]
        totals = [
            (g.seen.sum(), (g.visits - g.seen)[g.seen > 0].sum(), g.visits.min(), g.visits.max())
            for g in grids
        ]
        seen = _padded([g.seen for g in grids])
        visits = _padded([np.broadcast_to(g.visits, g.seen.shape) for g in grids])
        return Data(self.bounds, np.array(totals, float), degree, size, seen, visits)


def _padded(tables: list[NDArray[np.int64]]) -> NDArray[np.int32]:
    padded = [np.pad(table, [(0, 0), (0, -table.shape[1] % LANES)]) for table in tables]
    return np.concatenate(padded, axis=None).astype(np.int32)


def _as_pointer(_context: Any, address: Any) -> Any:
    def convert(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

    return types.voidptr(address), convert


_pointer: Any = numba.extending.intrinsic(_as_pointer)


@cache
def callbacks() -> tuple[Any, Any]:
    """Compile, or load from disk, the two C functions that nutpie calls.

    The data arrive through a pointer, so one compilation serves every survey and every option.
    """
    doubles = types.CPointer(types.double)

    @c_function(types.int64(types.uint64, doubles, doubles, doubles, types.voidptr))
    def log_density(n_dim: int, position: Any, gradient_out: Any, out: Any, addresses: Any) -> int:
        n = int(n_dim)
        listed: Any = numba.carray(addresses, 10, np.int64)
        n_webs, n_cells, prior_at, guide_at, bounds, totals, degree, size, seen, visits = listed
        priors = numba.carray(_pointer(prior_at), (_N_TERMS, 3), np.float64)
        guide = numba.carray(_pointer(guide_at), (*_GUIDE_SHAPE, n_webs), np.float64)
        data = Data(
            numba.carray(_pointer(bounds), (_N_TERMS, n_webs + 1), np.uint32),
            numba.carray(_pointer(totals), (n_webs, 4), np.float64),
            numba.carray(_pointer(degree), n, np.float64),
            numba.carray(_pointer(size), n, np.float64),
            numba.carray(_pointer(seen), n_cells, np.int32),
            numba.carray(_pointer(visits), n_cells, np.int32),
        )
        theta: Floats = numba.carray(position, n)
        gradient: Floats = numba.carray(gradient_out, n)
        for i in range(n):
            gradient[i] = 0
        point = to_model(theta, data.bounds, priors, guide)
        out[0] = point.log_prior + log_likelihood(point.effect, data, gradient, new_work(data))
        pull_back(gradient, point, theta, data.bounds, priors, guide)
        total = out[0]
        for slope in gradient:
            total += slope
        return 0 if np.isfinite(total) else 4  # nutpie counts 4 as a divergence

    @c_function(types.int64(types.uint64, types.uint64, doubles, doubles, types.voidptr))
    def keep_draw(n_dim: int, _n_out: int, position: Any, out: Any, _addresses: Any) -> int:
        for i in range(n_dim):
            out[i] = position[i]
        return 0

    return log_density, keep_draw
