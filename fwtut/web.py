"""The `Web`: who was seen eating whom, checked once so that models can trust it."""

from collections.abc import Hashable, Iterable, Mapping
from copy import copy
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fwtut import _matching as match
from fwtut._checks import listing, refuse_cells
from fwtut._matching import ByPair, Kind, Masses

if TYPE_CHECKING:
    import networkx as nx


class Web:
    """Sightings of consumers (rows) feeding on resources (columns).

    A web never changes. The tables that it hands out are copies; to use edited counts, make a new
    web from them.

    Parameters
    ----------
    counts
        A DataFrame or 2-D array of sightings; 0/1 for a binary web.
    kind
        ``"food_web"`` if a species may be on both sides, else ``"bipartite"``. Sides that share
        names make a food web. Shared bare numbers could mean either, so there it must be given.
    mass
        Raw body masses by species name, or a pair of them: (consumers, resources). Every consumer
        needs one. A resource, such as detritus, may go without.
    visits
        Makes ``counts`` the number of visits on which a pair was seen, out of this many: one
        number, a Series by consumer or by resource, or a table by pair. Zero means that the pair
        was never looked for.
    exposure
        Known effort or abundance, to which sightings are proportional, in the same forms as
        `visits`. Zero means that the pair cannot be seen.
    traits
        A table by species name. Text is a group (genus, family, guild), and numbers are graded.
        Gaps and extra rows are fine.
    records
        The rows that add up to `counts`: ``consumer``, ``resource``, ``count``, and ``date`` or
        ``site`` or both. `read_web` makes them for you.
    drop_massless
        Leave out the consumers whose mass is missing, zero or negative, instead of refusing them.
        Every resource stays.
    allow_empty
        Accept a survey that found nothing. A table of zeros is more often a mistake.

    Examples
    --------
    >>> counts = pd.DataFrame([[3, 0], [1, 2]], index=["bee", "fly"], columns=["aster", "flax"])
    >>> fw.Web(counts)
    Web(bipartite, 2 consumers x 2 resources, 3 links)
    """

    def __init__(
        self,
        counts: "pd.DataFrame | ArrayLike | Web",
        *,
        kind: Kind | None = None,
        mass: Masses | None = None,
        visits: ByPair | None = None,
        exposure: ByPair | None = None,
        traits: pd.DataFrame | None = None,
        records: pd.DataFrame | None = None,
        drop_massless: bool = False,
        allow_empty: bool = False,
    ) -> None:
        self._tables: dict[str, Any] = {}
        self._origin = ""  # how a file was read, which `read_web` fills in
        if isinstance(counts, Web):
            counts, kind, self._tables = counts.counts, kind or counts.kind, dict(counts._tables)
        table = self._tables["counts"] = match.counts(counts)
        self._kind = match.kind(table, kind)
        for name, given, matcher in [
            ("visits", visits, match.visits),
            ("exposure", exposure, match.exposure),
            ("records", records, match.records),
        ]:
            if given is not None:
                self._tables[name] = matcher(given, table)
        if traits is not None:
            self._tables["traits"] = match.traits(traits, table, self._kind)
        if mass is not None:
            self._tables.pop("resource_mass", None)
            self._tables |= match.masses(mass, table, self._kind, drop=drop_massless)
            self._tables = self._among(self._tables["consumer_mass"].index, table.columns)._tables
        if self.n_links == 0 and not allow_empty:
            raise ValueError(
                "The web has no links: every count is zero. "
                "If the survey really found nothing, pass allow_empty=True."
            )

    @property
    def kind(self) -> Kind:
        """Either ``"bipartite"`` or ``"food_web"``."""
        return self._kind

    @property
    def counts(self) -> pd.DataFrame:
        """The sightings of each pair."""
        return self._copy_of("counts")

    @property
    def visits(self) -> pd.DataFrame | None:
        """The visits to each pair, if given."""
        return self._copy_of("visits")

    @property
    def exposure(self) -> pd.DataFrame | None:
        """The exposure of each pair, if given."""
        return self._copy_of("exposure")

    @property
    def consumer_mass(self) -> pd.Series | None:
        """The consumers' masses, if given."""
        return self._copy_of("consumer_mass")

    @property
    def resource_mass(self) -> pd.Series | None:
        """The resources' masses, if any were given; NaN for a resource without one."""
        return self._copy_of("resource_mass")

    @property
    def traits(self) -> pd.DataFrame | None:
        """The traits of the web's species, if given."""
        return self._copy_of("traits")

    @property
    def records(self) -> pd.DataFrame | None:
        """The dated records, if any. A row without species stands for a sample that saw none."""
        return self._copy_of("records")

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of consumers and of resources."""
        return self.counts.shape

    @property
    def links(self) -> pd.DataFrame:
        """True for each pair that was seen at least once."""
        return self.counts > 0

    @property
    def n_links(self) -> int:
        """The number of pairs that were seen at least once."""
        return int(np.count_nonzero(self.counts.to_numpy()))

    @property
    def n_possible_links(self) -> int:
        """What connectance divides by, which is species squared in a food web and else pairs."""
        if self.kind == "food_web":
            return len(self.counts.index.union(self.counts.columns, sort=False)) ** 2
        return self.counts.size

    @property
    def is_binary(self) -> bool:
        """Whether the web is 0/1, or would be but for a stray count (one, or 3% of the links)."""
        strays = max(1, 0.03 * self.n_links) if self.n_links >= 10 else 0
        return bool(self.n_links - np.count_nonzero(self.counts.to_numpy() == 1) <= strays)

    def drop_unseen(self) -> "Web":
        """Leave out the consumers and the resources that have no link, as a field list would.

        Examples
        --------
        >>> fw.Web([[1, 0], [0, 0]]).drop_unseen().shape
        (1, 1)
        """
        links = self.links
        return self._among(links.index[links.any(axis=1)], links.columns[links.any(axis=0)])

    def restrict_to(self, other: "Web") -> "Web":
        """Keep the species of another web, in its order.

        Examples
        --------
        >>> first, later = fw.Web([[1, 1]]), fw.Web([[0, 2, 1], [1, 1, 1]])
        >>> later.restrict_to(first).n_links
        1
        """
        for mine, theirs in zip(self.counts.axes, as_web(other).counts.axes, strict=True):
            if len(absent := theirs[~theirs.isin(mine)]):
                raise ValueError(f"The web lacks the {theirs.name}(s) {listing(absent)}.")
        return self._among(*other.counts.axes)

    def label(self, values: ArrayLike) -> pd.DataFrame:
        """Put this web's species names on an array of its shape."""
        return pd.DataFrame(np.asarray(values), *self.counts.axes)

    def node(self, side: Literal["consumer", "resource"], name: Hashable) -> Hashable:
        """Name a species in `to_networkx`, as ``(side, name)`` if a bipartite web reuses a name."""
        reused = all(name in names for names in self._tables["counts"].axes)
        return (side, name) if reused and self.kind == "bipartite" else name

    def to_networkx(self) -> "nx.DiGraph":
        """Return a directed graph whose arrows follow the energy, from resource to consumer.

        Counts become the edges' ``weight``. The nodes of a bipartite web have NetworkX's
        ``bipartite`` attribute: 0 for resources and 1 for consumers. Those of a food web say with
        ``resource`` and ``consumer`` on which sides they are listed. `read_web` reverses this.
        """
        import networkx as nx

        consumers, resources = nodes_of(self)
        graph = nx.DiGraph(kind=self.kind)
        if self.kind == "bipartite":
            graph.add_nodes_from(resources, bipartite=0)
            graph.add_nodes_from(consumers, bipartite=1)
        else:
            graph.add_nodes_from(resources + consumers, resource=False, consumer=False)
            graph.add_nodes_from(resources, resource=True)
            graph.add_nodes_from(consumers, consumer=True)
        counts = self.counts.to_numpy()
        graph.add_weighted_edges_from(
            (resources[j], consumers[i], counts[i, j].item()) for i, j in np.argwhere(counts)
        )
        return graph

    def _copy_of(self, name: str) -> Any:
        table = self._tables.get(name)
        return None if table is None else table.copy(deep=False)  # pandas copies it on a write

    def _replace(self, **tables: Any) -> "Web":
        """Swap in tables that are known to be sound. None removes one."""
        web = copy(self)
        web._tables = {k: v for k, v in (self._tables | tables).items() if v is not None}
        web._origin = ""
        return web

    def _among(self, consumers: pd.Index, resources: pd.Index) -> "Web":
        return self._replace(**match.among(self._tables, consumers, resources))

    def __repr__(self) -> str:
        n, m = self.shape
        text = f"Web({self.kind}, {n} consumers x {m} resources, {self.n_links} links)"
        return f"{text}\n{self._origin}".strip()


type Webs = Web | Mapping[Any, Web] | Iterable[Web]


def as_web(web: object) -> Web:
    """Pass a `Web` through, and tell anyone who brings something else how to make one."""
    if isinstance(web, Mapping):
        raise TypeError(f"Expected one Web, not a dict. Choose among {listing(web)}, or loop.")
    if not isinstance(web, Web):
        raise TypeError(f"Expected a Web, not {type(web).__name__}. Make one with fw.Web(counts).")
    return web


def name_webs(webs: Webs) -> dict[Any, Web]:
    """Keep the names of a mapping; call other webs "web 1", "web 2" and so on."""
    if isinstance(webs, Mapping):
        named = dict(webs)
    elif isinstance(webs, Iterable) and not isinstance(webs, pd.DataFrame | np.ndarray | str):
        named = {f"web {k}": web for k, web in enumerate(webs, start=1)}
    else:
        named = {"web 1": webs}
    if not named:
        raise ValueError("No webs were given.")
    if len({str(name) for name in named}) < len(named):
        raise ValueError(f"Duplicate web names among {listing(named)}.")
    return {name: as_web(web) for name, web in named.items()}


def nodes_of(web: Web) -> tuple[list[Hashable], list[Hashable]]:
    """Name the consumers and the resources as nodes of a graph."""
    consumers = [web.node("consumer", name) for name in web.counts.index]
    return consumers, [web.node("resource", name) for name in web.counts.columns]


def whole_counts(web: object, needed_by: str) -> np.ndarray:
    """Return a web's counts as integers, and refuse shares or rates."""
    table = as_web(web).counts
    advice = "To read shares or rates as presence, pass fw.Web(web.links)."
    problem = f"{needed_by} needs whole counts, not fractions"
    refuse_cells(table, table.to_numpy() % 1 != 0, problem, advice)
    return table.to_numpy(np.int64)


def with_records(web: Web, records: pd.DataFrame) -> Web:
    """Return the web that other records of the same species add up to."""
    return web._replace(records=records, counts=match.add_up(records, web.counts))


def without_effort(web: Web) -> Web:
    """Return the web without its visits and exposure, to hold counts that pay them no heed."""
    return web._replace(visits=None, exposure=None)


def refuse_unseeable(web: Web, model: str) -> None:
    """Stop a model that would read a pair that could not be seen as one that is absent."""
    advice = "It would treat them like any other zero. fit_missing_links leaves them out."
    refuse_cells(web.counts, ~looked_for(web), f"{model} refuses zero visits or exposure", advice)


def looked_for(web: Web) -> np.ndarray:
    """Say which pairs could have been seen, by their visits and their exposure."""
    could = np.ones(web.shape, bool)
    for table in (web.visits, web.exposure):
        if table is not None:
            could &= table.to_numpy() > 0
    return could


def may_feed(web: Web) -> np.ndarray:
    """Say, in one column, which rows may have prey. A food web's empty rows are its producers."""
    return web.links.to_numpy().any(axis=1, keepdims=True) | (web.kind == "bipartite")


def numbered(prefix: str, n: int) -> list[str]:
    """Make species names that sort in order, such as s01 to s30."""
    return [f"{prefix}{i:0{len(str(n))}d}" for i in range(1, n + 1)]
