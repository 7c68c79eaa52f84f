"""The forms in which every model answers: an estimate, and draws of a web."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fwtut._checks import check_number
from fwtut.web import Web

if TYPE_CHECKING:
    import xarray as xr


class Estimate(NamedTuple):
    """An ``estimate``, with ``lower`` and ``upper`` ends of an interval if the model gives one.

    Examples
    --------
    >>> fw.Estimate.from_draws(np.arange(101, 201), prob=0.5)
    150 (125 to 175)
    """

    estimate: float
    lower: float | None = None
    upper: float | None = None

    @classmethod
    def from_draws(cls, draws: ArrayLike, *, prob: float = 0.9) -> "Estimate":
        """Summarise posterior draws by their mean and central interval."""
        check_number("prob", prob, 0, 1, strict=True)
        values = np.asarray(draws, float)
        ends = np.quantile(values, [(1 - prob) / 2, (1 + prob) / 2], method="inverted_cdf")
        return cls(float(values.mean()), *ends.tolist())

    def of(self, meaning: str) -> "Estimate":
        """Return the same numbers, which say what they mean whenever they are printed."""
        described = _Described(*self)
        described.meaning = meaning
        return described

    def __repr__(self) -> str:
        digits = 0 if abs(self.estimate) >= 100 else 1 if abs(self.estimate) >= 1 else 3
        text = f"{self.estimate:.{digits}f}"
        if self.lower is None or self.upper is None:
            return text
        return f"{text} ({self.lower:.{digits}f} to {self.upper:.{digits}f})"


class _Described(Estimate):
    meaning = ""

    def __repr__(self) -> str:
        return f"{Estimate(*self)} {self.meaning}".strip()


class WebDraws(Sequence[Web]):
    """Many random versions of one web. Each is a `Web`, with the names and kind of the original.

    `fw.metrics` take the whole sequence, and ``np.asarray`` makes it one array.

    Examples
    --------
    >>> fit = fw.fit_coop(fw.simulate_counts(seed=1).observed, seed=1)
    >>> draws = fit.draw_webs(draws=10, seed=1)
    >>> draws[0].kind, np.asarray(draws).shape
    ('bipartite', (10, 50, 50))
    """

    def __init__(self, like: Web, values: ArrayLike) -> None:
        self._like, self._values = like._replace(records=None), np.asarray(values)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return WebDraws(self._like, self._values[index])
        return self._like._replace(counts=self._like.label(self._values[index].astype(np.int64)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        compact = dtype is None and self._values.dtype.kind == "i"  # whose sums could overflow
        return np.array(self._values, np.int64 if compact else dtype)

    def to_xarray(self) -> "xr.DataArray":
        """Return one labelled array, with dimensions ``draw``, ``consumer`` and ``resource``."""
        import xarray as xr

        coords = {str(names.name): names for names in self._like.counts.axes}
        return xr.DataArray(np.asarray(self), coords, ["draw", *coords])

    def __repr__(self) -> str:
        n, m = self._like.shape
        return f"{len(self)} draws of a web of {n} consumers x {m} resources"
