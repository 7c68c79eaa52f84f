"""Read body masses and traits from a second table, with one row for each species."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from fwtut._checks import listing
from fwtut.reading.cells import read_sheets
from fwtut.reading.names import unescape
from fwtut.reading.options import Options, clean
from fwtut.reading.values import NA, NUMBER, is_text, matches, reach, to_numbers, words

_ADVICE = "Read it with pandas, and pass it with the names as its index: table.set_index('species')"


def read_traits(source: Any, options: Options) -> pd.DataFrame:
    """Return a table by species name, with each column as numbers or as text."""
    if isinstance(source, pd.Series | pd.DataFrame) and source.index.dtype.kind != "i":
        return pd.DataFrame(source).rename(index=clean)
    cells, *others = read_sheets(source, own := Options(decimal=options.decimal)).values()
    cells = cells.iloc[int((reach(cells) > 1).argmax()) :]  # below any title
    if matches(cells[:1], NUMBER).any() and cells.shape[1] == 2:  # names and masses, no header
        table = cells.set_axis(["species", "mass"], axis=1)
    else:
        table = cells[1:].set_axis(list(cells.iloc[0]), axis=1)
    wordy = table.columns[is_text(table).mean(axis=0) > 0.5]
    found = [x for x in wordy if re.fullmatch("species( name)?|name|taxon|node|", words(x))]
    if others or len(found := found or list(wordy)) != 1:
        raise ValueError(f"Which sheet, or which of {listing(table)}, names species? {_ADVICE}.")
    table = table.set_index(found[0]).rename(index=unescape)
    for name, cell in table.items():
        table[name] = cell.mask(matches(cell, NA + "|")) if name in wordy else to_numbers(cell, own)
    return table


def read_masses(source: Any, options: Options, as_listed: dict[str, Any]) -> Any:
    """Return masses by species name, or a pair of them."""
    if isinstance(source, tuple):
        return tuple(read_masses(side, options, as_listed) for side in source)
    if isinstance(source, pd.Series | Mapping):
        return pd.Series(source).rename(clean).rename(as_listed)
    table = read_traits(source, options)
    found = [x for x in table if re.fullmatch("(.* )?(body ?)?(mass|weight)( .*)?|m", words(x))]
    if len(found) != 1:
        raise ValueError(f"Which of {listing(table)} holds the masses? {_ADVICE}['mass'].")
    several_units = any(words(x).startswith("unit") and table[x].nunique() > 1 for x in table)
    if several_units or re.search(r"\b(log|ln)", words(found[0])):
        raise ValueError(f"{found[0]!r} must hold raw masses, not logarithms, all in one unit.")
    return table[found[0]].rename(as_listed)
