"""From a table to records, where it is a matrix. Rows that share a species are guts or hosts."""

import warnings

import numpy as np
import pandas as pd

from fwtut._checks import listing
from fwtut._matching import SIDES
from fwtut.reading.columns import find_column
from fwtut.reading.layout import find_matrix
from fwtut.reading.names import leave_out
from fwtut.reading.options import OWN_WAY, Options, Read
from fwtut.reading.values import is_text, matches, to_numbers

_SUSPECT = (
    r"tot.*|[TSF]L([ _.(].*)?|(?i:(\w+[ _.])?(length|weight|mass)([ _.(].*)?"
    r"|year|month|date|site|plot|depth|sex|age|fullness|flowers|effort|n( hosts)?"
    r"|(.*[ _.])?(id|size|examined|dissected))"
)


def read_matrix(cells: pd.DataFrame, options: Options) -> Read:
    """Return one record for each cell, and how they were read."""
    is_ecopath = matches(cells.iloc[:, :3], r"(?i)prey\W+predator|\(1 - sum\)").any()
    cells, individuals = find_matrix(cells, options)
    side, other = SIDES if options.rows == "consumers" else SIDES[::-1]
    options.refuse(f"count visit visited date site by dayfirst {other}", "a matrix")
    kept, efforts = [np.ones(n, bool) for n in cells.shape], {}
    for role in options.named_columns("visits exposure"):
        axis = int(options[role] not in cells.index)
        at = find_column(list(map(str, cells.axes[axis])), role, options[role])
        efforts[role], kept[axis][at] = np.broadcast_to(cells.take([at], axis), cells.shape), False
    for wanted, names in zip(kept, cells.axes, strict=True):
        imports = (names[wanted] == "Import") & is_ecopath
        wanted &= ~names.isin(leave_out(names[wanted], options, imports))
    _leave_out_headings(cells, kept, options)
    counts = _as_numbers(cells.iloc[*kept], options)
    for names in counts.axes[1:] if individuals else counts.axes:
        if names.has_duplicates:
            raise ValueError(
                f"Duplicate names: {listing(names[names.duplicated()].unique())}. Rename them, or "
                f"give each gut or host a row, and name its species' column with {side}=."
            )
    _refuse_summaries(counts, individuals, options)
    _refuse_summaries(counts.T, False, options)

    i, j = np.indices(counts.shape).reshape(2, -1)
    rows, columns = (pd.Categorical(names) for names in counts.axes)
    records = pd.DataFrame({side: rows[i], other: columns[j], "count": counts.to_numpy().ravel()})
    for role, table in efforts.items():
        if options.similar == "merge":
            raise ValueError(f"Two spellings may differ in {role}. Merge them in the file itself.")
        records[role] = to_numbers(pd.Series(table[np.ix_(*kept)].ravel()), options)
    unvisited = options.na == "unvisited" and counts.isna().any(axis=None)
    seen_or_not = counts.max(axis=None) == 1 or unvisited
    if individuals and seen_or_not and "visits" not in options:
        records["visit"] = i
        if "exposure" in efforts:  # that of a mean visit, as models multiply the two
            records["exposure"] /= np.bincount(rows.codes)[rows.codes[i]]
    roles = {side: counts.index.name} | {role: options[role] for role in efforts}
    said = "".join(f", {role}: {heading!r}" for role, heading in roles.items() if heading)
    origin = f"as a matrix, with {options.rows} in rows ({listing(rows.unique(), 2)}){said}"
    return records, {"origin": origin}


def _leave_out_headings(cells: pd.DataFrame, kept: list[np.ndarray], options: Options) -> None:
    """Leave out footnotes and subheadings: lines with a name only, where zeros are written out."""
    blank = (cells := cells.iloc[*kept]).to_numpy() == ""
    rows, columns = blank.all(axis=1) & ~cells.index.duplicated(False), blank.all(axis=0)
    if not blank[~rows][:, ~columns].any():
        for wanted, names, bare in zip(kept, cells.axes, (rows, columns), strict=True):
            wanted[wanted] = ~(bare & names.isin(leave_out(names[bare], options, True)))
    elif rows[-1] and cells.index[-1] not in options.keep:
        message = f"Read the last line, {cells.index[-1]!r}, as a species with no links."
        warnings.warn(f"{message} If it is a note, use drop=.", stacklevel=2)


def _as_numbers(cells: pd.DataFrame, options: Options) -> pd.DataFrame:
    if (text := is_text(cells)).any():
        if text[0].sum() > 3:
            raise ValueError(f"The matrix has several header rows, or notes beside it. {OWN_WAY}")
        i, j = np.argwhere(text)[0]
        raise ValueError(
            f"{cells.iat[i, j]!r}, in row {cells.index[i]!r} and column {cells.columns[j]!r}, is "
            "not a number. Leave out what is not a species with drop=. The rows' names must come "
            f"first. {OWN_WAY}"
        )
    # In a workbook whose zeros are written out, a blank is something else.
    blank = np.nan if options.typed and (cells == "0").any(axis=None) else 0
    return pd.DataFrame(np.where(cells == "", blank, to_numbers(cells, options)), *cells.axes)


def _refuse_summaries(counts: pd.DataFrame, individuals: bool, options: Options) -> None:
    """Stop at columns that are probably not species, though their names do not prove it."""
    values, suspect = counts.fillna(0).to_numpy(), matches(counts.columns, _SUSPECT).copy()
    fractional = (values % 1 != 0).any(axis=0)
    if 10 * fractional.sum() < len(fractional):  # means or rates beside a table of counts
        suspect[:3] |= fractional[:3]
        suspect[-3:] |= fractional[-3:]
    if individuals and (values.max(axis=0) == 1).any():  # beside 0/1 findings, a measurement or id
        suspect |= values.all(axis=0) & (values.max(axis=0) > 1)
    if (np.count_nonzero(values, axis=1) > 2).sum() > 1:  # sums that are no coincidence
        suspect |= np.isclose(2 * values, values.sum(axis=1, keepdims=True)).all(axis=0)
    if found := [name for name in counts.columns[suspect] if str(name) not in options.keep]:
        raise ValueError(
            f"{listing(found)} may not be species, but totals or other data (that side begins "
            f"{listing(counts.columns)}). List all that are not species in drop=, and any that "
            "are in keep=. A line with the numbers examined goes in visits=."
        )
