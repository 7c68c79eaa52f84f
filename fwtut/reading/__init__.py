"""Read webs from files as people save them. Where a file could mean two things, ask."""

from collections.abc import Mapping, Sequence
from inspect import signature
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from fwtut._checks import check_choice, listing
from fwtut._matching import ByPair, Kind
from fwtut.reading.cells import read_sheets
from fwtut.reading.columns import split_records
from fwtut.reading.graphs import read_graph
from fwtut.reading.matrices import read_matrix
from fwtut.reading.names import only_species
from fwtut.reading.options import Options, clean
from fwtut.reading.records import read_records
from fwtut.reading.species import read_masses, read_traits
from fwtut.reading.tabulate import tabulate
from fwtut.web import Web

if TYPE_CHECKING:
    import networkx as nx

type Table = str | PathLike[str] | pd.DataFrame


def read_web(
    source: "Table | nx.Graph",
    *,
    rows: Literal["consumers", "resources"] | None = None,
    consumer: str | int | None = None,
    resource: str | int | None = None,
    count: str | int | None = None,
    date: str | int | None = None,
    site: str | int | None = None,
    visit: str | Sequence[str] | None = None,
    visited: Literal["web", "consumers", "resources"] | None = None,
    visits: ByPair | None = None,
    exposure: ByPair | None = None,
    mass: Table | pd.Series | tuple[Any, Any] | None = None,
    traits: Table | None = None,
    kind: Kind | None = None,
    drop_massless: bool = False,
    sheet: str | None = None,
    drop: str | Sequence[str] | None = None,
    keep: str | Sequence[str] | None = None,
    na: Literal["unseen", "unvisited"] | None = None,
    similar: Literal["merge", "keep"] | None = None,
    names: Literal["both", "rows", "columns", "none"] | None = None,
    sep: str | None = None,
    decimal: Literal[".", ","] | None = None,
    dayfirst: bool | None = None,
    encoding: str | None = None,
) -> Web:
    """Read one web from a matrix, an edge list or raw records.

    Start with the path alone. If anything is ambiguous, the error names the option that settles it.
    Print the result to see which column filled which role. An option that does not apply to the
    source is an error.

    Parameters
    ----------
    source
        The path of a text file (plain or gzip), a workbook or a zip; a DataFrame; or a NetworkX
        graph. At most 50 million cells, or 20 million in a sheet.
    rows
        For a matrix, which side is in the rows: ``"consumers"`` or ``"resources"``. For a graph,
        which side the arrows leave (by default resources) or, if undirected, has ``bipartite=0``.
    consumer, resource, count
        The columns of records, by name or, with no header, by position from 0. Repeated pairs add
        up, and ``count=False`` makes each row one sighting. For a graph, `count` is an attribute.
    date, site
        The columns that say when and where. The web then keeps its ``records``.
    visit, visited
        The column or columns that tell visits apart; ``"date:week"`` cuts a date by day, week,
        month or year. Counts become the number of visits that saw a pair. A visit examined the
        whole ``"web"``, one of the ``"consumers"`` (a gut) or one of the ``"resources"`` (a plant).
    visits, exposure
        The column (in a matrix, the row or column) with the number examined, or the effort. Or
        values, as for `Web`.
    mass, traits
        A second table with one row for each species, or values as for `Web`. `mass` may also name
        the records' column of consumer masses, or a pair of columns; repeats are averaged.
    kind, drop_massless
        As for `Web`.
    sheet
        The sheet of a workbook, or the file in a zip.
    drop, keep
        Names that are not species, and suspected totals that are.
    na
        Whether NA means ``"unseen"`` or ``"unvisited"``. The second takes those visits away and,
        unless `visits` names a column, reduces each count to seen or not.
    similar
        Whether to ``"merge"`` or ``"keep"`` names that differ only in case, spacing or punctuation.
    names
        Which sides have names, where that is unclear: ``"both"``, ``"rows"``, ``"columns"`` or
        ``"none"``.
    sep, decimal, dayfirst, encoding
        The separator, the decimal mark, whether dates put the day first, and the text's encoding.

    Examples
    --------
    >>> records = pd.DataFrame({"Pollinator": ["bee", "bee", "fly"], "Plant": ["flax"] * 3})
    >>> fw.read_web(records).counts.to_dict()
    {'flax': {'bee': 2, 'fly': 1}}
    """
    options = Options(**{name: value for name, value in locals().items() if name != "source"})
    return _read(source, options, several=False)[""]


def read_webs(
    source: Table,
    *,
    by: str | Sequence[str] | None = None,
    sheet: str | Sequence[str] | None = None,
    **options: Any,
) -> dict[str, Web]:
    """Read several webs, by name. Each has the species that its own records mention.

    Parameters
    ----------
    source
        As for `read_web`.
    by
        The column or columns that split records into webs. ``"date:year"`` cuts a date column by
        day, week, month or year.
    sheet
        Without `by`, the sheets of a workbook or files of a zip to read; by default, all.
    **options
        As for `read_web`. ``mass`` may also be a dict with each web's masses, by the web's name.

    Examples
    --------
    >>> records = pd.DataFrame({"predator": "pike", "prey": ["roach", "perch"], "lake": ["A", "B"]})
    >>> list(fw.read_webs(records, by="lake"))
    ['A', 'B']
    """
    for name in options:
        check_choice("An option's name", name, list(signature(read_web).parameters)[1:])
    webs = _read(source, Options(by=by, sheet=sheet, **options), several=not by)
    if "" in webs:
        raise ValueError("Say which column splits the records into webs, such as by='site'.")
    return webs


def _read(source: Any, options: Options, *, several: bool) -> dict[str, Web]:
    if options.drop_massless and options.mass is None:
        options.refuse("drop_massless", "a web without mass=")
    if options.traits is not None:
        options["traits"] = read_traits(options.traits, options)
    if hasattr(type(source), "is_multigraph"):  # a NetworkX graph, without importing NetworkX
        return {"": _make_web("", read_graph(source, options), options)}
    sheets, webs = read_sheets(source, options), {}
    if len(sheets) > 1 and not several:
        raise ValueError(f"The file holds {listing(sheets, 20)}. Choose one with sheet=.")
    for sheet, cells in sheets.items():
        name = sheet if several else ""
        try:
            table = split_records(cells, options)
            records, read = read_records(*table, options) if table else read_matrix(cells, options)
            records, by = only_species(records, options), [f"by {spec}" for spec in options.by]
            for key, group in records.groupby(by) if by else [([name], records)]:
                name = ", ".join(map(str, key))
                if name in webs:
                    raise ValueError("Two groups of by= have this name. Rename one.")
                webs[name] = _make_web(name, tabulate(group, options) | read, options)
        except ValueError as error:
            raise ValueError(f"In {listing([name])}: {error}" if name else error) from None
    # A typo in drop= would leave a total in.
    if absent := {*options.drop, *options.keep} - options.names_met:
        raise ValueError(f"drop= or keep= names {listing(absent)}, which the table does not have.")
    return webs


def _make_web(name: str, parts: dict[str, Any], options: Options) -> Web:
    origin, mass = parts.pop("origin"), options.mass
    as_listed = {clean(x): x for side in parts["counts"].axes for x in side}  # a node may be an int
    if isinstance(mass, Mapping) and name in mass and not isinstance(mass[name], int | float):
        mass = mass[name]
    if mass is not None and "mass" not in parts:
        parts["mass"] = read_masses(mass, options, as_listed)
    if options.traits is not None:
        parts["traits"] = options.traits.rename(index=as_listed)
    for option in options.keys() & {"visits", "exposure", "kind", "drop_massless"}:
        if option not in options.named_columns("visits exposure"):
            parts[option] = options[option]
    web = Web(**parts)
    web._origin = f"read {origin}"
    return web
