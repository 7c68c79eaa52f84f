"""Find the matrix in a table: its header, and the names of its rows."""

import re
from itertools import takewhile
from typing import Any

import pandas as pd

from fwtut._checks import listing
from fwtut._matching import SIDES
from fwtut.reading.columns import AS_RECORDS, SPECIES, candidates, find_column
from fwtut.reading.names import with_genus
from fwtut.reading.options import OWN_WAY, Options
from fwtut.reading.values import NA, NUMBER, are_ids, is_text, matches, reach, words

_CORNER = f"|id|no|species|sp|taxon|group( name)?|name|code|x|{SPECIES}( {SPECIES})?"
_ASK_NAMES = "Say which sides have names, with names='both', 'rows', 'columns' or 'none'."


def find_matrix(cells: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, bool]:
    """Return the matrix with its names, and whether its rows may be a species' individuals."""
    header, body = _split_header(cells, options)
    n_labels = _count_label_columns(header, body, options)
    labels, values, headings = body.iloc[:, :n_labels], body.iloc[:, n_labels:], header[:n_labels]
    _refuse_lists_of_links(header, n_labels, body, options)
    if options.rows is None:
        raise ValueError(
            f"A matrix does not say which side eats. Its rows begin {listing(body[0], 3)}. Pass "
            f"rows='consumers' or rows='resources'. {AS_RECORDS}"
        )
    rows, individuals = pd.Index(pd.RangeIndex(len(body))), False
    columns = pd.Index(header[n_labels:] if any(header) else pd.RangeIndex(values.shape[1]))
    if n_labels:
        chosen, individuals = _choose_label(headings, labels, options)
        rows = pd.Index(list(with_genus(headings, labels, chosen)), name=headings[chosen])
    if n_labels and any(header) and options.kind != "bipartite":
        columns = _named_as_rows(columns, rows, headings, labels, options)
    if not n_labels and options.kind == "food_web" and len(rows) == len(columns):
        rows = columns
    options.names_met.update(headings)
    individuals = individuals and rows.map(words).has_duplicates
    return values.set_axis(rows).set_axis(columns, axis=1), individuals


def _split_header(cells: pd.DataFrame, options: Options) -> tuple[list[str], pd.DataFrame]:
    """Skip titles, and return the header (blank if there is none) and the rows below it."""
    top = cells.iloc[:50]
    first, ends = _first_line_of_numbers(top), reach(top)
    width, filled = reach(cells.iloc[first:]).max(), (top != "").sum(axis=1)
    above = [i for i in range(first) if ends[i] >= max(width - 1, min(width, 2))]
    if options.names in {"rows", "none"}:
        above = []
    elif _starts_with_ids(cells.iloc[first:, :width], bool(above), options):
        above.append(first)
    if not above:
        return [""] * width, cells.iloc[first:, :width]
    at = above[-1]
    if at - 1 in above and ends[at - 1] == ends[at] and filled[at - 1] >= max(2, filled[at] - 1):
        raise ValueError(f"The matrix seems to have several header rows. {OWN_WAY}")
    header = list(cells.iloc[at, : ends[at]])
    has_corner = re.fullmatch(_CORNER, words(header[0])) and not are_ids(cells[0][at + 1 :])
    if len(header) == width - 1 and options.ragged and not has_corner:
        header.insert(0, "")  # R's write.table leaves out the corner
    header += [""] * (width - len(header))
    return header, cells.iloc[at + 1 :, : len(header)]


def _first_line_of_numbers(top: pd.DataFrame) -> int:
    text, ends, n_numbers = is_text(top), reach(top), matches(top, NUMBER).sum(axis=1)
    n_texts, ends_in_text = text[:, 1:].sum(axis=1), text[range(len(top)), ends - 1]
    is_data = (n_numbers > n_texts) | (~ends_in_text & (4 * n_numbers >= n_texts.clip(1)))
    is_data |= matches(top, NA).any(axis=1) & (n_texts == 0)
    widest = int((ends >= ends.max() - 1).argmax())
    is_data[:widest] &= is_data[widest]  # a short line such as "Year, 2019" above a header
    if not is_data.any():
        raise ValueError(
            f"Found no matrix of numbers below {listing(top.iloc[widest])}. Links must be numbers, "
            f"not marks such as 'x'. If the columns were not split, pass sep=. {AS_RECORDS}"
        )
    return int(is_data.argmax())


def _starts_with_ids(body: pd.DataFrame, has_line_above: bool, options: Options) -> bool:
    """Decide whether a first row of numbers is a header."""
    line, corner = body.iloc[0], list(takewhile(lambda cell: not cell.isdigit(), body.iloc[0]))
    ids = line[max(len(corner), 1) : reach(body[:1])[0]]
    headed = all(re.fullmatch(_CORNER, words(cell)) for cell in corner)
    could_be = len(ids) > 1 and are_ids(ids)
    if could_be and corner and headed and (any(corner) or body[0][1:].ne("").all()):
        return not has_line_above or len(corner) > 1
    if has_line_above or options.names:
        return not has_line_above
    if could_be and len(ids) > 2 and (is_text(body[[0, 1]]).any() or are_ids(body[0][1:])):
        raise ValueError(f"The first row, {listing(line)}, could be ids or counts. {_ASK_NAMES}")
    return False


def _count_label_columns(header: list[str], body: pd.DataFrame, options: Options) -> int:
    if options.names in {"columns", "none"}:
        return 0
    is_label = is_text(body.iloc[:, :12]).mean(axis=0) > 0.5
    for k, heading in enumerate(header[: int(is_label.argmax()) or 1] if any(header) else []):
        is_label[k] |= bool(re.fullmatch(_CORNER, words(heading)))
    is_label[0] |= options.names is not None
    if not is_label[0] and any(header) and len(body) > 2 and are_ids(body[0]):
        if not is_label[1:2].any():
            raise ValueError(f"The column {header[0]!r} could be ids or counts. {_ASK_NAMES}")
        is_label[0] = True
    return len(list(takewhile(bool, is_label)))


def _refuse_lists_of_links(header: list[str], n_labels: int, body: Any, options: Options) -> None:
    n_values, ends = body.shape[1] - n_labels, body.iloc[:, :2]
    numbered = n_values in (2, 3) and matches(ends, r"\d+").all() and not matches(ends, "0|1").all()
    headed = any(x <= {*map(words, header)} for x in [{"from", "to"}, {"source", "target"}])
    headed |= len(header) < 4 and all(candidates(header[:2], side) for side in SIDES)
    could_be = ((numbered and not n_labels) or headed) and not options.names
    has_sides = all(candidates(header[:n_labels], side) for side in SIDES)
    if could_be or has_sides or (n_labels > 1 and n_values == 1):
        raise ValueError(
            f"{listing(header if any(header) else body.iloc[0], 12)} could begin a list of links, "
            f"where rows= does not apply. {AS_RECORDS} If it is a matrix, give rows=. {_ASK_NAMES}"
        )


def _choose_label(headings: list[str], labels: pd.DataFrame, options: Options) -> tuple[int, bool]:
    """Return the label column that names the species, and whether it may repeat a name."""
    if (side := options.rows[:-1]) in options or len(candidates(headings, side)) == 1:
        return find_column(headings, side, options.get(side)), True
    plain, wordy = pd.Index(headings).map(words), is_text(labels).any(axis=0)
    if genus := [k for k in range(1, len(plain)) if "genus" in plain[k - 1] and "sp" in plain[k]]:
        return genus[0], False  # the epithet, which is completed from its genus
    if not (could_be := matches(plain, "species( name)?|taxon|scientific name") & wordy).any():
        could_be = wordy & ~matches(plain, "cla(ss)?|ord(er)?|fam(ily)?|gen|sp")
    if could_be.sum() > 1:
        raise ValueError(f"Which of {listing(headings)} names the species? Choose with {side}=.")
    return int(could_be.argmax()) if could_be.any() else len(headings) - 1, False


def _named_as_rows(
    columns: pd.Index, rows: pd.Index, headings: list[str], labels: pd.DataFrame, options: Options
) -> pd.Index:
    """Name columns that are headed by the rows' numbers, as in Ecopath, or as R spells them."""
    if len(rows) == len(columns) and all(map(_is_made_by_r, rows, columns)):
        return rows
    numbers = columns.str.replace(r"^[XV](?=\d+$)", "", regex=True)
    is_food_web = options.kind == "food_web" or {"prey", "predator"} <= {*words(headings).split()}
    ways = [ids.str.replace(r"^(\d+) .*", r"\1", regex=True) for _, ids in labels.items()]
    ways += [pd.Series(range(1, len(rows) + 1)).astype(str)] if is_food_web else []
    for ids in ways:
        if ids[ids != ""].is_unique and numbers.isin(ids[ids != ""]).all():
            if not is_food_web and len(columns) < len(rows) and numbers.str.isdigit().all():
                raise ValueError(
                    f"The columns {listing(columns, 3)} could be the rows with those numbers. Pass "
                    "kind='food_web' if they are, or kind='bipartite' if they are other species."
                )
            return numbers.map(dict(zip(ids, rows, strict=True)))
    return columns


def _is_made_by_r(name: str, heading: str) -> bool:
    dotted = re.sub(r"[^\w.]", ".", name)
    return bool(re.fullmatch(rf"X?{re.escape(dotted)}(\.\d+)?", heading)) and not name.isdigit()
