"""Check what a `Web` is given, and match each table to its species by name."""

import re
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fwtut._checks import check_choice, check_size, listing, numeric_table, refuse_cells

type Kind = Literal["bipartite", "food_web"]
type BySpecies = pd.Series | Mapping[Any, float]
type Masses = BySpecies | tuple[BySpecies, BySpecies]
type ByPair = BySpecies | pd.DataFrame | ArrayLike

SIDES = ["consumer", "resource"]
_NOT_A_NAME = re.compile(r"(?i)\d+(\.\d*)?|unknown|unidentified|others?")


def counts(given: Any) -> pd.DataFrame:
    """Return a table of counts with one distinct name for each row and each column."""
    shape = np.shape(given)
    if len(shape) != 2 or 0 in shape:
        raise ValueError(
            f"A web needs a 2-D table with consumers in rows and resources in columns, "
            f"but this one has shape {shape}."
        )
    check_size(*shape)
    if hasattr(given, "toarray"):  # SciPy's sparse arrays
        given = given.toarray()
    table = given.to_pandas() if hasattr(given, "coords") else pd.DataFrame(given)
    for axis, (side, names) in enumerate(zip(SIDES, table.axes, strict=True)):
        if names.nlevels > 1:
            raise ValueError(f"The {side} names have several levels. Give each species one name.")
        if names.hasnans:
            raise ValueError(f"A {side} name is missing.")
        _refuse_repeats(names, f"{side} names", "Rename them, or add their counts together.")
        if not isinstance(names, pd.RangeIndex):
            names = pd.Index(names.tolist(), tupleize_cols=False)
        table = table.set_axis(names.rename(side), axis=axis)
    return numeric_table(table, "count")


def kind(table: pd.DataFrame, given: Kind | None) -> Kind:
    """Tell a food web from a bipartite one by the names that the two sides share."""
    unlabelled = all(
        isinstance(names, pd.RangeIndex) and names.equals(pd.RangeIndex(len(names)))
        for names in table.axes
    )
    if given is not None:
        check_choice("kind", given, ["bipartite", "food_web"])
        if given == "food_web" and unlabelled and table.shape[0] != table.shape[1]:
            raise ValueError("A food web without species names must be square.")
        return given
    shared = {str(name) for name in table.index} & {str(name) for name in table.columns}
    if unlabelled or not shared:
        return "bipartite"
    if all(_NOT_A_NAME.fullmatch(name) for name in shared):
        raise ValueError(
            f"Rows and columns share only numbers or placeholders ({listing(sorted(shared))}). "
            "Pass kind='food_web' if they are the same species, or kind='bipartite' if they are "
            "not."
        )
    return "food_web"


def masses(given: Masses, table: pd.DataFrame, kind: Kind, *, drop: bool) -> dict[str, pd.Series]:
    """Return the masses of the consumers that have one and, if any were given, of resources."""
    consumers, resources = table.axes
    if not isinstance(given, tuple):
        if kind == "bipartite" and consumers.isin(resources).any():
            raise ValueError(
                "This bipartite web uses the same names on both sides, so one table of masses is "
                "ambiguous. Pass mass=(consumer_masses, resource_masses)."
            )
        given = (given, given)
    found = {}
    for side, names, values in zip(SIDES, table.axes, given, strict=True):
        stated = _by_species(values, "mass").reindex(names)
        mass = pd.to_numeric(stated, errors="coerce").astype(float).rename("mass")
        usable = np.isfinite(mass) & (mass > 0)
        bad = ~usable if side == "consumer" else ~usable & stated.notna()
        if bad.all() or (bad.any() and not drop):
            raise ValueError(
                f"The mass of {listing(names[bad])} is missing, zero, negative or not a finite "
                "number. Give raw masses by species name. With drop_massless=True, such consumers "
                "are left out and such resources go without a mass."
            )
        found[f"{side}_mass"] = mass[usable] if side == "consumer" else mass.where(usable)
    return {name: mass for name, mass in found.items() if mass.notna().any()}


def visits(given: ByPair, table: pd.DataFrame) -> pd.DataFrame:
    """Return the number of visits to each pair."""
    found = numeric_table(_by_pair(given, table, "visits"), "number of visits")
    refuse_cells(found, found.to_numpy() % 1 != 0, "A number of visits is not whole")
    meaning = "With visits=, a count is the number of visits on which the pair was seen."
    refuse_cells(table, table.to_numpy() % 1 != 0, "A count is not whole", meaning)
    refuse_cells(table, (table > found).to_numpy(), "A count exceeds its visits", meaning)
    return found


def exposure(given: ByPair, table: pd.DataFrame) -> pd.DataFrame:
    """Return the exposure of each pair."""
    found = numeric_table(_by_pair(given, table, "exposure"), "exposure")
    impossible = ((table > 0) & (found == 0)).to_numpy()
    refuse_cells(table, impossible, "A pair with zero exposure was seen")
    return found


def traits(given: pd.DataFrame, table: pd.DataFrame, kind: Kind) -> pd.DataFrame:
    """Return the traits of the web's species, with each column as numbers or as text."""
    if not isinstance(given, pd.DataFrame | pd.Series):
        raise TypeError("traits must be a DataFrame whose index holds the species' names.")
    found = pd.DataFrame(given).rename(columns=str)
    _refuse_repeats(found.columns, "names of traits")
    species = table.index.union(table.columns, sort=False).rename("species")
    found = found[found.index.isin(species)]
    if found.empty:
        raise ValueError(
            f"The traits match no species: their index has {listing(given.index, 3)}, and the "
            f"web has {listing(species, 3)}. Put the names in the index, with set_index()."
        )
    on_both_sides = found.index[found.index.isin(table.index) & found.index.isin(table.columns)]
    if kind == "bipartite" and on_both_sides.astype(str).str.isdigit().any():
        raise ValueError(
            f"The traits of {listing(on_both_sides, 3)} could be for a consumer or for a resource. "
            "Give the two sides different names."
        )
    repeated = found.assign(_name=found.index).duplicated().to_numpy()  # a harmless second copy
    _refuse_repeats(found.index[~repeated], "species with different traits")
    found = found[~repeated].reindex(species).replace("", np.nan).infer_objects()
    if len(empty := found.columns[found.isna().all()]):
        raise ValueError(f"No species of the web has a value for the trait(s) {listing(empty)}.")
    return found.astype({name: float if found[name].dtype.kind in "iuf" else str for name in found})


def records(given: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """Return records whose species are the web's, and whose counts add up to its own."""
    when_and_where = [name for name in ["date", "site"] if name in given]
    if not when_and_where or not {*SIDES, "count"} <= set(given):
        raise ValueError("records needs the columns consumer, resource, count, and date or site.")
    found = given[[*when_and_where, *SIDES, "count"]].reset_index(drop=True)
    if found[[*when_and_where, "count"]].isna().any(axis=None):
        raise ValueError(f"Some records lack their count or their {' or '.join(when_and_where)}.")
    if "date" in found and found["date"].dtype.kind != "M":
        raise ValueError("The records' dates must be datetimes; pd.to_datetime makes them.")
    if "date" in found:
        found["date"] = found["date"].dt.tz_localize(None)  # as the calendar showed it there
    if "site" in found:
        found["site"] = found["site"].astype(str)
    differ = ~np.isclose(add_up(found, table), table)
    refuse_cells(table, differ, "The records do not add up to the count")
    return among({"records": found}, *table.axes)["records"]


def add_up(records: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    """Total the records of each pair of a table's species."""
    i, j = (names.get_indexer(records[names.name]) for names in like.axes)
    named = (i >= 0) & (j >= 0)
    totals = np.bincount((i * like.shape[1] + j)[named], records["count"][named], like.size)
    return numeric_table(pd.DataFrame(totals.reshape(like.shape), *like.axes), "count")


def among(tables: dict[str, Any], consumers: pd.Index, resources: pd.Index) -> dict[str, Any]:
    """Cut a web's tables down to some of its species."""
    cut = {}
    for name, table in tables.items():
        if name == "records":  # a record of another species still shows that its sample was taken
            kept = table["consumer"].isin(consumers) & table["resource"].isin(resources)
            blanked = {side: table[side].astype(object).where(kept) for side in SIDES}
            cut[name] = table.assign(**blanked, count=table["count"].where(kept, 0))
        elif name == "traits":
            cut[name] = table.loc[consumers.union(resources, sort=False).rename("species")]
        elif name.endswith("_mass"):
            cut[name] = table.loc[consumers if name == "consumer_mass" else resources]
        else:
            cut[name] = table.loc[consumers, resources]
    return cut


def _refuse_repeats(names: pd.Index, what: str, advice: str = "") -> None:
    if names.has_duplicates:
        repeated = listing(names[names.duplicated()].unique())
        raise ValueError(f"Duplicate {what}: {repeated}. {advice}".strip())


def _by_species(values: object, name: str) -> pd.Series:
    if not isinstance(values, pd.Series | Mapping):
        raise TypeError(f"{name} must be a Series or dict by species name.")
    series = values if isinstance(values, pd.Series) else pd.Series(dict(values))
    _refuse_repeats(series.index, f"species names in {name}")
    return series


def _by_pair(given: ByPair, table: pd.DataFrame, name: str) -> pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        for names, theirs in zip(table.axes, given.axes, strict=True):
            _refuse_repeats(theirs, f"species names in {name}")
            if len(absent := names[~names.isin(theirs)]):
                raise ValueError(f"The table of {name} lacks {listing(absent)}.")
        values = given.loc[table.index, table.columns].to_numpy()
    elif isinstance(given, pd.Series | Mapping):
        values = _along_one_side(_by_species(given, name), table, name)
    elif (values := np.asarray(given)).shape not in [(), table.shape]:
        raise ValueError(
            f"{name} has shape {values.shape}. Give one number, a Series by species name, "
            f"or a table of shape {table.shape}."
        )
    return pd.DataFrame(np.broadcast_to(values, table.shape), *table.axes)


def _along_one_side(given: pd.Series, table: pd.DataFrame, name: str) -> np.ndarray:
    sides = [names for names in table.axes if names.isin(given.index).all()]
    if not sides:
        absent = min((names[~names.isin(given.index)] for names in table.axes), key=len)
        raise ValueError(f"{name} must cover all consumers or all resources: {listing(absent)}?")
    if len(sides) == 2:
        sides = [names for names in sides if names.name == given.index.name]
    if not sides:
        raise ValueError(
            f"{name} names both the consumers and the resources. Say which side it is for, with "
            f"{name}.rename_axis('consumer') or {name}.rename_axis('resource'), or give a table "
            "by pair."
        )
    values = given.reindex(sides[0]).to_numpy()
    return values[:, None] if sides[0].name == "consumer" else values[None, :]
