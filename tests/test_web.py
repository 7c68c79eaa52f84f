import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import fwtut as fw

COUNTS = pd.DataFrame([[2, 0, 1], [0, 3, 0]], ["pike", "perch"], ["perch", "roach", "pike"])
MASS = pd.Series({"roach": 0.1, "pike": 5.0, "perch": 0.5})


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ([[1, -1]], "Negative count: -1"),
        ([[1, np.inf]], "Infinite count"),
        ([[1, np.nan]], "Missing count"),
        ([[1, None]], "Missing count"),
        ([[1, "many"]], "not a number: many"),
        ([[0, 0]], "no links"),
        ([1, 2], "2-D"),
        (pd.DataFrame([[1], [1]], ["a", "a"], ["b"]), "Duplicate consumer names: 'a'"),
        (pd.DataFrame([[1, 1]], ["a"], ["b", "b"]), "Duplicate resource names: 'b'"),
        (pd.DataFrame(np.eye(2), [1, 2], ["2", "3"]), "kind="),
        (np.broadcast_to(1, (10_000, 10_000)), "past the limit"),
    ],
)
def test_bad_counts_are_named(counts, message):
    with pytest.raises(ValueError, match=message):
        fw.Web(counts)


def test_kind_sets_the_number_of_possible_links():
    assert (fw.Web(COUNTS).kind, fw.Web(COUNTS).n_possible_links) == ("food_web", 9)
    assert fw.Web(COUNTS, kind="bipartite").n_possible_links == 6
    assert fw.Web(np.eye(3)).kind == "bipartite"


def test_a_web_does_not_share_memory_with_its_input():
    counts = np.ones((2, 2), int)
    web = fw.Web(counts)
    counts[0, 0] = 0
    assert web.n_links == 4


def test_arrows_follow_the_energy():
    edges = set(fw.Web(COUNTS).to_networkx().edges(data="weight"))
    assert edges == {("perch", "pike", 2), ("pike", "pike", 1), ("roach", "perch", 3)}
    assert len(fw.Web(COUNTS, kind="bipartite").to_networkx()) == 5


def test_masses_are_matched_by_name():
    web = fw.Web(COUNTS, mass=MASS)
    assert web.consumer_mass.tolist() == [5.0, 0.5]
    assert web.resource_mass.tolist() == [0.5, 0.1, 5.0]
    # Where the only basal resource is detritus, the other resources keep their masses.
    assert fw.Web(COUNTS, mass=MASS.drop("roach")).resource_mass.dropna().tolist() == [0.5, 5.0]
    assert fw.Web(web, mass=(MASS, {})).resource_mass is None


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf])
def test_unusable_masses_are_refused_or_dropped(bad):
    mass = MASS.mask(MASS.index == "perch", bad)
    with pytest.raises(ValueError, match="'perch'"):
        fw.Web(COUNTS, mass=mass)
    web = fw.Web(COUNTS, mass=mass, visits=3, drop_massless=True)
    assert web.counts.to_dict("index") == {"pike": {"perch": 2, "roach": 0, "pike": 1}}
    assert web.visits.shape == (1, 3)
    assert web.resource_mass.isna().tolist() == [True, False, False]


def test_visits_by_species_and_by_pair():
    by_consumer = fw.Web(COUNTS, visits=pd.Series({"perch": 3, "pike": 7}))
    assert by_consumer.visits.to_numpy().tolist() == [[7] * 3, [3] * 3]
    by_resource = pd.Series({"pike": 1, "roach": 4, "perch": 2})
    with pytest.raises(ValueError, match="both"):
        fw.Web(COUNTS, visits=by_resource)
    visits = fw.Web(COUNTS, visits=by_resource.rename_axis("resource")).visits
    assert visits.to_numpy().tolist() == [[2, 4, 1]] * 2
    assert fw.Web(COUNTS, visits=visits.iloc[::-1, ::-1]).visits.equals(visits)


@pytest.mark.parametrize(("visits", "message"), [(2, "exceeds"), (3.5, "whole"), ([3, 3], "shape")])
def test_bad_visits(visits, message):
    with pytest.raises(ValueError, match=message):
        fw.Web(COUNTS, visits=visits)


def test_dropping_and_restricting_keep_traits_in_step():
    web = fw.Web(COUNTS * [1, 0, 1], mass=MASS, visits=4)
    seen = web.drop_unseen()
    assert (web.shape, seen.shape, seen.visits.shape) == ((2, 3), (1, 2), (1, 2))
    assert seen.resource_mass.index.tolist() == ["perch", "pike"]
    assert web.restrict_to(seen).counts.equals(seen.counts)
    with pytest.raises(ValueError, match="lacks"):
        seen.restrict_to(web)


def test_sparse_counts_and_a_resource_without_a_mass():
    from scipy.sparse import csr_array

    assert fw.Web(csr_array(COUNTS.to_numpy())).n_links == 3
    table = COUNTS.assign(detritus=1)
    assert fw.Web(table, mass=MASS).resource_mass.isna().tolist() == [False] * 3 + [True]


def test_importing_loads_no_heavy_library():
    code = "import sys, fwtut; print({'pandas', 'numba', 'pymc', 'arviz'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_traits_by_number_could_be_for_either_side():
    with pytest.raises(ValueError, match="consumer or for a resource"):
        fw.Web([[1, 0], [1, 1]], traits=pd.DataFrame({"colour": ["red", "blue"]}))
