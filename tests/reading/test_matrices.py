import io
import zipfile

import numpy as np
import pandas as pd
import pytest

import fwtut as fw

COUNTS = pd.DataFrame(
    [[3, 0, 12], [1, 2, 0], [0, 5, 1], [1, 1, 7]],
    ["Apis mellifera", "Bombus sp.", "Syrphus", "Eristalis"],
    ["Aster alpinus", "Linum", "Piñol"],
)
CLEAN = COUNTS.to_csv(lineterminator="\n")


@pytest.fixture
def read(tmp_path):
    def read(content, name="web.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return fw.read_web(tmp_path / name, **{"rows": "consumers"} | options)

    return read


def assert_counts(web, expected=COUNTS):
    pd.testing.assert_frame_equal(
        web.counts, expected, check_names=False, check_index_type=False, check_column_type=False
    )


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": (COUNTS * 1.0).to_csv(sep=";", decimal=","),
    "tabs": COUNTS.to_csv(sep="\t"),
    "spaces and quotes": COUNTS.to_csv(sep=" ", quoting=2, index_label=False),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Latin-1": CLEAN.encode("latin-1"),
    "title": "Meadow survey\n# counted by hand\n\n" + CLEAN,
    "long citation": "Doe, A., Roe, B., Poe, C. and Low, D. Some Journal\n" + CLEAN,
    "header one short": CLEAN[1:],
    "corner": "pollinator" + CLEAN,
    "blank zeros": CLEAN.replace(",0", ","),
    "empty rows and columns": CLEAN.replace("\n", ",,\n,,,,,\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "exponents": COUNTS.astype(float).to_csv(float_format="%.1e"),
}


@pytest.mark.parametrize("form", SAME)
def test_forms_that_mean_the_same(read, form):
    assert_counts(read(SAME[form]))


def test_rows_must_be_declared(read):
    with pytest.raises(ValueError, match=r"'Apis mellifera'.*rows='consumers'"):
        read(CLEAN, rows=None)
    assert_counts(read(CLEAN, rows="resources"), COUNTS.T)


def test_no_names(read):
    wide, narrow = (table.to_csv(header=False, index=False) for table in (COUNTS.T, COUNTS))
    assert read(wide).counts.to_numpy().tolist() == COUNTS.T.to_numpy().tolist()
    with pytest.raises(ValueError, match="list of links"):  # three columns could be from, to, count
        read(narrow)
    assert read(narrow, names="none").counts.to_numpy().tolist() == COUNTS.to_numpy().tolist()


def test_numeric_ids(read):
    assert read(",1,2\n1,0,4\n2,1,0\n", kind="food_web").counts.loc["1", "2"] == 4
    with pytest.raises(ValueError, match="kind="):
        read(",1,2\n1,0,4\n2,1,0\n")
    unclear = "bee,1,2,3\nfly,0,1,0\nant,1,1,0\n"
    with pytest.raises(ValueError, match="names="):
        read(unclear)
    assert (read(unclear, names="rows").shape, read(unclear, names="both").shape) == (
        (3, 3),
        (2, 3),
    )


def test_a_header_of_ids_takes_the_names_of_the_rows(read):
    web = read("\t\t1\t7\n1\tcrab\t1\t1\n7\tsnail\t0\t0\n")
    assert (web.kind, web.counts.columns.tolist()) == ("food_web", ["crab", "snail"])


@pytest.mark.parametrize(
    "name", ["Total", "SUM", "Frequency of occurrences", "Num. of hosts sampled", 'Abundance"']
)
def test_named_totals_are_left_out_aloud(read, name):
    with pytest.warns(UserWarning, match="Left out"):
        assert_counts(read(COUNTS.assign(**{name: 99}).to_csv()))


def test_footnotes_are_left_out_aloud(read):
    with pytest.warns(UserWarning, match="Source"):
        assert_counts(read(CLEAN + "Source: our notebooks\n"))


def test_unnamed_totals_stop_the_reading(read):
    text = (
        pd.concat([COUNTS.T, COUNTS.sum(axis=1).to_frame("all").T])
        .assign(Vespa=[1, 1, 1, 3])
        .to_csv()
    )
    with pytest.raises(ValueError, match=r"'all'.*drop="):
        read(text)
    assert (read(text, drop="all").shape, read(text, keep="all").shape) == ((3, 5), (4, 5))
    with pytest.raises(ValueError, match="does not have"):
        read(text, drop=["all", "al"])
    with pytest.raises(ValueError, match="does not have"):
        read(text, keep=["all", "al"])


def test_na_is_not_zero(read):
    text = ",x1,x2\nbee,NA,1\nfly,0,1\n"
    with pytest.raises(ValueError, match=r"never seen.*never looked for"):
        read(text)
    assert read(text, na="unseen").visits is None
    assert read(text, na="unvisited").visits.to_numpy().tolist() == [[0, 1], [1, 1]]


def test_similar_names(read):
    text = ",x1,x2\nApis sp,1,0\napis  sp,2,1\n"
    with pytest.raises(ValueError, match="similar="):
        read(text)
    assert read(text, similar="merge").counts.to_numpy().tolist() == [[3, 1]]
    assert read(text, similar="keep").shape == (2, 2)
    with pytest.raises(ValueError, match=r"Duplicate names: 'bee'.*consumer="):
        read(",x1\nbee,1\nbee,2\n")


def test_thousands_or_decimals(read):
    text = ";x1;x2\nbee;1,200;0\nfly;2;1\n"
    with pytest.raises(ValueError, match="decimal="):
        read(text)
    assert [read(text, decimal=mark).counts.iloc[0, 0] for mark in ",."] == [1.2, 1200]


def test_workbooks(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "sites.xlsx") as book:
        COUNTS.to_excel(book, sheet_name="north", startrow=2, startcol=1)
        (COUNTS * 1.234).to_excel(book, sheet_name="south")
    with pytest.raises(ValueError, match=r"'north', 'south'.*sheet="):
        fw.read_web(path, rows="consumers")
    assert_counts(fw.read_web(path, rows="consumers", sheet="north"))
    assert_counts(fw.read_webs(path, rows="consumers")["south"], COUNTS * 1.234)


def test_a_web_of_life_zip(read):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in [
            ("README", "hello"),
            ("references.csv", "ID,Species\nM,3"),
            ("M_PL_1.csv", CLEAN),
        ]:
            archive.writestr(name, text)
    assert_counts(read(data.getvalue(), "download.zip"))


@pytest.mark.parametrize("frame", [COUNTS, COUNTS.reset_index(), COUNTS.rename_axis("pollinator")])
def test_data_frames(frame):
    assert_counts(fw.read_web(frame, rows="consumers"))


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("<graphml/>", "web.graphml", "read_graphml"),
        ("*Vertices 2", "web.net", "read_pajek"),
        ("", "web.csv", "empty"),
        ("not a workbook", "web.xlsx", "damaged"),
        (CLEAN.replace("12", "many"), "web.csv", "'many'"),
        (CLEAN.replace("12", "-1"), "web.csv", "Negative"),
        ("genus,a,b,c\nspecies,x,y,z\nbee,1,0,1\n", "web.csv", "several header rows"),
    ],
)
def test_refusals(read, content, name, message):
    with pytest.raises(ValueError, match=message):
        read(content, name)


def test_awkward_names_survive_a_round_trip_as_text(tmp_path):
    names = ["=SUM(A1)", "$5 <b>", "@home"]
    web = fw.Web(pd.DataFrame(np.eye(3, dtype=int), names, names))
    fw.write_table(web.counts, tmp_path / "out.csv")
    saved = pd.read_csv(tmp_path / "out.csv", header=None, dtype=str).to_numpy().ravel()
    assert not any(cell.startswith(("=", "@")) for cell in saved)
    assert_counts(fw.read_web(tmp_path / "out.csv", rows="consumers"), web.counts)


def test_a_workbook_s_error_cell_is_not_a_zero(tmp_path):
    COUNTS.replace(12, "#DIV/0!").to_excel(tmp_path / "web.xlsx")
    with pytest.raises(ValueError, match="na="):
        fw.read_web(tmp_path / "web.xlsx", rows="consumers")


def test_genus_and_species_columns(read):
    web = read("Genus,Species,x1,x2\nApis,alba,1,0\nBombus,alba,0,2\n")
    assert web.counts.index.tolist() == ["Apis alba", "Bombus alba"]


def test_a_blank_among_a_workbook_s_written_zeros_is_not_one_of_them(tmp_path):
    COUNTS.replace(12, np.nan).to_excel(path := tmp_path / "web.xlsx")
    with pytest.raises(ValueError, match="na="):
        fw.read_web(path, rows="consumers")
    with pytest.warns(UserWarning, match="seen or not"):
        web = fw.read_web(path, rows="consumers", na="unvisited")
    assert web.visits.iloc[0].tolist() == [1, 1, 0]
    COUNTS.replace(0, np.nan).to_excel(path)
    assert_counts(fw.read_web(path, rows="consumers"))
