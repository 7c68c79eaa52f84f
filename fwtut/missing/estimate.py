"""`fit_missing_links`: run the chains until they agree."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import xarray as xr
from joblib import cpu_count
from threadpoolctl import threadpool_limits

from fwtut._checks import Seed, check_number, check_whole
from fwtut._progress import progress_bar
from fwtut.convergence import ConvergenceWarning, diagnose
from fwtut.missing import preference
from fwtut.missing._sampler.chain import Chain
from fwtut.missing._sampler.ridges import find_ridges
from fwtut.missing._sampler.trace import Trace
from fwtut.missing.fit import MissingLinksFit
from fwtut.missing.groupings import Known
from fwtut.missing.model import Design, design
from fwtut.web import Web, as_web, may_feed

MAX_PAIRS = 2_000_000
_CHAINS, _LEAST_DRAWS = 2, 150


def fit_missing_links(
    web: Web,
    *,
    known: Known | None = None,
    horizon: float = 10,
    draws: int | None = None,
    seed: Seed = None,
) -> MissingLinksFit:
    """Rank the links that a survey missed, and forecast what a longer one would find.

    This is the method to use on field data. A pair's rate is its species' efforts times one gamma
    effect for each way to group it, and the data decide how much each grouping matters. The model
    uses whatever the web carries: dates and sites, traits, masses, visits and exposure. The first
    word of a name serves as a genus, if no trait is called that. The links seen only once or
    twice then set how many new ones to expect. Nothing needs tuning.

    A 0/1 web, or one that is 0/1 but for a stray count, gets a ranking and no totals. In a food
    web of counts, a species that was never seen to feed is given no prey.

    Parameters
    ----------
    web
        At most two million pairs.
    known
        Links recorded elsewhere: (consumer, resource) pairs, a table with those two columns, or
        other webs. A row whose ``count`` is 0 is no link. List a pair once for each source
        that has it.
    horizon
        A link is a pair that a survey this many times as long would record.
    draws
        Draws kept from each of two chains, ten sweeps apart. By default, as many as convergence
        takes, up to 3,000, or fewer for a large web.
    seed
        An int or a Generator. The result does not depend on the number of cores.

    Warns
    -----
    ConvergenceWarning
        If anything in ``fit.idata.posterior`` has an R-hat above 1.01, or an effective sample size
        under 100 for each chain.

    Examples
    --------
    >>> web = fw.simulate_counts(clumping=3, seed=1).observed.drop_unseen()
    >>> fw.fit_missing_links(web, seed=1).n_links().lower > web.n_links
    True
    """
    if (pairs := as_web(web).counts.size) > MAX_PAIRS:
        raise ValueError(f"A web of {pairs:,} pairs is past this model's limit of {MAX_PAIRS:,}.")
    if web.n_links == 0:
        raise ValueError("The web has no links, so fit_missing_links has nothing to fit.")
    check_number("horizon", horizon, 1)
    if draws is not None:
        check_whole("draws", draws, 10)
    model, rng = design(web, known), np.random.default_rng(seed)
    most = draws or int(np.clip(120_000_000 // pairs, _LEAST_DRAWS, 3000))

    ridges = find_ridges(model.tables.pair)
    traces = [Trace(Chain(model, ridges, own), web, horizon, most) for own in rng.spawn(_CHAINS)]
    wanted = draws or _LEAST_DRAWS
    with (
        progress_bar(wanted, "Sampling") as bar,
        ThreadPoolExecutor(cpu_count()) as pool,
        threadpool_limits(1),  # the chains already use the cores
    ):
        traces[0].chain.advance(0)  # compile in this thread, where Ctrl-C is heard
        while True:
            while (done := len(traces[0])) < wanted:
                list(pool.map(Trace.extend, traces, [wanted] * _CHAINS))
                bar.update(len(traces[0]) - done)
            posterior = xr.concat([trace.posterior() for trace in traces], "chain")
            diagnostics = diagnose(posterior)._replace(min_ess=100 * _CHAINS)
            if diagnostics.converged or wanted == most:
                break
            bar.total = wanted = min(wanted * 7 // 6, most)
    if not diagnostics.converged:
        warnings.warn(
            f"The chains do not yet agree: {diagnostics}. Rankings and totals settle long before "
            f"the groupings do; fit.summary() shows which is slow. Try draws={4 * most}.",
            ConvergenceWarning,
            stacklevel=2,
        )

    mean_preference = np.mean([trace.preference for trace in traces], axis=0)
    if model.samples is None and web.visits is None and not model.binary:
        mean_preference *= preference.of_counts(web.counts.to_numpy(float), model.exposure)
    if not model.binary:
        mean_preference *= may_feed(web)
    state = {
        "posterior": posterior.assign_coords(chain=range(_CHAINS)),
        "kept": xr.concat([trace.kept() for trace in traces], "kept_draw"),
        "means": xr.Dataset({"preference": (["consumer", "resource"], mean_preference)}),
    }
    options = {"horizon": horizon, "binary": model.binary, "used": _used(web, model)}
    options |= {"diagnostics": diagnostics, "seed": int(rng.integers(2**62))}
    return MissingLinksFit(web, state, options)


def _used(web: Web, model: Design) -> list[str]:
    data = "0/1 links" if model.binary else "counts"
    if model.samples is not None:
        data = f"{len(model.samples.table)} samples"
    effort = [name for name in ["visits", "exposure"] if getattr(web, name) is not None]
    return [data, *effort, *(name for name in model.credits if name not in {"pair", "rarity"})]
