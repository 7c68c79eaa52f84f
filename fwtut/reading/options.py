"""What the readers are told."""

from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from fwtut._checks import check_choice

type Read = tuple[pd.DataFrame, dict[str, Any]]  # records, and more arguments for their `Web`

OWN_WAY = "If the layout is unusual, tidy it with pandas and pass the DataFrame."
_LISTS = {"drop", "keep", "visit", "by", "sheet"}
_CHOICES = {
    "rows": ["consumers", "resources"],
    "visited": ["web", "consumers", "resources"],
    "na": ["unseen", "unvisited"],
    "similar": ["merge", "keep"],
    "names": ["both", "rows", "columns", "none"],
    "decimal": [".", ","],
}


def clean(text: object) -> str:
    """Trim a name or a cell, and give each accented letter its one standard form."""
    return normalize("NFC", str(text)).replace("\xa0", " ").strip()


class Options(dict[str, Any]):
    """The options that were given. As attributes, the others are None, or an empty list."""

    def __init__(self, **given: Any) -> None:
        self.typed = False  # whether the cells were numbers before they were text
        self.ragged = False  # whether some lines of text had fewer cells than others
        self.names_met = {"", "NA"}  # all that drop= and keep= may name
        for name, value in given.items():
            if name in _CHOICES and value is not None:
                check_choice(name, value, _CHOICES[name])
            if name in _LISTS and value is not None:
                value = value if is_list_like(value) else [value]
                value = list(map(clean if name in {"drop", "keep"} else str, value)) or None
            if value is not None:
                self[name] = int(value) if isinstance(value, np.integer) else value

    def __getattr__(self, name: str) -> Any:
        return self.get(name, [] if name in _LISTS else None)

    def named_columns(self, names: str) -> list[str]:
        """List those of the options that name a column, where they could also hold values."""
        return [name for name in names.split() if isinstance(self.get(name), str)]

    def refuse(self, names: str, source: str) -> None:
        """Stop at any of the named options, which mean nothing for this source."""
        if given := [name for name in names.split() if name in self]:
            raise ValueError(f"{given[0]}= does not apply to {source}. Leave it out.")
