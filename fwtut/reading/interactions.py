"""Follow a column of interaction types, as in GloBI's exports, and leave out refuted claims."""

import re
import warnings

import pandas as pd

from fwtut._checks import listing
from fwtut._matching import SIDES
from fwtut.reading.names import leave_out
from fwtut.reading.options import Options
from fwtut.reading.values import is_text, matches, words

_SUBJECT_FEEDS = r"eats|preyson|kills|\w*parasit(e|oid)of|pathogenof|hashost|pollinates|visits\w*"
_OBJECT_FEEDS = r"\w*(eaten|upon|on|ed)by|has\w*(parasite|parasitoid|pathogen)|hostof"


def in_one_direction(
    header: list[str], body: pd.DataFrame, roles: dict[str, int], options: Options
) -> pd.DataFrame:
    """Put the species that feeds in the consumers' column, and add the columns used to `roles`."""
    pair, plain = [roles[side] for side in SIDES], [words(name, "") for name in header]
    others = [k for k in range(len(header)) if k not in pair]
    for k in [k for k in others if re.match("argumenttype|isnegated", plain[k])]:
        if (refuted := matches(body[k], "(?i).*refute.*|true")).any():
            warnings.warn(f"Left out {refuted.sum()} refuted claim(s).", stacklevel=5)
        roles[f"claim {k}"], body = k, body[~refuted]
    subjects = [k for k in pair if re.match("source|subject", plain[k])]
    types = [k for k in others if _holds_types(plain[k], body[k][:1000], bool(subjects))]
    if not types:
        return body
    roles["interaction"] = k = min(types, key=lambda k: plain[k].endswith("id"))
    body = body[~body[k].isin(leave_out(pd.Index(body[k].unique()), options))].copy()
    forward, backward = (matches(_verbs(body[k]), x) for x in [_SUBJECT_FEEDS, _OBJECT_FEEDS])
    if unclear := list(body[k][~forward & ~backward & ~body[k].isin(options.keep)].unique()):
        raise ValueError(
            f"The interaction type(s) {listing(unclear)} do not say which species feeds. Leave "
            f"them out with drop={unclear}, or name in keep= those that feed as the columns say."
        )
    if subjects or (forward.any() and backward.any()):
        swap = backward if min(subjects or pair) == pair[0] else forward
        if swap.any() and "consumer_mass" in roles:
            raise ValueError("Some rows run the other way, so give mass= as a table by species.")
        body.loc[swap, pair] = body.loc[swap, pair[::-1]].to_numpy()
    return body


def _holds_types(heading: str, cells: pd.Series, has_subject: bool) -> bool:
    is_verb = matches(_verbs(cells), f"{_SUBJECT_FEEDS}|{_OBJECT_FEEDS}")
    if re.fullmatch("interaction(type)?(name|id)?", heading):
        return bool(is_text(cells).any() if has_subject else is_verb.any())
    return 2 * is_verb.sum() > len(cells)


def _verbs(cells: pd.Series) -> pd.Series:
    return cells.map({cell: words(cell, "") for cell in set(cells)})
