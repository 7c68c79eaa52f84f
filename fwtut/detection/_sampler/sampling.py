"""Run nutpie's NUTS sampler on the compiled density, and label the draws."""

from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from joblib import cpu_count
from scipy.special import expit

from fwtut._checks import Floats
from fwtut._progress import progress_bar
from fwtut.detection._sampler.coordinates import MU, SIGMA
from fwtut.detection._sampler.density import Density, callbacks
from fwtut.detection._sampler.guide import learn_guide
from fwtut.detection._sampler.refresh import refresh
from fwtut.detection.survey import Survey
from fwtut.detection.terms import TERMS, Prior, variable

_PILOT = {"tune": 100, "draws": 200, "chains": 1, "maxdepth": 7}
_STATS = ["diverging", "energy", "depth", "n_steps", "step_size", "maxdepth_reached"]


class Settings(NamedTuple):
    """What NUTS is asked to do."""

    draws: int
    tune: int
    chains: int
    target_accept: float


class Sampler:
    """Samples one survey. Each run is guided by the one before it, and the first by a pilot."""

    def __init__(self, survey: Survey, priors: dict[str, Prior], rng: np.random.Generator) -> None:
        self.survey, self.priors, self.rng = survey, priors, rng
        self.density = Density(survey, priors)
        self.theta, _ = _nuts(self.density, rng, **_PILOT)

    def run(self, settings: Settings) -> dict[str, xr.Dataset]:
        """Return the groups `posterior` and `sample_stats`, with the plain model's variables."""
        density = self.density
        density.guide[:] = learn_guide(density, self.theta.reshape(-1, density.n_dim))
        # Scaling by the draws' variance alone doubled the ESS of sigma_u over nutpie's default.
        self.theta, stats = _nuts(density, self.rng, adaptation="draw_diag", **settings._asdict())
        coords = self.survey.coords() | dict(stats.coords)
        posterior = xr.Dataset(plain_variables(density, self.theta), coords)
        refresh(posterior, self.survey, self.priors, self.rng)
        return {"posterior": posterior, "sample_stats": stats}


def plain_variables(density: Density, theta: Floats) -> dict[str, tuple[list[str], Floats]]:
    """Translate draws of shape (chain, draw, coordinate) into the plain model's variables."""
    effect, z = density.effects(theta)
    dims, variables = ["chain", "draw"], {}
    for t, (term, dim) in enumerate(TERMS.items()):
        if (span := density.span(t)).stop:
            if dim == "web":
                variables[f"mu_{term}"] = (dims, effect[..., span.start + MU])
            variables[f"sigma_{term}"] = (dims, effect[..., span.start + SIGMA])
            variables[f"{term}_z"] = ([*dims, dim], z[..., span])
            variables[variable(term)] = ([*dims, dim], effect[..., span])
    variables["p"] = ([*dims, "web"], expit(variables["logit_p"][1]))
    return variables


def _nuts(density: Density, rng: np.random.Generator, **settings: Any) -> tuple[Floats, xr.Dataset]:
    import nutpie

    steps = settings["chains"] * (settings["tune"] + settings["draws"])
    with progress_bar(steps, "Sampling") as bar:
        sampler = nutpie.sample(
            _nutpie_model(density),
            seed=int(rng.integers(2**62)),
            cores=min(settings["chains"], cpu_count()),
            save_warmup=False,
            progress_bar=False,
            progress_callback=lambda chains: bar.update(
                sum(c.finished_draws for c in chains) - bar.n
            ),
            blocking=False,  # a blocking call would swallow Ctrl-C and return half a run
            **settings,
        )
        try:
            trace = sampler.wait()
        except KeyboardInterrupt:
            density.spoil()  # cancelling waits for each draw, and an early one may take seconds
            sampler.cancel()
            raise
    return trace.posterior["theta"].to_numpy(), trace.sample_stats.to_dataset()[_STATS]


def _nutpie_model(density: Density) -> Any:
    # nutpie's own compile step fixes the size of the data, so fill in its result directly.
    # That class is not public, which is why pyproject.toml pins nutpie's version.
    from nutpie.compile_pymc import CompiledPyMCModel

    log_density, keep_draw = callbacks()
    n_dim = density.n_dim
    return CompiledPyMCModel(
        compiled_logp_func=log_density,
        compiled_expand_func=keep_draw,
        initial_point_func=lambda seed: np.random.default_rng(seed).uniform(-1, 1, n_dim),
        user_data=density.addresses,
        n_expanded=n_dim,
        shape_info=(["theta"], [slice(0, n_dim)], [(n_dim,)]),
        _n_dim=n_dim,
        _shapes={"theta": (n_dim,)},
        _coords={},
        dims={},
        shared_data={},
        shared_var_keys={},
        logp_func=density,  # keeps the arrays alive for as long as the sampler runs
        expand_func=None,
    )
