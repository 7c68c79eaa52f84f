"""The fast density is the plain PyMC model's, after a change of variables."""

import ctypes

import numba
import numpy as np
import pytest
from scipy.special import expit, gammaln, log_expit

import fwtut as fw
from fwtut.detection._sampler.density import Density, callbacks
from fwtut.detection._sampler.likelihood import log_likelihood, new_work
from fwtut.detection.formulas import detection_logit, link_logit
from fwtut.detection.model import build_model
from fwtut.detection.survey import Survey
from fwtut.detection.terms import N_WEB_TERMS, TERMS, choose_priors, choose_terms

RAGGED = [(7, 19), (12, 3), (1, 1)]
VARIANTS = {
    "plain": (RAGGED, None, "web", None),
    "wide": ([(3, 3000), (2000, 2), (4, 4)], None, "web", None),
    "mass and revisits": (RAGGED, "consumer", "web", "even"),
    "uneven visits": (RAGGED, None, "web", "uneven"),
    "everything": (RAGGED, "ratio", "species", "uneven"),
}


def make(variant, rng):
    shapes, size, detection, visits = VARIANTS[variant]
    sim = fw.simulate_detection(
        n_species=shapes, size=size, mu_alpha=0, visits=visits and 9, seed=rng
    )
    webs = list(sim.observed.values())
    if visits == "uneven":
        webs = [
            fw.Web(web, visits=web.counts + rng.integers(0, 4, web.shape), allow_empty=True)
            for web in webs
        ]
    if variant == "everything":  # a resource without a mass
        masses = webs[0].consumer_mass, webs[0].resource_mass.iloc[1:]
        webs[0] = fw.Web(webs[0], mass=masses, allow_empty=True)
    changes = {"mu_p": (0.5, 2.0), "sigma_alpha": 0.5, "sigma_u": 3.0}
    priors = choose_priors(choose_terms(size, detection), changes)
    survey = Survey(webs, size)
    return survey, priors, Density(survey, priors)


def fast(density, theta):
    """Call the very function that the sampler calls."""
    value, gradient = np.zeros(1), np.zeros_like(theta)
    pointers = [a.ctypes.data_as(ctypes.POINTER(ctypes.c_double)) for a in (theta, gradient, value)]
    assert callbacks()[0].ctypes(len(theta), *pointers, density.addresses.ctypes.data) == 0
    return value[0], gradient


@numba.njit
def compiled_likelihood(effect, data, gradient):
    return log_likelihood(effect, data, gradient, new_work(data))


def to_plain(density, theta):
    """The change of variables in plain NumPy, which also takes complex numbers."""
    point, log_jacobian, levels = {}, 0, np.zeros((N_WEB_TERMS, density.guide.shape[2]), complex)
    for t, term in enumerate(TERMS):
        if not (span := density.span(t)).stop:
            continue
        sigma, z = np.log(1 + np.exp(theta[span.start - 1])), theta[span]
        log_jacobian += theta[span.start - 1] - sigma - np.log(sigma)
        if t < N_WEB_TERMS:
            (mean, sd, _), (*slopes, precision, offset) = density.priors[t], density.guide[t]
            pull, q = offset + (slopes * levels).sum(axis=0), 1 / (1 + precision * sigma**2)
            variance = 1 / (sd**-2 + (precision * q).sum())
            mu = (
                variance * (mean / sd**2 + (pull * q).sum()) + variance**0.5 * theta[span.start - 2]
            )
            z = sigma * q * (pull - precision * mu) + q**0.5 * z
            log_jacobian += (np.log(variance) + np.log(q).sum()) / 2
            levels[t] = -np.log(1 + np.exp(-mu - sigma * z)) if term == "p" else mu + sigma * z
            point[f"mu_{term}"] = mu
        point[f"sigma_{term}_log__"], point[f"{term}_z"] = np.log(sigma), z
    return point, log_jacobian


@pytest.mark.parametrize("variant", VARIANTS)
def test_log_density_and_gradient_match_pymc(variant):
    rng = np.random.default_rng(1)
    survey, priors, density = make(variant, rng)
    for t in np.flatnonzero(density.bounds[:N_WEB_TERMS, -1]):
        earlier = np.flatnonzero(density.bounds[:t, -1])
        density.guide[t, [*earlier, -2, -1]] = rng.uniform(0.1, 0.5, (len(earlier) + 2, 3))
    model = build_model(survey, priors)
    import pytensor

    logp = model.logp()
    plain = model.compile_fn([logp, *pytensor.grad(logp, model.value_vars)], mode="FAST_COMPILE")
    # The fast density leaves out normalising constants.
    pairs = survey.pairs()
    constant = (
        gammaln(pairs.visits + 1) - gammaln(pairs.seen + 1) - gammaln(pairs.visits - pairs.seen + 1)
    ).sum()
    constant -= (density.n_dim - len(priors)) * np.log(2 * np.pi) / 2
    constant -= sum(np.log(prior.sd * prior.scale) for prior in priors.values())

    for spread in (0.1, 0.7, 1.3):
        theta = rng.normal(0, spread, density.n_dim)
        point, log_jacobian = to_plain(density, theta)
        value, *gradients = plain({name: np.real(x) for name, x in point.items()})
        fast_value, fast_gradient = fast(density, theta)
        assert fast_value + constant == pytest.approx(
            value + log_jacobian.real, rel=1e-10, abs=1e-8
        )
        for k in rng.permutation(density.n_dim)[:150].tolist() + list(range(10)):
            nudged = theta + 1e-30j * (np.arange(density.n_dim) == k)  # an exact derivative
            point, log_jacobian = to_plain(density, nudged)
            moves = [np.imag(point[v.name]) for v in model.value_vars]
            slope = (
                sum(np.sum(g * m) for g, m in zip(gradients, moves, strict=True))
                + log_jacobian.imag
            ) / 1e-30
            assert fast_gradient[k] == pytest.approx(slope, rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("spread", [5, 20, 60, 1000])
def test_extreme_effects_match_the_formula_on_the_log_scale(variant, spread):
    """Here PyMC's own probabilities round to 0 or 1, so the reference is written out."""
    rng = np.random.default_rng(spread)
    survey, priors, density = make(variant, rng)
    effect, gradient = rng.normal(0, spread, density.n_dim), np.zeros(density.n_dim)
    spans = {term: density.span(list(TERMS).index(term)) for term in priors}
    effects = {"logit_p" if term == "p" else term: effect[span] for term, span in spans.items()}
    pairs = survey.pairs()
    link, detect = link_logit(effects, pairs), detection_logit(effects, pairs)
    if_link = (
        log_expit(link)
        + pairs.seen * log_expit(detect)
        + (pairs.visits - pairs.seen) * log_expit(-detect)
    )
    if_none = np.where(pairs.seen == 0, log_expit(-link), -np.inf)
    expected = np.logaddexp(if_link, if_none).sum()
    assert compiled_likelihood(effect, density.data, gradient) == pytest.approx(expected, rel=1e-10)

    is_link = expit(if_link - if_none)
    d_link, d_detect = is_link - expit(link), pairs.seen - is_link * pairs.visits * expit(detect)
    for term, span in spans.items():
        weights = (
            d_detect
            if term in "pde"
            else d_link * pairs.size ** {"b": 1, "c1": 1, "c2": 2}.get(term, 0)
        )
        slopes = np.bincount(getattr(pairs, TERMS[term]), weights, span.stop - span.start)
        np.testing.assert_allclose(gradient[span], slopes, rtol=1e-8, atol=1e-8)


def test_a_spoilt_density_tells_the_sampler_to_give_up():
    *_, density = make(next(iter(VARIANTS)), np.random.default_rng(1))
    theta, gradient, value = np.zeros((3, density.n_dim))
    pointers = [a.ctypes.data_as(ctypes.POINTER(ctypes.c_double)) for a in (theta, gradient, value)]
    arguments = len(theta), *pointers, density.addresses.ctypes.data
    assert callbacks()[0].ctypes(*arguments) == 0
    density.spoil()
    assert callbacks()[0].ctypes(*arguments) > 0
