"""Turn what was recorded into groupings, which sort pairs, or species in samples, into classes."""

import re
import warnings
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fwtut._checks import Integers, listing
from fwtut.web import Web

type Known = pd.DataFrame | Web | Iterable[Web] | Iterable[tuple[Hashable, Hashable]]

SEASON_DAYS = 40
_SPECIES = ""  # in place of a trait's name, where each species is a class of its own
_MOST_CROSSINGS = 64  # past this, a trait is crossed only with itself and with the species


class Grouping(NamedTuple):
    """A class for each cell of a table. The cells of a class share one gamma effect."""

    credit: tuple[str, ...]  # what was recorded that this grouping is reported under
    classes: Integers
    prior: tuple[float, float] | None = None  # shape and rate; None for Gamma(k, k), k learned


def cross(rows: ArrayLike, columns: ArrayLike) -> Integers:
    """Make a class of each row class with each column class."""
    return np.add.outer(np.asarray(rows) * (np.max(np.asarray(columns)) + 1), columns)


def of_pairs(web: Web, known: Known | None) -> list[Grouping]:
    """Cross each way to group the consumers with each way to group the resources."""
    rows, columns = _levels(web, 0), _levels(web, 1)
    few = len(rows) * len(columns) <= _MOST_CROSSINGS
    reported_as, groupings = _pool_nested(rows, columns), []
    for (first, a), (second, b) in product(rows, columns):
        traits = {first, second} - {_SPECIES}
        if len(traits) == 1 or (traits and few):
            groupings.append(Grouping(tuple({reported_as[t] for t in traits}), cross(a, b)))
    given = [] if web.traits is None else list(web.traits)
    if unused := [name for name in given if name not in reported_as]:
        message = f"The trait(s) {listing(unused)} put no species apart from others in a group"
        warnings.warn(f"{message}, so the model cannot use them.", stacklevel=4)

    if web.consumer_mass is not None and web.resource_mass is not None:
        ratio = np.outer(1 / web.consumer_mass, web.resource_mass)
        decade = np.floor(np.log10(ratio) + 1e-9)  # so that rounding cannot part equal ratios
        groupings.append(Grouping(("mass ratio",), _numbered(decade)))
    if web.kind == "food_web":
        same = np.equal.outer(*(names.to_numpy(object) for names in web.counts.axes))
        groupings.append(Grouping(("same species",), same.astype(np.int64)))
    if known is not None:
        groupings += [Grouping(("known links",), times) for times in _times_known(web, known)]
    return groupings


def of_samples(samples: pd.DataFrame, n_species: int) -> list[Grouping]:
    """Cross the species with the season, the year and the site."""
    ways = []
    if "date" in samples:
        # Three staggered sets of windows, so that the season changes in short steps.
        day = samples["date"].dt.day_of_year
        ways += [("season", (day + k * SEASON_DAYS / 3) // SEASON_DAYS) for k in range(3)]
        ways.append(("year", samples["date"].dt.year))
    if "site" in samples:
        ways.append(("site", samples["site"]))
    return [
        Grouping((name,), cross(np.arange(n_species), _numbered(values)))
        for name, values in ways
        if values.nunique() > 1
    ]


def _levels(web: Web, side: int) -> list[tuple[str, Integers]]:
    """List the ways to group one side's species, each with the name of its trait."""
    names = web.counts.axes[side]
    traits = pd.DataFrame(index=names) if web.traits is None else web.traits.reindex(names)
    if "genus" not in map(str.casefold, traits):
        traits["genus"] = names.map(_first_word)
    if (mass := [web.consumer_mass, web.resource_mass][side]) is not None:
        other = "mass" in traits and not traits["mass"].equals(mass)  # such as the seeds' mass
        traits["body mass" if other else "mass"] = mass
    levels = [(_SPECIES, np.arange(len(names)))]
    for name, values in traits.dropna(axis=1, how="all").items():
        cuts = [values]
        if values.dtype.kind == "f":
            cuts = [np.ceil(values.rank(pct=True) * n_classes) for n_classes in (3, 7)]
        for cut in cuts:
            # A species without a value is in a class of its own.
            classes = _numbered(np.where(cut.isna(), -1 - np.arange(len(cut)), _numbered(cut)))
            repeats = name == levels[-1][0] and (classes == levels[-1][1]).all()
            if 0 < classes.max() < len(names) - 1 and not repeats:
                levels.append((str(name), classes))
    return levels


def _pool_nested(*sides: list[tuple[str, Integers]]) -> dict[str, str]:
    """Name traits together if one subdivides another, as data can hardly tell their parts apart."""
    pools = {name: [name] for side in sides for name, _ in side if name != _SPECIES}
    for side in sides:
        for (first, a), (second, b) in combinations(side[1:], 2):
            nested = len(set(zip(a, b, strict=True))) <= 1.05 * (max(a.max(), b.max()) + 1)
            if nested and "mass" not in (first, second):
                joined = [name for name in pools if name in pools[first] + pools[second]]
                pools |= dict.fromkeys(joined, joined)
    return {name: " + ".join(pool) for name, pool in pools.items()}


def _numbered(values: ArrayLike) -> Integers:
    array = np.asarray(values)
    return pd.factorize(array.ravel(), use_na_sentinel=False)[0].reshape(array.shape)


def _times_known(web: Web, known: Known) -> list[Integers]:
    """Class each pair by how often other sources recorded it, and by how often its two genera."""
    if isinstance(known, pd.DataFrame):
        if not {"consumer", "resource"} <= set(known):
            raise ValueError("known needs the columns 'consumer' and 'resource', or to be a Web.")
        seen = known[known["count"] > 0] if "count" in known else known
        known = zip(seen["consumer"], seen["resource"], strict=True)
    sources = known.values() if isinstance(known, Mapping) else known
    tally: Counter[tuple[Hashable, ...]] = Counter()
    for source in [sources] if isinstance(sources, Web) else sources:
        if isinstance(source, Web):
            i, j = np.nonzero(source.counts.to_numpy())
            tally.update(zip(source.counts.index[i], source.counts.columns[j], strict=True))
        elif isinstance(source, tuple | list) and len(source) == 2:
            tally[tuple(source)] += 1
        else:
            raise TypeError(f"known must hold webs or (consumer, resource) pairs, not {source!r}.")
    times = np.array([[tally[c, r] for r in web.counts.columns] for c in web.counts.index])
    if not times.any():
        raise ValueError(
            "No pair in known is a pair of this web. Are the names spelt alike, and does the "
            "consumer come first?"
        )
    by_genus: Counter[tuple[str, ...]] = Counter()
    for pair, n in tally.items():
        by_genus[tuple(map(_first_word, pair))] += n
    rows, columns = (names.map(_first_word) for names in web.counts.axes)
    related = np.array([[by_genus[c, r] for r in columns] for c in rows]) - times
    by_relatives = [np.digitize(related, [1, 3, 10])] if related.any() else []
    return [times.clip(max=3), *by_relatives]


def _first_word(name: Hashable) -> str:
    """Return the genus in a name such as "Apis mellifera", or else the name."""
    found = re.match(r"[^\W\d_]{2,}(?=[ _.])", str(name))
    return found[0] if found else str(name)
