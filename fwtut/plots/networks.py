"""Pictures of a web as a network."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from fwtut._checks import Floats, Integers
from fwtut.metrics import trophic_level
from fwtut.plots.style import COLORS, axes, plain_text
from fwtut.plots.webs import KINDS, LABELS, link_kinds
from fwtut.web import Web, as_web, nodes_of

type Layout = dict[Hashable, tuple[float, float]]

_HIGHEST_LEVEL = 7
_ARROW: dict[str, Any] = {"angles": "xy", "units": "inches", "scale": 12, "width": 0.01}
_ARROW |= {"headwidth": 6, "headlength": 8, "headaxislength": 7, "alpha": 0.7}
_MOST_LINES = 20_000  # more only darken the picture; the heaviest links are the ones drawn


def network_layout(web: Web) -> Layout:
    """Place species for `network`, so that several webs can share one layout.

    A bipartite web has consumers in a row above resources, and a food web rises by trophic level.
    Species sit near their partners, so that few links cross. A food web so full of loops that its
    levels pass 7, as random ones are, is drawn as a circle in order of diet breadth.

    Examples
    --------
    >>> len(fw.plots.network_layout(fw.Web([[1, 0, 1], [1, 1, 0]])))
    5
    """
    consumers, resources = nodes_of(as_web(web))
    nodes = pd.Index(dict.fromkeys(resources + consumers), tupleize_cols=False)
    i, j = np.nonzero(web.counts.to_numpy())
    i, j = nodes.get_indexer(_index(consumers))[i], nodes.get_indexer(_index(resources))[j]
    level = 1.0 + (np.arange(len(nodes)) >= len(resources))
    if web.kind == "food_web":
        level = np.full(len(nodes), np.inf)
        with suppress(ValueError):
            level = trophic_level(web)[nodes].to_numpy()
    if level.max() > _HIGHEST_LEVEL:
        angle = 2 * np.pi * np.bincount(i, minlength=len(nodes)).argsort().argsort() / len(nodes)
        x, y = np.sin(angle), np.cos(angle)
    else:
        x, y = _untangle(level, np.r_[i, j], np.r_[j, i]), level
    return dict(zip(nodes, zip(x.tolist(), y.tolist(), strict=True), strict=True))


def _untangle(level: np.ndarray, ends: Integers, other_ends: Integers) -> Floats:
    """Order each row of species. In turns, odd and even levels move to their partners' mean."""

    def spaced(x: np.ndarray) -> Floats:
        rows = pd.Series(x).groupby((2 * level).round())
        return ((rows.rank(method="first") - 0.5) / rows.transform("size")).to_numpy()

    degree = np.bincount(ends, minlength=len(level))
    x = spaced(-1.0 * degree)
    for step in range(20):
        pull = (np.bincount(ends, x[other_ends], len(x)) + x / 9) / (degree + 1 / 9)
        x = spaced(np.where(level.round() % 2 == step % 2, pull, x))
    return x


def network(
    web: Web,
    *,
    truth: Web | None = None,
    layout: Layout | None = None,
    names: bool = False,
    weights: bool = False,
    color: str = "observed",
    ax: Axes | None = None,
) -> Axes:
    """Draw a two-level web, or a food web by trophic level. Species without a link are hollow.

    `truth`, `color` and `names` are as in `matrix`, and `layout` comes from `network_layout`. With
    `weights`, wider links and larger species were seen more often. A ring marks a cannibal, and an
    arrow any link whose consumer is not above its resource. At most 20,000 links are drawn.

    Examples
    --------
    >>> web = fw.simulate_counts(n_consumers=9, n_resources=7, seed=1).observed
    >>> ax = fw.plots.network(web, names=True, weights=True)
    """
    kinds, counts = link_kinds(web, truth).to_numpy(), web.counts.to_numpy()
    ax, layout = axes(ax), layout or network_layout(truth or web)
    consumers, resources = nodes_of(web)
    heads, tails = (np.array([layout[node] for node in side]) for side in (consumers, resources))
    for code, kind in reversed(list(enumerate(KINDS, start=1))):
        i, j = np.nonzero(kinds == code)
        drawn = np.argsort(counts[i, j], kind="stable")[-_MOST_LINES:]
        i, j, shade = i[drawn], j[drawn], COLORS[color if kind == "observed" else kind]
        width = 0.4 + 5 * np.sqrt(counts[i, j] / max(counts.max(), 1e-300)) if weights else 0.6
        label = LABELS[kind] if truth is not None and len(i) else None
        _draw_links(ax, tails[j], heads[i], width, shade, label)

    totals = pd.Series([*counts.sum(axis=1), *counts.sum(axis=0)], _index(consumers + resources))
    totals = totals.groupby(totals.index, sort=False).sum()
    places = np.array([layout[node] for node in totals.index])
    area = 12 + 150 * totals / max(totals.max(), 1e-300) if weights else 25
    fill = np.where(totals > 0, "#444444", "white")
    ax.scatter(places[:, 0], places[:, 1], s=area, c=fill, edgecolors="#444444", zorder=3)
    if names:
        _write_names(ax, web, layout)
    if web.kind == "food_web" and places[:, 1].min() >= 1 - 1e-9:
        ax.set(xticks=[], ylabel="trophic level")
        ax.spines[["top", "right", "bottom"]].set_visible(False)
    else:
        ax.set_aspect("equal" if web.kind == "food_web" else "auto")
        ax.set_axis_off()
    return ax


def _draw_links(
    ax: Axes, tails: Floats, heads: Floats, width: Floats | float, color: str, label: str | None
) -> None:
    lines = list(np.stack([tails, heads], axis=1))
    ax.add_collection(LineCollection(lines, linewidths=width, color=color, alpha=0.55, label=label))
    loop = (tails == heads).all(axis=1)
    ax.scatter(
        heads[loop, 0], heads[loop, 1], s=110, facecolors="none", edgecolors=color, linewidths=0.8
    )
    if (down := ~loop & (heads[:, 1] <= tails[:, 1])).any():
        tips, ways = (0.3 * tails + 0.7 * heads)[down], (heads - tails)[down]
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        ax.quiver(*tips.T, *ways.T, color=color, **_ARROW)


def _write_names(ax: Axes, web: Web, layout: Layout) -> None:
    consumers, resources = nodes_of(web)
    nodes = zip(consumers + resources, [*web.counts.index, *web.counts.columns], strict=True)
    bottom = min(y for _, y in layout.values())
    for node, name in dict(nodes).items():
        up = layout[node][1] > bottom + 1e-9
        style = {"rotation": 90, "ha": "center", "va": "bottom" if up else "top", "fontsize": 7}
        box = {"facecolor": "white", "alpha": 0.7, "pad": 0.3, "linewidth": 0}
        offset = {"xytext": (0, 8 if up else -8), "textcoords": "offset points"}
        ax.annotate(plain_text([name])[0], layout[node], bbox=box, **offset, **style)  # type: ignore[arg-type]


def _index(nodes: list[Hashable]) -> pd.Index:
    return pd.Index(nodes, dtype=object, tupleize_cols=False)
