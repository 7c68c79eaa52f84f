"""Accumulation curves and comparisons, against iNEXT and against brute force."""

import numpy as np
import pandas as pd
import pytest

import fwtut as fw
from benchmarks.inputs import REFERENCE, as_web

RECORDS = pd.read_csv(REFERENCE / "records.csv", parse_dates=["date"])
DATED = as_web(RECORDS)
PLAIN = fw.Web(DATED.counts)


def survey(chance, n_samples, rng):
    day, i, j = np.nonzero(rng.random((n_samples, *chance.shape)) < chance)
    records = {
        "consumer": i,
        "resource": j + 1000,
        "count": 1,
        "date": pd.to_datetime(day, unit="D"),
    }
    return as_web(pd.DataFrame(records))


@pytest.mark.parametrize(("kind", "web"), [("incidence_freq", DATED), ("abundance", PLAIN)])
def test_rarefaction_and_coverage_equal_inext(kind, web):
    r = pd.read_csv(REFERENCE / "reference_inext_curves.csv").query("type == @kind and size <= 1")
    ours = fw.accumulation(web, size=r["size"], seed=1)
    assert len(r) >= 5
    np.testing.assert_allclose(ours[["estimate", "coverage"]], r[["links", "coverage"]], rtol=1e-8)


def test_a_count_matrix_is_extrapolated_as_by_inext_and_called_a_bound():
    r = pd.read_csv(REFERENCE / "reference_inext_curves.csv").query(
        "type == 'abundance' and size > 1.5"
    )
    ours = fw.accumulation(PLAIN, size=r["size"], seed=1)
    np.testing.assert_allclose(ours[["estimate", "coverage"]], r[["links", "coverage"]], rtol=0.01)
    assert set(ours["method"]) == {"lower bound"}


def test_chao2_and_its_interval_equal_inext():
    r = pd.read_csv(REFERENCE / "reference_inext_chao2.csv").iloc[0, [1, 3, 4]]
    assert fw.metrics.chao2(DATED, prob=0.9) == pytest.approx(r.tolist(), abs=2e-3)
    bound = fw.metrics.chao1(PLAIN, prob=0.9)
    assert PLAIN.n_links < bound.lower < fw.metrics.chao1(PLAIN) == bound.estimate < bound.upper


@pytest.mark.parametrize("web", [DATED, PLAIN], ids=["samples", "sightings"])
def test_rarefied_intervals_match_brute_force(web):
    rng, links = np.random.default_rng(1), RECORDS.groupby(["consumer", "resource"]).ngroup()
    unit = RECORDS.groupby(["date", "site"]).ngroup() if web is DATED else RECORDS.index.to_series()
    n = unit.nunique()
    found = [links[rng.permutation(n)[unit] < n // 2].nunique() for _ in range(400)]
    ours = fw.accumulation(web, size=0.5, seed=1).iloc[0]
    assert ours["upper"] - ours["lower"] == pytest.approx(2 * 1.645 * np.std(found), rel=0.2)


@pytest.mark.parametrize("spread", [0, 1.5])
def test_extrapolation_follows_a_community_that_runs_out_and_one_that_does_not(spread):
    rng = np.random.default_rng(1)
    chance = -np.expm1(-rng.lognormal(-2.3 - 2 * spread, spread, (60, 60)))
    web = survey(chance, 20, rng)
    unseen = np.ones(chance.shape, bool)
    unseen[np.ix_(web.counts.index, web.counts.columns - 1000)] = ~web.links
    expected = web.n_links + (1 - (1 - chance[unseen]) ** 40).sum()
    curve = fw.accumulation(web, size=3, seed=1).iloc[0]
    assert curve["lower"] < expected < curve["upper"] < 1.4 * expected


def test_the_size_for_a_coverage_has_that_coverage():
    wanted = fw.accumulation(DATED, coverage=[0.5, 0.9], seed=1)
    assert wanted["coverage"].tolist() == pytest.approx([0.5, 0.9], abs=2e-3)
    assert wanted["method"].tolist() == ["rarefied", "extrapolated"]
    assert fw.accumulation(DATED, coverage=1, seed=1).index[0] > 100


@pytest.mark.parametrize(
    ("web", "needed"),
    [
        (as_web(RECORDS[RECORDS["date"] == RECORDS["date"][0]]), "at least 3 samples"),
        (fw.Web(PLAIN.links), "needs counts of sightings or dated records"),
        (fw.Web(PLAIN.counts / 3), "whole counts"),
    ],
)
def test_errors_say_what_is_needed(web, needed):
    with pytest.raises(ValueError, match=needed):
        fw.accumulation(web)
    with pytest.raises(ValueError, match=needed):
        fw.compare([web, web], fw.metrics.connectance)


def test_effort_alone_makes_no_difference_and_a_real_one_is_found():
    rng = np.random.default_rng(1)
    chance = np.outer(rng.lognormal(-2.5, 0.8, 40), rng.lognormal(-2, 0.8, 30))
    modular = chance * np.kron(np.eye(2), np.full((20, 15), 2))
    webs = {"short": survey(chance, 15, rng), "long": survey(chance, 60, rng)}
    table = fw.compare(webs | {"modular": survey(modular, 60, rng)}, fw.metrics.connectance, seed=1)
    assert fw.metrics.connectance(webs["long"]) > 1.5 * fw.metrics.connectance(webs["short"])
    assert table.loc["short", "lower"] < table.loc["long", "estimate"] < table.loc["short", "upper"]
    assert table.loc["modular", "upper"] < table.loc["long", "lower"]
    assert np.ptp(table["coverage"]) < 1e-6


@pytest.mark.parametrize("web", [DATED, PLAIN], ids=["samples", "sightings"])
def test_equal_size_agrees_with_rarefaction_for_a_metric_of_one_s_own(web):
    half = fw.accumulation(web, size=0.5, seed=1).iloc[0]
    table = fw.compare([web], lambda w: w.n_links, equal="size", at=half.iloc[4], seed=1)
    assert table["estimate"].iloc[0] == pytest.approx(half["estimate"], rel=0.02)


def test_a_web_too_small_is_named_in_the_table_and_the_plot():
    webs = {"tiny": as_web(RECORDS[:2]), "some": as_web(RECORDS[:100]), "all": DATED}
    table = fw.compare(webs, fw.metrics.nodf, at=0.6, seed=1)
    assert table["note"].str.startswith("too small").tolist() == [True, True, False]
    assert len(fw.plots.estimates(table).texts) == 2
    with pytest.raises(ValueError, match="all have records"):
        fw.compare([DATED, PLAIN], fw.metrics.nodf)


def test_a_tiny_count_matrix_does_not_stop_a_comparison():
    table = fw.compare([PLAIN, fw.Web([[1, 1], [0, 1]])], fw.metrics.connectance, seed=1)
    assert table["note"].str.startswith("too small").tolist() == [False, True]


def test_webs_with_visits_are_compared_by_visit():
    web = fw.Web(np.random.default_rng(1).binomial(10, 0.15, (12, 12)), visits=10)
    table = fw.compare([web], lambda w: w.n_links, equal="size", at=5, seed=1)
    expected = fw.accumulation(web, size=0.5, seed=1)["estimate"].iloc[0]
    assert table["estimate"].iloc[0] == pytest.approx(expected, rel=0.02)


def test_curves_in_different_units_share_no_axis_of_effort():
    curves = {"dated": fw.accumulation(DATED, seed=1), "plain": fw.accumulation(PLAIN, seed=1)}
    with pytest.raises(ValueError, match="by='size'"):
        fw.plots.accumulation(curves)


def test_no_coverage_takes_no_sampling():
    assert fw.accumulation(DATED, coverage=[0], seed=1).index.tolist() == [0]
