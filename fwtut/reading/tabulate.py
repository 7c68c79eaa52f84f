"""From records to a `Web`. Their columns are named by their roles."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from fwtut._checks import check_size, listing
from fwtut._matching import SIDES, add_up
from fwtut.reading.options import Options


def tabulate(records: pd.DataFrame, options: Options) -> dict[str, Any]:
    """Return the arguments of `Web`."""
    axes = [_species(records[side]) for side in SIDES]
    check_size(*map(len, axes))
    if (pairs := records.dropna(subset=SIDES)).empty:
        raise ValueError("The web has no links: no record names two species.")
    if len(negative := pairs[pairs["count"] < 0]):  # adding up would hide it
        raise ValueError(f"Negative count for {listing(negative[SIDES].iloc[0])}.")
    if len(unknown := pairs[pairs["count"].isna()]) and options.na is None:
        raise ValueError(
            f"The count is missing (NA) for {listing(unknown[SIDES].iloc[0])} ({len(unknown)} in "
            "all). Pass na='unseen' if such pairs were looked for but never seen, or "
            "na='unvisited' if they were never looked for."
        )
    blank, unvisited = pd.DataFrame(0, *axes), len(unknown) > 0 and options.na == "unvisited"
    parts: dict[str, Any] = {}
    for role in {"visits", "exposure"} & set(records):
        parts[role] = _effort(records, role, blank, options)
    if "visits" in parts and unvisited:
        parts["visits"] -= add_up(unknown.assign(count=unknown["visits"]), blank)
    elif "visit" in records or unvisited:  # a visit counts once, however often it saw the pair
        options.refuse("visits", "na='unvisited', unless it names a column")
        if not options.visit and (pairs["count"] > 1).any():
            warnings.warn("With na='unvisited', counts are reduced to seen or not.", stacklevel=2)
        same_visit = [key for key in [*SIDES, "visit"] if key in pairs]
        most = pairs.sort_values("count", ascending=False).drop_duplicates(same_visit)
        skipped = add_up(most.assign(count=most["count"].isna() & unvisited), blank)
        parts["visits"] = (_visits(records, blank, options) if "visit" in records else 1) - skipped
        records = records.assign(count=(most["count"] > 0).astype(float))
    records = records.fillna({"count": 0})
    parts["counts"] = add_up(records, blank)
    if "consumer_mass" in records:
        masses = records.reindex(columns=["consumer_mass", "resource_mass"])
        parts["mass"] = tuple(masses[f"{s}_mass"].groupby(records[s]).mean() for s in SIDES)
    if when_and_where := [name for name in ["date", "site"] if name in records]:
        parts["records"] = records.dropna(subset=when_and_where)
    return parts


def _species(names: pd.Series) -> pd.Index:
    found = list(names.dropna().unique())
    unnamed = found == list(range(len(found)))
    return pd.Index(pd.RangeIndex(len(found)) if unnamed else found, name=names.name)


def _visits(records: pd.DataFrame, blank: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Count the visits to the whole web, or to each consumer (guts) or resource (plant watches)."""
    visited = options.visited or options.rows  # in a matrix, each row is one visit
    for side, n in zip(SIDES, blank.shape, strict=True):
        if visited == f"{side}s":
            return _spread(records.groupby(side)["visit"].nunique(), blank)
        if not visited and n > 1 and records.groupby("visit")[side].nunique().max() == 1:
            raise ValueError(
                f"Each visit has only one {side}. Pass visited='{side}s' if it examined that "
                "species alone, such as a gut or a plant, or visited='web' if it could see any."
            )
    return blank + records["visit"].nunique()


def _effort(records: pd.DataFrame, role: str, blank: pd.DataFrame, options: Options) -> Any:
    """Spread a column of visits or exposure over all pairs, including those with no record."""
    if records[role].isna().any():
        raise ValueError(f"Some records have no value for {role}=.")
    repeated = (pairs := records.dropna(subset=SIDES)).duplicated(SIDES).any()
    if options.rows or (len(pairs) == blank.size and not repeated):  # every pair is listed
        return add_up(pairs.assign(count=pairs[role]), blank)
    sides = [side for side in SIDES if records.groupby(side)[role].nunique().max() == 1]
    sides = [side for side in sides if options.visited in (None, "web", f"{side}s")]
    if (repeated and role == "visits") or (len(sides) != 1 and records[role].nunique() > 1):
        raise ValueError(
            f"Every pair needs its {role}. If a pair was examined in several rows, add them up "
            "first, or use read_webs(by=...). The column must have one value for each consumer or "
            "for each resource; if both fit, choose with visited='consumers' or 'resources'."
        )
    return _spread(records.groupby(sides[0])[role].first(), blank)


def _spread(by_species: pd.Series, blank: pd.DataFrame) -> pd.DataFrame:
    axis = SIDES.index(str(by_species.index.name))
    return blank + np.expand_dims(by_species[blank.axes[axis]].to_numpy(), 1 - axis)
