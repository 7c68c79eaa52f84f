"""The coordinates in which the sampler moves, and the prior density in them.

An effect ``mu + sigma * z`` is easy to sample through ``z`` when the data say little about it,
and directly when they say much. Species effects are of the first kind. For web-level effects a
*guide* settles the matter. It is a normal stand-in for the likelihood,
``exp(pull * x - precision * x**2 / 2)``, whose pull moves with the same web's earlier terms, so
that alpha follows log p along their ridge. Under that stand-in ``mu`` and ``z`` are normal given
``sigma``, and the sampler works with their standardised values.

This is an exact change of variables, Jacobian included. A poor guide costs time and leaves the
posterior as it is; a guide of zeros gives the plain non-centred model.

Each term takes a stretch of the parameter vector: [mu, if it has one], sigma, its effects.
Sigma is kept positive by softplus rather than exp, which would steepen the posterior as it grows.
"""

from math import log, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fwtut._checks import Floats
from fwtut._compile import compiled, leaf_kernel
from fwtut._fast_math import expit, softplus
from fwtut.detection.terms import N_WEB_TERMS, P

# guide[t, :, k] holds the slopes of the pull on each earlier term, and then these two.
PRECISION, OFFSET = -2, -1
MU, SIGMA = -2, -1  # their places, from the first of a term's effects


class Point(NamedTuple):
    """A position in the model's own terms, with what the gradient needs to find its way back."""

    effect: Floats  # mu, sigma and the effects
    z: Floats  # the plain model's standardised effects
    pull: Floats
    sd: Floats  # of mu and of z, under the guide
    log_prior: float  # without constants


@compiled
def to_model(theta: Floats, bounds: NDArray[np.uint32], priors: Floats, guide: Floats) -> Point:
    """Turn the sampler's coordinates into effects."""
    work = np.zeros((4, len(theta)))
    effect, z, pull, sd = work[0], work[1], work[2], work[3]
    log_prior = 0.0
    for t in range(len(bounds)):
        first, last = bounds[t, 0], bounds[t, -1]
        if first == last:
            continue
        at_mu, at_sigma = first + MU, first + SIGMA
        prior_mean, prior_sd, scale = priors[t, 0], priors[t, 1], priors[t, 2]
        sigma = effect[at_sigma] = softplus(theta[at_sigma])
        log_prior += theta[at_sigma] - sigma - sigma / scale  # Jacobian, then prior
        if t >= N_WEB_TERMS:
            for i in range(first, last):
                z[i], effect[i] = theta[i], sigma * theta[i]
                log_prior -= 0.5 * theta[i] ** 2
            continue

        mu_precision, mu_pull = 1 / prior_sd**2, prior_mean / prior_sd**2
        for k, i in enumerate(range(first, last)):
            pull[i] = guide[t, OFFSET, k]
            for earlier in range(t):
                x = effect[bounds[earlier, k]]  # an absent term has a slope of zero
                pull[i] += guide[t, earlier, k] * (-softplus(-x) if earlier == P else x)
            sd[i] = 1 / sqrt(1 + guide[t, PRECISION, k] * sigma**2)
            mu_precision += guide[t, PRECISION, k] * sd[i] ** 2
            mu_pull += pull[i] * sd[i] ** 2
        mu_sd = sd[at_mu] = 1 / sqrt(mu_precision)
        mu = effect[at_mu] = mu_pull / mu_precision + mu_sd * theta[at_mu]
        log_prior += log(mu_sd) - 0.5 * ((mu - prior_mean) / prior_sd) ** 2
        for k, i in enumerate(range(first, last)):
            z[i] = sd[i] * (theta[i] + sigma * sd[i] * (pull[i] - guide[t, PRECISION, k] * mu))
            effect[i] = mu + sigma * z[i]
            log_prior += log(sd[i]) - 0.5 * z[i] ** 2
    return Point(effect, z, pull, sd, log_prior)


@leaf_kernel
def pull_back(
    gradient: Floats,
    point: Point,
    theta: Floats,
    bounds: NDArray[np.uint32],
    priors: Floats,
    guide: Floats,
) -> None:
    """Turn the likelihood's gradient in the effects into the posterior's in `theta`, in place.

    This is the chain rule through `to_model`, last line first; ``d_x`` is the derivative in x.
    """
    effect, z, pull, sd, _ = point
    for t in range(len(bounds) - 1, -1, -1):
        first, last = bounds[t, 0], bounds[t, -1]
        if first == last:
            continue
        at_mu, at_sigma = first + MU, first + SIGMA
        prior_mean, prior_sd, scale = priors[t, 0], priors[t, 1], priors[t, 2]
        sigma, d_sigma, d_mu = effect[at_sigma], -1 / scale, 0.0
        for i in range(first, last):
            d_mu += gradient[i]
            d_sigma += gradient[i] * z[i]
            gradient[i] = sigma * gradient[i] - z[i]  # now the derivative in z

        if t < N_WEB_TERMS:
            mu, mu_sd = effect[at_mu], sd[at_mu]
            d_mu -= (mu - prior_mean) / prior_sd**2
            for k, i in enumerate(range(first, last)):
                d_mu -= gradient[i] * sigma * sd[i] ** 2 * guide[t, PRECISION, k]
            gradient[at_mu] = d_mu * mu_sd
            d_mu_pull = d_mu * mu_sd**2
            d_mu_precision = d_mu_pull * (0.5 * mu_sd * theta[at_mu] - mu) - 0.5 * mu_sd**2
            for k, i in enumerate(range(first, last)):
                d_z, s, precision = gradient[i], sd[i], guide[t, PRECISION, k]
                net_pull = pull[i] - precision * mu
                d_log_sd = 1 + d_z * s * (theta[i] + 2 * sigma * s * net_pull)
                d_log_sd += 2 * s**2 * (d_mu_pull * pull[i] + d_mu_precision * precision)
                d_sigma += s**2 * (d_z * net_pull - d_log_sd * precision * sigma)
                gradient[i] = d_z * s
                for earlier in range(t):
                    at = bounds[earlier, k]
                    d_x = guide[t, earlier, k] * s**2 * (d_z * sigma + d_mu_pull)
                    gradient[at] += d_x * expit(-effect[at]) if earlier == P else d_x
        gradient[at_sigma] = 1 + (d_sigma - 1) * expit(theta[at_sigma])
