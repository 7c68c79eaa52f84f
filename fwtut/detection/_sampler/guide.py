"""Learn a guide (see `coordinates`) from the draws of a pilot run."""

import numpy as np

from fwtut._checks import Floats
from fwtut.detection._sampler.coordinates import MU, OFFSET, PRECISION, SIGMA
from fwtut.detection._sampler.density import Density
from fwtut.detection.terms import N_WEB_TERMS, P

# Credit the data with at least this share of an effect's precision. Too little leaves the
# posterior stiff where sigma is large, which causes divergences; too much costs little.
_LEAST_SHARE = 0.25


def learn_guide(density: Density, pilot: Floats) -> Floats:
    """Return a better guide, given draws (one to a row) made under the present one.

    Regressing an effect on its web's earlier terms gives its posterior mean and precision given
    them. Dividing that normal by the prior leaves the stand-in for the likelihood.
    """
    effect, _ = density.effects(pilot)
    terms = np.flatnonzero(density.bounds[:N_WEB_TERMS, -1])
    guide = np.zeros_like(density.guide)
    for t in terms.tolist():
        span, earlier = density.span(t), terms[terms < t]
        mu, sigma = effect[:, span.start + MU], effect[:, span.start + SIGMA]
        prior_precision = 1 / (np.mean(sigma**2) + mu.var())
        for k, x in enumerate(effect[:, span].T):
            levels = effect[:, density.bounds[earlier, k]]
            levels = np.where(earlier == P, -np.logaddexp(0, -levels), levels)
            design = np.column_stack([levels, np.ones(len(x))])
            line = np.linalg.lstsq(design, x)[0]
            total = 1 / (np.var(x - design @ line) + 1e-9)
            precision = max(total - prior_precision, _LEAST_SHARE * total)
            guide[t, PRECISION, k] = precision
            guide[t, [*earlier, OFFSET], k] = (precision + prior_precision) * line
            guide[t, OFFSET, k] -= prior_precision * mu.mean()
    return guide
