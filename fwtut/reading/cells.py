"""From bytes to a table: a grid of text cells, with no meaning attached yet."""

import csv
import gzip
import io
import re
import zipfile
import zlib
from os import PathLike
from pathlib import Path
from typing import Any

import chardet
import clevercsv
import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from fwtut._checks import MAX_CELLS, check_choice, check_size, listing
from fwtut.reading.options import OWN_WAY, Options, clean
from fwtut.reading.values import reach

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_GRAPHS = {".graphml": "graphml(path)", ".gml": "gml(path, label='id')", ".gexf": "gexf(path)"}
_GRAPHS |= dict.fromkeys([".net", ".paj"], "pajek(path)")
_USUAL = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_RARE = ["cp1250", "cp1251", "cp932", "mac-roman"]
_FILLED = r'<(?:\w+:)?c\s[^>]*?\br="([A-Z]+)(\d+)"[^>/]*>\s*<[^/]'
_UNCALCULATED = r'<c r="(\w+)"(?![^>]*t="str")[^>]*><f>[^<]*</f>(<v ?/>|<v></v>|</c>)'
_TWO_LINES = re.compile(r'"(?<=\t")[^"\t\n]*\n[^"\t]*"(?![^\t\n])')  # in one quoted cell
_MAX_BYTES, _MAX_SHEET_CELLS = 10 * MAX_CELLS, 20_000_000


def read_sheets(source: Any, options: Options) -> dict[str, pd.DataFrame]:
    """Return the cells of each wanted sheet of a workbook or file of a zip, or of the one table."""
    try:
        is_frame = isinstance(source, pd.DataFrame)
        sheets = {"": _from_frame(source, options)} if is_frame else _from_file(source, options)
    except (CalamineError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise ValueError(f"The file is damaged, or not what its ending says: {error}") from None
    filled = {name: cells for name, raw in sheets.items() if not (cells := _tidy(raw)).empty}
    if not filled:
        raise ValueError("The source is empty, or holds no table.")
    return filled


def _tidy(raw: Any) -> pd.DataFrame:
    """Clean every cell, and leave out empty rows and columns."""
    codes, texts = pd.factorize((grid := np.array(raw, object, ndmin=2)).ravel())
    texts = [re.sub(r"^(-?\d+)\.0$", r"\1", clean(x)) for x in texts]  # an id may be a float
    cleaned, codes = np.array([*texts, ""], object), codes.reshape(grid.shape)
    filled = (cleaned != "")[codes]
    return pd.DataFrame(cleaned[codes[filled.any(axis=1)][:, filled.any(axis=0)]], dtype=object)


def _from_frame(frame: pd.DataFrame, options: Options) -> np.ndarray:
    options.refuse("sheet sep encoding", "a DataFrame")
    options.typed = True
    check_size(*frame.shape)
    if frame.columns.nlevels > 1:
        raise ValueError("The columns have several levels. Give each column one name.")
    no_index, no_header = (isinstance(x, pd.RangeIndex) and not x.name for x in frame.axes)
    if options.rows and (no_header or not no_index):
        options.setdefault("names", "none" if no_index else "rows" if no_header else "both")
    if not no_header and isinstance(options.consumer, int):
        options.setdefault("names", "columns")
    if any(frame.index.names) or frame.index.nlevels > 1 or (options.rows and not no_index):
        frame = frame.reset_index(allow_duplicates=True)
    cells = frame.astype(str).to_numpy(object, na_value="NA")
    if no_header and (options.names in {"rows", "none"} if options.rows else no_index):
        return cells
    return np.vstack([frame.columns.map(str), cells])


def _from_file(source: Any, options: Options) -> dict[str, Any]:
    if not isinstance(source, str | PathLike):
        raise TypeError(f"Expected a path, a DataFrame or a graph, not {type(source).__name__}.")
    path = Path(source).expanduser()
    _check_bytes(path.stat().st_size)
    if (suffix := path.suffix.lower()) in _GRAPHS:
        raise ValueError(f"Use NetworkX first: fw.read_web(networkx.read_{_GRAPHS[suffix]}).")
    if suffix in _WORKBOOKS:
        return _from_workbook(path, options)
    if suffix != ".zip":
        options.refuse("sheet", "a text file")
        return {"": _from_text((gzip.open if suffix == ".gz" else open)(path, "rb"), options)}
    with zipfile.ZipFile(path) as archive:
        tables = {  # Web of Life adds its references, and macOS hidden files
            name[:-4]: name
            for name in archive.namelist()
            if re.fullmatch(r"(?i)(.*/)?(?!\.|readme\.|references\.)[^/]*\.(csv|tsv|txt)", name)
        }
        return {k: _from_text(archive.open(tables[k]), options) for k in _wanted(tables, options)}


def _wanted(sheets: Any, options: Options) -> list[str]:
    for name in options.sheet:
        check_choice("sheet", name, list(sheets))
    return options.sheet or list(sheets)


def _check_bytes(size: int) -> None:
    if size > _MAX_BYTES:
        raise ValueError(f"The file, once unpacked, is past the limit of {_MAX_BYTES:,} bytes.")


def _from_workbook(path: Path, options: Options) -> dict[str, list[list[str]]]:
    options.refuse("sep encoding", "a workbook")
    options.typed = True
    if path.suffix.lower() in {".xlsx", ".xlsm"}:
        with zipfile.ZipFile(path) as archive:
            for name in filter(re.compile(r"xl/worksheets/.*\.xml$").match, archive.namelist()):
                _check_bytes(archive.getinfo(name).file_size)
                _inspect_sheet(archive.read(name).decode("latin-1"))
    book, sheets = CalamineWorkbook.from_path(path), {}
    for name in _wanted(book.sheet_names, options):
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        check_size(sheet.height, sheet.width)
        rows = sheet.to_python(preserve_errors=True)
        sheets[name] = [list(map(_as_text, row)) for row in rows if row.count("") < len(row)]
    return sheets


def _as_text(cell: object) -> str:
    return "NA" if type(cell).__name__ == "CellError" else str(cell)  # such as #N/A or #DIV/0!


def _inspect_sheet(xml: str) -> None:
    """Look for what loading would hide or choke on, since it fills in every cell up to the last."""
    from openpyxl.utils import column_index_from_string

    places = re.findall(_FILLED, xml) or [("A", "1")]
    width, height = max(column_index_from_string(c) for c, _ in places), int(places[-1][1])
    if width * height > _MAX_SHEET_CELLS:
        raise ValueError(
            f"A sheet reaches to column {width} and row {height}, past the limit of "
            f"{_MAX_SHEET_CELLS:,} cells. Is there a stray cell far away? Ctrl+End finds it."
        )
    if cell := re.search(_UNCALCULATED, xml):
        raise ValueError(f"The formula in {cell[1]} was never calculated. Open and save the file.")


def _from_text(file: Any, options: Options) -> Any:
    with file:
        _check_bytes(len(data := file.read(_MAX_BYTES + 1)))
    text = re.sub("\r\n?", "\n", _decode(data, options.encoding).removeprefix("\ufeff"))
    if "\0" in text:
        raise ValueError(f"This holds binary data, and is not text, a workbook or a zip. {OWN_WAY}")
    if not (lines := list(filter(str.strip, text.split("\n")))):
        return []
    sep = options.sep or _separator(lines)
    widths = {len(line.split()) if sep == " " else line.count(sep) + 1 for line in lines}
    check_size(len(lines), width := max(widths))
    options.ragged |= len(widths) > 1
    rules: Any = {"sep": r"\s+" if sep == " " else sep, "names": range(width), "na_filter": False}
    if sep == "\t":  # databases write quotes into such text as they are, unpaired ones too
        rules["quoting"] = csv.QUOTE_NONE
        text = _TWO_LINES.sub(lambda cell: " ".join(cell[0].split()), text)
    try:
        cells = pd.read_csv(io.StringIO(text), dtype=object, skipinitialspace=sep != "\t", **rules)
    except pd.errors.ParserError as error:
        raise ValueError(f"Could not split at {sep!r}. Check quotes, or sep=. {error}") from None
    if sep == "\t" and '"' in text:
        return cells.replace(r'^\s*"(.*)"\s*$', r"\1", regex=True).replace('""', '"', regex=True)
    if len(cells) < len(lines):  # a quoted cell may hold several lines, but not whole records
        in_a_record = max(reach(cells[-1:])[0] - 1, 1)
        for cell in pd.unique(cells.to_numpy().ravel()):
            if any(line.count(sep) >= in_a_record for line in cell.split("\n")[1:]):
                raise ValueError(f"The quote before {cell[:40]!r} is not closed. Remove it.")
    return cells


def _separator(lines: list[str]) -> str:
    # The first line is usually the header, but a run of comments below it could mislead.
    sample = [line[:1000] for line in lines[:1] + lines[1:200][-24:]]
    tabbed = 2 * sum("\t" in line.strip(" ") for line in sample) > len(sample)
    dialect = clevercsv.Sniffer().sniff("\n".join(sample), "\t" if tabbed else ",;| ")
    if dialect is None or not dialect.delimiter:
        raise ValueError("Could not tell what separates the columns. Say so with sep=.")
    return dialect.delimiter


def _decode(data: bytes, given: str | None) -> str:
    rules: Any = {"include_encodings": _USUAL + _RARE, "compat_names": False}
    found = chardet.detect_all(data, ignore_threshold=True, max_bytes=len(data) + 1, **rules)
    # A few accents prove little. The usual encodings get the benefit of the doubt, and no other is
    # taken unasked while one of them is possible.
    usual = [x["encoding"] for x in found if x["encoding"] in _USUAL][:1]
    likely = [x["encoding"] for x in found if x["confidence"] >= 0.85 * found[0]["confidence"]]
    if not given and not set(usual) & set(likely) and len(likely + usual) > 1:
        raise ValueError(f"The text could be in {listing(likely + usual)}. Choose with encoding=.")
    try:
        return data.decode(given or (usual + likely)[0] or "utf-8")
    except (LookupError, UnicodeDecodeError) as error:
        raise ValueError(f"Could not read this as text; check encoding=. {error}") from None
