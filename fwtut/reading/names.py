"""Decide which names are species, and which of them are the same."""

import re
import warnings
from collections import defaultdict

import pandas as pd

from fwtut._checks import listing
from fwtut._matching import SIDES
from fwtut.reading.options import Options
from fwtut.reading.values import NA, matches, words

# Totals, and the lines that Web of Life and Ecopath add to their matrices.
NOT_SPECIES = (
    r"((grand|row|col|column|sub) ?)?(totals?|sums?)( of .*)?|(.* )?(totals?|abundances?)( .*)?"
    r"|frequency( of .*)?|(num|no|numbers?) (of )?(flowers|hosts).*|hosts sampled"
    r"|notes?|remarks?|comments?|blank|empty|1 sum"
)
_SIGNS = str.maketrans({"♀": " f", "♂": " m", "\N{MULTIPLICATION SIGN}": "x"})


def leave_out(names: pd.Index, options: Options, suspect: object = False) -> pd.Index:
    """Return the names to leave out, and tell the user of those that they did not ask for."""
    options.names_met.update(names)
    found = matches(names.map(words), NOT_SPECIES) | suspect
    if len(unasked := names[found & ~names.isin(options.drop + options.keep)]):
        message = f"Left out {listing(unasked)}, as not species. If that is wrong, use keep=."
        warnings.warn(message, stacklevel=2)
    return unasked.append(names[names.isin(options.drop)])


def only_species(records: pd.DataFrame, options: Options) -> pd.DataFrame:
    """Blank what is not a species. Its record stays: it may be a visit that saw nothing."""
    codes, found = zip(*(pd.factorize(records[side]) for side in SIDES), strict=True)
    dropped = [side.isin(leave_out(side, options)) for side in found]
    nameless = [matches(side, NA + "|") & ~side.isin(options.keep) for side in found]
    lost = (nameless[0][codes[0]] | nameless[1][codes[1]]) & (records["count"] != 0)
    if (lost := lost & ~dropped[0][codes[0]] & ~dropped[1][codes[1]]).any():
        blanks = sorted({*found[0][nameless[0]], *found[1][nameless[1]]})
        raise ValueError(
            f"The pair {listing(records[lost][SIDES].iloc[0])} lacks a name. If a blank means 'as "
            "above', or the header is a cell short, fill it in. If it is a total, or nothing was "
            f"identified, pass drop={blanks}."
        )
    kept = [side[~a & ~b] for side, a, b in zip(found, dropped, nameless, strict=True)]
    spelling = _respell([[x for x in side if isinstance(x, str)] for side in kept], options.similar)
    for side, code, names, species in zip(SIDES, codes, found, kept, strict=True):
        new = pd.Categorical([spelling.get(x, x) if x in species else None for x in names])
        records[side] = new[code]
    return records


def _respell(sides: list[list[str]], similar: str | None) -> dict[str, str]:
    """Map each name to the one to use, given what to do where only their spelling differs."""
    spellings, on_side = defaultdict(list), [set(side) for side in sides]
    chosen: dict[str, str] = {}
    for name in (everyone := dict.fromkeys(sides[0] + sides[1])):
        # R writes dots for punctuation, X before a leading digit, and .1 after a repeated name.
        first = re.sub(r"(?<!sp)\.\d+$", "", name)
        plain = re.sub(r"^X(?=\d)", "", first if first in everyone else name).translate(_SIGNS)
        spellings[re.sub(r"(?<!\d) | (?!\d)", "", words(plain))].append(name)
    for group in spellings.values():
        # Rows A, B and columns a, b are a common way to label two sides.
        alike = len(group[0]) > 2 or any(len(side.intersection(group)) > 1 for side in on_side)
        if similar is None and len(group) > 1 and alike:
            raise ValueError(
                f"The names {listing(group)} differ only in letter case, spacing or punctuation. "
                "Pass similar='merge' if they are one species, or similar='keep' if they are not."
            )
        least_dotted = min(group, key=lambda name: name.count(".") - name.count(". "))
        chosen |= {name: unescape(least_dotted if similar == "merge" else name) for name in group}
    return chosen


def with_genus(header: list[str], body: pd.DataFrame, column: int) -> pd.Series:
    """Complete bare epithets, which genera may share, from the genus column of the same side."""
    names, parts = body[column], [set(words(name).split()) - {"name"} for name in header]
    genera = {k: x - {"genus", "gen"} for k, x in enumerate(parts) if x & {"genus", "gen"}}
    side = parts[column] - {"species", "sp", "epithet", "specific"}
    own = [k for k, rest in genera.items() if rest == side]
    if not own and side != parts[column] and column - 1 in genera:  # "poll genus, pollinator sp"
        short_for_side = all(any(x.startswith(w) for x in side) for w in genera[column - 1])
        own = [column - 1] if short_for_side else []
    if len(own) != 1:
        return names
    genus, unnamed = body[own[0]].mask(matches(body[own[0]], NA + "|")), matches(names, "NA|")
    bare = (unnamed | matches(names, r"[a-z].*|Spp?\b.*")) & matches(body[own[0]], "[A-Z][a-z]+")
    shared = (genus.groupby(names).transform("nunique") > 1) & matches(names, r"\S+")
    return names.mask((bare | shared) & genus.notna(), (genus + " " + names).mask(unnamed, genus))


def unescape(name: str) -> str:
    """Remove the apostrophe with which `write_table` stops a name from becoming a formula."""
    return re.sub(r"^'(?=[-=+@])", "", name)
