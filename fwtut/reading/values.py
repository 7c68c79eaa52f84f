"""Read text cells as words, numbers and dates."""

import re
from functools import partial

import numpy as np
import pandas as pd

from fwtut._checks import Floats, check_choice, listing
from fwtut.reading.options import Options

NA = r"(?i:na|#?n/a|nan|null|none|nd|\?|-|\.|#[a-z/0]+[!?]|no name|no:match)"
NUMBER = r"(?i:[-+]?(?:(?:\d(?:[\d.,]| \d{3})*|[.,]\d+)(?:e[-+]?\d+)?|inf)|true|false)"
_TIME = r"(?:[T ]+\d\d?:\d\d|T\d{4}).*?( \d{4})?$"  # a year may follow it
ANSWERS = dict.fromkeys(["true", "yes", "y", "present", "positive", "pos"], "1")
ANSWERS |= dict.fromkeys(["false", "no", "n", "absent", "negative", "neg"], "0")


def words(name: object, space: str = " ") -> str:
    """Reduce a name to lower-case words, to compare it with the usual ones."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name))
    return space.join(re.findall(r"[^\W_]+", spaced.casefold()))


def reach(cells: pd.DataFrame) -> np.ndarray:
    """Count each row's cells up to its last filled one."""
    return cells.shape[1] - (cells.to_numpy() != "")[:, ::-1].argmax(axis=1)


def matches(cells: pd.DataFrame | pd.Series | pd.Index, pattern: str) -> np.ndarray:
    """Say which cells match a pattern in full."""
    codes, texts = _distinct(cells)
    return texts.str.fullmatch(pattern).to_numpy(bool)[codes]


def is_text(cells: pd.DataFrame | pd.Series) -> np.ndarray:
    """Say which cells are neither a number, nor NA, nor blank."""
    return ~matches(cells, f"{NUMBER}|{NA}|")


def are_ids(cells: pd.Series) -> bool:
    """Say whether the cells are whole numbers that never repeat."""
    return cells.is_unique and bool(matches(cells, r"\d+").all())


def to_numbers(cells: pd.DataFrame | pd.Series, options: Options) -> Floats:
    """Convert cells to numbers. NA and blanks become NaN."""
    codes, texts = _distinct(cells)
    texts = texts.str.lower().str.removesuffix("}")  # as NetworkX writes {'weight': 3}
    texts = texts.replace(ANSWERS).mask(texts.str.fullmatch(NA), "")
    texts = texts.mask(texts.str.fullmatch(NUMBER), texts.str.replace(" ", ""))  # 1 200
    marked = texts[texts.str.contains("[.,]")]
    could_be_thousands = rf"[1-9]\d{{0,2}}([,{'' if options.typed else '.'}]\d{{3}})+"
    clear = marked[~marked.str.fullmatch(could_be_thousands)]
    if len(marked) and clear.empty and not options.decimal:
        raise ValueError(f"Is {listing(marked[:1])} in the thousands? Pass decimal='.' or ','.")
    decimal = options.decimal or ("," if clear.str.contains(r",[^.]*$").any() else ".")
    thousands = "," if decimal == "." else "."
    grouped = texts.str.fullmatch(rf"[1-9]\d{{0,2}}(?:\{thousands}\d{{3}})+(?:\{decimal}\d+)?")
    plain = texts.mask(grouped, texts.str.replace(thousands, "")).str.replace(",", ".")
    numbers = pd.to_numeric(plain, errors="coerce").astype(float)
    if len(bad := texts[numbers.isna() & (texts != "")]):
        raise ValueError(f"Could not read {listing(bad)} as a number.")
    return numbers.to_numpy()[codes]


def to_periods(cells: pd.Series, period: str, options: Options) -> pd.Series:
    """Read dates as the calendar showed them there and then, by day, week, month or year."""
    check_choice("The period after the colon", period, ["day", "week", "month", "year"])
    codes, texts = _distinct(cells)
    # Times and zones play no part, and without them there are few distinct texts.
    days, texts = _distinct(texts.str.replace(_TIME, r"\1", regex=True))
    leading = pd.to_numeric(texts.str.extract(r"^(\d\d?)[-./ ]\d\d?[-./ ]")[0])
    parse, readings = partial(pd.to_datetime, texts, format="mixed", errors="coerce"), []
    as_written = parse()
    for dayfirst in [True, False] if options.dayfirst is None else [options.dayfirst]:
        dates = parse(dayfirst=True).where(leading.notna(), as_written) if dayfirst else as_written
        if len(bad := texts[~dates.dt.year.between(1700, 2050)]):
            raise ValueError(f"Could not read {listing(bad)} as a date. Write it as 2024-05-31.")
        # pandas swaps day and month where it must, which rules this reading out.
        if not (leading - (dates.dt.day if dayfirst else dates.dt.month)).any():
            readings.append(dates.dt.to_period(period[0].upper()))
    if not readings:
        raise ValueError("The dates do not all put the day and the month in the expected order.")
    if len(unclear := texts[readings[0] != readings[-1]]):
        raise ValueError(f"The date {unclear.iloc[0]!r} is ambiguous. Pass dayfirst=True or False.")
    return pd.Series(readings[0].array[days[codes]], cells.index)


def _distinct(cells: pd.DataFrame | pd.Series | pd.Index) -> tuple[np.ndarray, pd.Series]:
    """Tables repeat a few texts many times, so each is examined only once."""
    codes, texts = pd.factorize(cells if cells.ndim == 1 else cells.to_numpy().ravel())
    return codes.reshape(cells.shape), pd.Series(texts, dtype=str)
