import numpy as np
import pandas as pd
import pytest

import fwtut as fw
from benchmarks.inputs import as_web, replicates, simulated_records
from fwtut.missing import estimate
from fwtut.missing._sampler import trace
from fwtut.missing.model import design

pytestmark = pytest.mark.filterwarnings("ignore::fwtut.convergence.ConvergenceWarning")
RNG = np.random.default_rng(1)
WEB = fw.simulate_counts(n_consumers=30, n_resources=25, effort=100, seed=1).observed.drop_unseen()


def fit(web, **options):
    return fw.fit_missing_links(web, **{"draws": 60, "seed": 1} | options)


def test_the_default_converges_in_all_that_it_exposes():
    import arviz as az

    default = fw.fit_missing_links(simulated_records(20, 15, 12), seed=1)
    assert default.diagnostics.converged
    assert all(rhat.max() <= 1.01 for rhat in az.rhat(default.idata).values())
    assert {"season", "site", "genus + family", "pair"} <= set(default.groupings().index)
    assert "12 samples" in repr(default)


def test_short_chains_warn():
    with pytest.warns(fw.ConvergenceWarning, match="draws=40"):
        fit(WEB, draws=10)


def test_a_link_is_what_a_longer_survey_would_record():
    long, same = fit(WEB, horizon=4), fit(WEB, horizon=1)
    later = long.sighting_probability(effort=3).mask(WEB.links, 1)
    pd.testing.assert_frame_equal(long.link_probability, later)
    assert long.n_links().estimate == pytest.approx(later.sum(axis=None), rel=0.02)
    assert long.n_links().estimate - WEB.n_links == pytest.approx(long.new_links(effort=3)[0], 0.06)
    assert same.n_links() == (WEB.n_links,) * 3
    assert "4 times as long" in repr(long)
    assert "4 times as long" in str(long.n_links())


@pytest.mark.parametrize("dated", [False, True])
def test_a_saturated_modular_web_is_left_nearly_as_it_is(dated):
    rng = np.random.default_rng(1)
    links = np.kron(np.eye(3), np.ones((8, 8))) * (rng.random((24, 24)) < 0.65)
    day, i, j = np.nonzero(rng.random((10, 24, 24)) < 0.4 * links)
    records = pd.DataFrame({"consumer": i, "resource": j + 100, "count": 1})
    web = as_web(records.assign(date=pd.to_datetime(day, unit="D")))
    total = fit(web if dated else fw.Web(web.counts)).n_links()
    assert total.lower <= links.sum() <= total.upper
    assert total.estimate < 1.1 * links.sum()


def test_a_well_seen_specialist_stays_one():
    counts = WEB.counts
    counts.loc["specialist"] = 98 * (counts.columns == counts.sum().idxmin())
    assert fit(fw.Web(counts)).link_probability.loc["specialist"].sum() < WEB.shape[1] / 3


def test_a_trait_that_matters_is_found_and_one_that_does_not_is_not():
    guilds = np.arange(60) % 3
    rate = np.where(guilds[:30, None] == guilds[30:], 0.25, 0.01)
    names = [f"s{k}" for k in range(60)]
    counts = pd.DataFrame(np.random.default_rng(1).binomial(8, rate), names[:30], names[30:])
    traits = pd.DataFrame(
        {"guild": guilds.astype(str), "colour": (np.arange(60) // 2 % 5).astype(str)}, names
    )
    result = fit(fw.Web(counts, visits=8, traits=traits))
    assert result.groupings().loc["guild", "lower"] > result.groupings().loc["colour", "upper"]
    truth = fw.Web(result.web.label(rate > 0.1))
    assert fw.validation.roc_auc(result.preference, truth=truth, given=result.web) > 0.95
    assert fw.plots.groupings(result).get_yticklabels()[0].get_text() == "guild"


def test_known_links_raise_their_pairs_in_any_form():
    true = fw.simulate_counts(n_consumers=30, n_resources=25, effort=100, seed=1).true
    pairs = true.links.stack().loc[lambda linked: linked].index
    scores = [fit(WEB, known=k).score for k in (true, [true], list(pairs), pairs.to_frame())]
    assert all(score.equals(scores[0]) for score in scores)
    assert fw.validation.roc_auc(scores[0], truth=true, given=WEB) > 0.9


def test_exposure_scales_the_rate_and_zero_forbids():
    exposure = np.where(WEB.links, 1, RNG.choice([0, 0.01, 1], WEB.shape))
    result = fit(fw.Web(WEB, exposure=exposure))
    for table in (result.link_probability, result.score, np.max(result.draw_webs(seed=1), axis=0)):
        assert (np.asarray(table)[exposure == 0] == 0).all()
    chance = result.score.to_numpy()
    assert chance[exposure == 0.01].mean() < chance[(exposure == 1) & ~WEB.links].mean() / 10


def test_draws_never_exceed_the_visits():
    visits = RNG.integers(0, 4, (12, 10))
    result = fit(fw.Web(RNG.binomial(visits, 0.7), visits=visits))
    assert (np.asarray(result.posterior_predictive(seed=1)) <= visits).all()
    assert (result.link_probability.to_numpy()[visits == 0] == 0).all()
    assert (result.score.to_numpy()[visits == 0] > 0).all()  # worth a first look


def test_species_that_never_overlap_rank_low():
    web = simulated_records(25, 20, 15)
    days = web.records.assign(day=web.records["date"].dt.day_of_year)
    rows, columns = (days.groupby(side)["day"].mean() for side in ["consumer", "resource"])
    apart = web.label(abs(np.subtract.outer(rows.to_numpy(), columns.to_numpy())) > 60)
    dated, pooled = (fit(w).score[~web.links] for w in (web, fw.Web(web.counts)))
    ratios = [s[apart].mean(axis=None) / s[~apart].mean(axis=None) for s in (dated, pooled)]
    assert ratios[0] < min(ratios[1], 1)


def test_preference_ranks_the_true_links():
    aucs = [
        fw.validation.roc_auc(fit(web, draws=10).preference, truth=true, given=web)
        for true, web in replicates("n50_G50")
    ]
    assert np.mean(aucs) >= 0.81


@pytest.mark.parametrize("dated", [False, True])
def test_a_0_1_web_gets_a_ranking_and_no_total(dated):
    first_records = simulated_records(20, 15, 12).records.drop_duplicates(["consumer", "resource"])
    result = fit(as_web(first_records) if dated else fw.Web(WEB.links))
    assert result.missing_links()["score"].is_monotonic_decreasing
    assert "cannot tell" in repr(result)
    with pytest.raises(ValueError, match="0/1"):
        result.n_links()


@pytest.mark.parametrize(
    "counts", [[[2]], [[1]], [[3, 0, 1, 2]], [[3], [0], [1]], [[0, 0], [0, 10**9]]]
)
def test_awkward_webs_give_probabilities(counts):
    score = fit(fw.Web(counts)).score
    assert ((score >= 0) & (score <= 1)).all(axis=None)


def test_the_seed_fixes_the_result_whatever_the_cores(monkeypatch):
    first = fit(WEB)
    monkeypatch.setattr(estimate, "cpu_count", lambda: 1)
    assert fit(WEB, seed=np.random.default_rng(1)).score.equals(first.score)


def test_nothing_given_is_ignored_in_silence():
    with pytest.raises(ValueError, match="match no species"):
        fw.Web(WEB, traits=pd.DataFrame({"family": ["Apidae"]}, ["Apis"]))
    with pytest.raises(ValueError, match="No pair in known"):
        fit(WEB, known=[("r01", "c01")])
    with pytest.warns(UserWarning, match="'kingdom'"):
        fit(fw.Web(WEB, traits=pd.DataFrame({"kingdom": "Animalia"}, WEB.counts.index)))


@pytest.mark.parametrize(
    ("web", "options", "message"),
    [
        (fw.Web([[2.5, 0]]), {}, "fractions"),
        (WEB, {"horizon": 0.5}, "horizon"),
        (fw.Web(np.ones((2000, 1001))), {}, "limit"),
    ],
)
def test_refusals(web, options, message):
    with pytest.raises(ValueError, match=message):
        fit(web, **options)


def test_a_known_pair_with_a_count_of_zero_is_no_link():
    other = fw.thin(WEB, keep=0.3, seed=3)
    table = other.counts.stack().rename("count").reset_index()
    assert fit(WEB, known=table).score.equals(fit(WEB, known=other).score)


def test_a_producer_prefers_no_prey():
    names = list("abcdef")
    counts = pd.DataFrame(np.tril(np.full((6, 6), 3), -2), names, names)
    assert (fit(fw.Web(counts)).preference.iloc[:2] == 0).all(axis=None)


def test_none_of_the_links_of_a_host_never_examined_were_seen():
    counts = WEB.counts.clip(upper=8).reindex([*WEB.counts.index, "new"], fill_value=0)
    web = fw.Web(counts, visits=pd.Series(8, counts.index).mask(counts.index == "new", 0))
    assert fit(web).completeness().loc["new"].tolist() == [0, 0, 0]


def test_the_unit_of_the_records_counts_does_not_matter():
    records = simulated_records(12, 10, 12).records
    totals = [fit(as_web(records.assign(count=unit))).n_links() for unit in (1, 0.001)]
    assert totals[0] == totals[1]


def test_a_trait_called_mass_is_not_lost_to_body_masses():
    mass = pd.Series(np.arange(1.0, WEB.shape[0] + 1), WEB.counts.index)
    other = mass.sample(frac=1, random_state=1).set_axis(mass.index).to_frame("mass")
    assert {"mass", "body mass"} <= set(fit(fw.Web(WEB, mass=mass, traits=other)).groupings().index)


def test_two_sites_give_about_the_total_of_their_counts():
    records = WEB.counts.stack().rename("count").reset_index()
    here = np.random.default_rng(1).binomial(records["count"], 0.5)
    both = [
        records.assign(site="a", count=here),
        records.assign(site="b", count=records["count"] - here),
    ]
    split = fit(fw.Web(WEB, records=pd.concat(both))).n_links()
    assert split.estimate == pytest.approx(fit(WEB).n_links().estimate, rel=0.1)


def test_equal_mass_ratios_share_a_class():
    mass = pd.Series([49.0, 3, 10, 7], list("abcd"))
    web = fw.Web(pd.DataFrame(1, mass.index, mass.index), mass=mass)
    (ratio,) = (g for g in design(web, None).tables.pair if g.credit == ("mass ratio",))
    assert len(set(np.diag(ratio.classes))) == 1


def test_rarity_changes_at_each_power_of_three():
    web = fw.Web(2 * (np.arange(30) < np.array([[8], [9], [26], [27]])))
    (rarity,) = (g for g in design(web, None).tables.pair if g.credit == ("rarity",))
    assert (rarity.classes[:, 0] // 30).tolist() == [0, 1, 1, 2]


def test_pointwise_draws_keep_their_numbers(monkeypatch):
    monkeypatch.setattr(trace, "_MOST_RATES", 0)
    idata = fit(WEB, draws=171).idata
    assert idata.log_likelihood["draw"].to_numpy().tolist() == list(range(0, 171, 4))
    assert idata.log_likelihood["seen"].shape[:2] == (2, 43)
