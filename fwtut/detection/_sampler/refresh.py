"""Redraw what the likelihood cannot see, which is where NUTS is slowest on large webs.

Raising a web's alpha and lowering all of its u's leaves every link probability as it was. So does
changing sigma_u while the u's stay put. Only the priors speak about such changes, so each can be
redrawn given the rest without looking at the data. These are Gibbs and Metropolis steps: applied to
draws from the posterior, they give draws from the posterior, and less correlated ones.
"""

import numpy as np
import xarray as xr
from scipy.special import expit

from fwtut.detection.survey import Survey
from fwtut.detection.terms import TERMS, Prior, variable

# A web-level term, and the species' effects that can undo a change in it.
_TRADES = [("alpha", "u"), ("alpha", "v"), ("b", "u"), ("c1", "u", "v"), ("p", "d"), ("p", "e")]


def refresh(
    posterior: xr.Dataset, survey: Survey, priors: dict[str, Prior], rng: np.random.Generator
) -> None:
    """Update the plain model's variables in place, in every draw."""
    draws = {str(name): values.to_numpy() for name, values in posterior.items()}
    for term, *others in _TRADES:
        # A resource without a mass has no size term, so nothing can undo a change in c1.
        undoable = term != "c1" or not np.isnan(survey.sizes["resource"]).any()
        if term in priors and others[0] in priors and undoable:
            _trade(draws, survey, term, others, rng)
    for term, prior in priors.items():
        if TERMS[term] != "web":
            _respread(draws, term, prior.scale, rng)
    draws["p"][:] = expit(draws["logit_p"])


def _trade(
    draws: dict[str, np.ndarray],
    survey: Survey,
    term: str,
    others: list[str],
    rng: np.random.Generator,
) -> None:
    """Add a normal step to each web's `term`, and take it from that web's `others`."""
    sigma = {name: draws[f"sigma_{name}"][..., None] for name in [term, *others]}
    precision, pull, loadings = sigma[term] ** -2.0, -draws[f"{term}_z"] / sigma[term], {}
    for other in others:
        size, firsts = survey.sizes[TERMS[other]], survey.starts[TERMS[other]][:-1]
        x = loadings[other] = size if term in ("b", "c1") else np.ones_like(size)
        precision = precision + np.add.reduceat(x**2, firsts) / sigma[other] ** 2
        pull += np.add.reduceat(x * draws[f"{other}_z"], firsts, axis=-1) / sigma[other]
    step = rng.normal(pull / precision, precision**-0.5)
    draws[variable(term)] += step
    draws[f"{term}_z"] += step / sigma[term]
    for other, x in loadings.items():
        change = x * np.repeat(step, np.diff(survey.starts[TERMS[other]]), axis=-1)
        draws[other] -= change
        draws[f"{other}_z"] -= change / sigma[other]


def _respread(
    draws: dict[str, np.ndarray], term: str, prior_mean: float, rng: np.random.Generator
) -> None:
    """Propose sigma from the effects alone, and accept it by its prior."""
    z, sigma = draws[f"{term}_z"], draws[f"sigma_{term}"]
    factor = np.sqrt((z**2).sum(axis=-1) / rng.chisquare(z.shape[-1], sigma.shape))
    gain = np.log(factor) - sigma * (factor - 1) / prior_mean
    factor[gain < -rng.standard_exponential(sigma.shape)] = 1
    sigma *= factor
    z /= factor[..., None]
