"""Find the header of a table of records, and the column that fills a role."""

import re
from typing import Any

import pandas as pd

from fwtut._checks import listing
from fwtut._matching import SIDES
from fwtut.reading.options import Options, clean
from fwtut.reading.values import ANSWERS, NUMBER, are_ids, is_text, matches, reach, words

VISITORS = "pollinator|visitor|frugivore"  # never on the other side too
_SUFFIX = r"s?( ?(species|sp|name|id|taxon|code))*"
USUAL = {
    "consumer": f"(consumer|predator|parasite|parasitoid|herbivore|{VISITORS}){_SUFFIX}",
    "resource": f"(resource|prey|plant|host|flower){_SUFFIX}",
    "count": "((n|no|num|number|total) (of )?)?(counts?|visits|interactions|sightings)"
    "|frequency|freq|n|w",
}
SPECIES = f"({USUAL['consumer']}|{USUAL['resource']})"
AS_RECORDS = (
    "For records or a list of links, name the two species' columns with consumer= and resource=. "
    "If there is no header, give their positions from 0, such as consumer=0, resource=1."
)
_AMOUNT = rf"(?i){NUMBER}|{'|'.join(ANSWERS)}|[\d.,]+ ?[%(±].*|\d+/\d+|[\d.]+\}}"
_LABEL = (
    r"(?!visits |count |.* per )(.* )?(\w*id|year|month|week|day|date|time|site|plot|transect)|"
)


def split_records(cells: pd.DataFrame, options: Options) -> tuple[list[str], pd.DataFrame] | None:
    """Return the header and the records below it, or None if the cells are a matrix."""
    top = cells.iloc[:50]
    if options.rows:
        return None
    if isinstance(options.consumer, int) and isinstance(options.resource, int):
        is_comment = matches(top[0], "[#%].*") & (options.names != "columns")
        is_title = reach(top) <= max(options.consumer, options.resource)
        return _by_position(cells.iloc[int((is_title | is_comment).argmin()) :], options)
    for at, header in enumerate(top.to_numpy().tolist()):
        species = [k for side in SIDES for k in candidates(header, side, options.get(side))[:1]]
        below = top.iloc[at + 1 :][species]
        # A matrix may have species called "predator" and "plant", but then counts lie below them.
        like_counts = matches(below, "0|").sum() > below.size / 5 and not is_text(below).any()
        if len(species) == 2 and (options.consumer or 0 in species or not like_counts):
            return _below_header(cells.iloc[at:], species, options)
    if options.keys() & {*SIDES, "count", "by", "date", "site", "visit"}:
        line = listing(top.iloc[int(reach(top).argmax())], 12)
        raise ValueError(f"Found no header with both species' columns in {line}. {AS_RECORDS}")
    return None


def _by_position(cells: pd.DataFrame, options: Options) -> tuple[list[str], pd.DataFrame]:
    if options.names == "columns":
        return list(cells.iloc[0]), cells.iloc[1:]
    usual = matches(cells.iloc[0].map(words), f"from|source.*|{USUAL['consumer']}")
    if options.names is None and (usual | (is_text(cells[:1]) > is_text(cells[:50][-1:]))).any():
        raise ValueError(
            f"The first line, {listing(cells.iloc[0])}, looks like a header. Pass "
            "names='columns' if it is one, or names='none' if it is a record."
        )
    return [str(k) for k in cells], cells


def _below_header(cells: pd.DataFrame, species: list[int], options: Options) -> Any:
    header = list(cells.iloc[0, : reach(cells[:1])[0]])
    body = cells[(cells.to_numpy() != cells[:1].to_numpy()).any(axis=1)]  # pasted files repeat it
    unusual = [header[k] for k in species if not re.fullmatch(SPECIES, words(header[k]))]
    recurs = unusual and body[species].isin(unusual).any(axis=None)
    if options.names is None and (recurs or (unusual and matches(cells[:1], NUMBER).any())):
        raise ValueError(
            f"The line {listing(header, 8)} looks like a record. If so, give positions from 0: "
            f"consumer={species[0]}, resource={species[1]}. If a header, pass names='columns'."
        )
    beyond = (body.iloc[:, len(header) :].to_numpy() != "").any(axis=1)
    numbered = beyond.any() and options.ragged and are_ids(body[0])
    if numbered and beyond.mean() >= 0.5 and cells.shape[1] == len(header) + 1:
        header.insert(0, "")  # R's write.table leaves out the heading of its row numbers
    elif beyond.any():
        line = listing(body.iloc[int(beyond.argmax())], 8)
        raise ValueError(f"The record {line} has more cells than the header. Head every column.")
    return header, body


def candidates(header: list[str], role: str, chosen: Any = None) -> list[int]:
    """Return the columns with the chosen name or position, or else with a usual name."""
    if chosen is None:
        plain = dict(enumerate(map(words, header)))
        usual = [k for k in plain if re.fullmatch(USUAL[role], plain[k])]
        if usual and all(plain[k].endswith("id") for k in usual):  # it may number individuals
            usual += [k for k in plain if re.fullmatch("species( name)?|taxon|.*common", plain[k])]
        return usual
    if isinstance(chosen, int):
        return [chosen] if 0 <= chosen < len(header) else []
    exact = [k for k, name in enumerate(header) if name == clean(chosen)]
    return exact or [k for k, x in enumerate(header) if x and words(x, "") == words(chosen, "")]


def find_column(header: list[str], role: str, chosen: Any) -> int:
    """Return the one column that can fill a role."""
    if len(found := candidates(header, role, chosen)) != 1:
        among = listing([header[k] for k in found] or filter(None, header), 12)
        raise ValueError(f"Say which one column is meant, with {role}=. It could be {among}.")
    return found[0]


def find_count(header: list[str], body: pd.DataFrame, used: Any, options: Options) -> int | None:
    """Return the column of counts, or None if each row is one sighting."""
    if options.count is not None:
        return None if options.count is False else find_column(header, "count", options.count)
    names, top = {k: words(name) for k, name in enumerate(header) if k not in used}, body[:1000]
    # In a graph's table of edges, "weight" is the count. Elsewhere it may be a body weight.
    pattern = USUAL["count"] + ("|weight" if {"source", "from"} & {*map(words, header)} else "")
    pattern += "|(n )?infected|positive|seen" if isinstance(options.visits, str) else ""
    usual = [k for k in names if re.fullmatch(pattern, names[k])]
    others = [k for k in names if k not in usual and not re.fullmatch(_LABEL, names[k])]
    rivals = [k for k in others if matches(top[k], _AMOUNT).sum() > len(top) / 5]
    # A column of fractions is no rival to "visits". But beside a prevalence, "n" is those examined.
    if usual and len(names[usual[0]]) > 1:
        rivals = [k for k in rivals if not matches(top[k], r"-.+|.*[.,]\d*[1-9]\d*").any()]
    if rivals or len(usual) > 1:
        raise ValueError(
            f"The count could be in {listing((header[k] for k in sorted(usual + rivals)), 8)}. "
            "Choose with count=, or pass count=False if each row is one sighting. A column with "
            "the number examined goes in visits=. A prevalence must first be turned into a count."
        )
    return usual[0] if usual else None
