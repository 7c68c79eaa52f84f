"""Read a NetworkX graph: the way back from `Web.to_networkx`."""

from typing import Any

import numpy as np
import pandas as pd

from fwtut._checks import check_size, listing
from fwtut.reading.options import Options, clean
from fwtut.reading.values import NUMBER, matches


def read_graph(graph: Any, options: Options) -> dict[str, Any]:
    """Return the arguments of `Web`, and how they were read. Parallel edges add up."""
    import networkx as nx

    options.refuse("consumer resource visit visited date site sheet by drop keep na", "a graph")
    options.refuse("similar names sep decimal dayfirst encoding", "a graph")
    options.refuse(" ".join(options.named_columns("visits exposure")), "a graph, except as values")
    if not graph.number_of_edges():
        raise ValueError("The web has no links: the graph has no edges.")
    count, nodes = _count_attribute(graph, options), pd.DataFrame(graph.nodes.values())
    side = nodes.get("bipartite", nodes.get("type", pd.Series()))
    edges = nx.to_scipy_sparse_array(graph, dtype=float, weight=count)
    has_sides = set(side) == {0, 1} and ("bipartite" in nodes or options.kind != "food_web")
    leaving = np.array([bool(graph[node]) for node in graph])
    if not graph.is_directed() and not (has_sides and options.rows):
        raise ValueError(
            "An undirected graph does not say which side eats. Give each node the attribute "
            "bipartite (or type) 0 or 1, and say with rows= which side has 0."
        )
    if has_sides:
        tails = (side == (side[leaving.argmax()] if graph.is_directed() else 0)).to_numpy()
        heads = ~tails
    elif options.kind == "bipartite":
        tails, heads = leaving, ~leaving
    else:  # as `to_networkx` marks them, or else every node is on both sides
        tails, heads = nodes.reindex(columns=["resource", "consumer"]).ne(False).to_numpy().T
    check_size(heads.sum(), tails.sum())
    counts = edges[tails][:, heads]
    if counts.nnz * (1 if graph.is_directed() else 2) < edges.nnz:
        raise ValueError(
            "Some edges of this bipartite graph do not lead from one side to the other."
        )
    names = pd.Series([clean(x) if isinstance(x, str) else x for x in _names(graph)])
    table = pd.DataFrame(counts.toarray(), names[tails], names[heads])
    return {
        "counts": table if options.rows == "consumers" else table.T,
        "kind": "bipartite" if has_sides else "food_web",
        "origin": f"with arrows from {options.rows or 'resources'}, count: {count!r}",
    }


def _count_attribute(graph: Any, options: Options) -> str | None:
    edges = pd.DataFrame([data for *_, data in graph.edges(data=True)])
    numeric = {x for x in edges if matches(edges[x].map(str), NUMBER).any()} - {"id"}
    count = "weight" if options.count is None and "weight" in edges else options.count
    incomplete = count and (count not in edges or edges[count].isna().any())
    if incomplete or (options.count is None and numeric - {"weight"}):
        raise ValueError(
            f"The edges have {listing(edges) or 'no attributes'}. Choose one that every edge has "
            "with count=, or pass count=False if each edge is one sighting."
        )
    if count and (edges[count].astype(float) < 0).any():  # adding up would hide it
        raise ValueError(f"Negative count in the edges' {count!r}.")
    return count or None


def _names(graph: Any) -> list[Any]:
    """Name nodes as igraph and Gephi do, by an attribute, or else by themselves."""
    for attribute in ["name", "label"]:
        if "" not in (names := [name for _, name in graph.nodes(attribute, "")]):
            return names
    tagged = {n: n[1] for n in graph if isinstance(n, tuple) and n[0] in {"consumer", "resource"}}
    return [tagged.get(n, str(n) if isinstance(n, tuple) else n) for n in graph]
