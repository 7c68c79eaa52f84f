"""Files in the forms that GloBI, R, igraph, Ecopath and parasitologists write."""

import re
import unicodedata
from pathlib import Path
from zipfile import ZipFile

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import fwtut as fw

FILES = Path(__file__).parent / "misread"
GLOBI = {"consumer": "sourceTaxonName", "resource": "targetTaxonName"}
SNAKE = {"consumer": "source_taxon_name", "resource": "target_taxon_name"}
FISH = {("fluke", "perch"): 12, ("louse", "perch"): 3, ("fluke", "pike"): 2}


def links(web):
    return web.counts.stack().loc[lambda count: count > 0].to_dict()


def ones(text):
    return {tuple(pair.split(">")): 1 for pair in text.split(", ")}


@pytest.fixture
def file(tmp_path):
    def file(content, name="web.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return file


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("globi_mixed_direction.csv", SNAKE, ones(
            "Lutra lutra>Salmo trutta, Salmo trutta>Gammarus pulex, Cottus gobio>Gammarus pulex, "
            "Lutra lutra>Cottus gobio")),
        ("tsv_open_quote.tsv", GLOBI,
            ones("pike>roach, pike>perch, perch>roach, otter>pike, otter>eel")),
        ("genus_apart.csv", {}, {("Bombus terrestris", "Salix alba"): 2,
            ("Andrena fulva", "Sinapis alba"): 1, ("Andrena fulva", "Salix alba"): 4}),
        ("r_make_names_foodweb.csv", {"rows": "resources", "similar": "merge"}, ones(
            "Cod (adult)>Cod (adult), Cod (adult)>Sand-eel, Cod (adult)>Krill, Sand-eel>Krill")),
        ("r_make_names_foodweb.csv", {"rows": "resources"}, ones(
            "Cod (adult)>Cod (adult), Cod (adult)>Sand-eel, Cod (adult)>Krill, Sand-eel>Krill")),
        ("edgelist_no_header.txt", {"consumer": 1, "resource": 0, "kind": "food_web"},
            ones("2>0, 3>0, 3>1, 4>2, 4>3, 4>4")),
        ("edgelist_names_no_header.csv", {"consumer": 0, "resource": 1},
            ones("bee>aster, bee>flax, fly>flax, moth>mint")),
        ("guts_with_id.csv", {"rows": "consumers"},
            {("stonefly", "midge"): 3} | ones("stonefly>mayfly, alderfly>mayfly, alderfly>worm")),
        ("interactions.tsv.gz", {}, ones("pike>roach, perch>roach")),
        ("infected_examined.csv", {"visits": "n"}, FISH),
        ("infected_examined.csv", {"count": "infected"}, FISH),
    ],
)  # fmt: skip
def test_the_right_links(name, options, expected):
    assert links(fw.read_web(FILES / name, **options)) == expected


@pytest.mark.parametrize(
    ("name", "options", "question"),
    [
        ("edgelist_no_header.txt", {}, "consumer=0, resource=1"),
        ("edgelist_no_header.txt", {"rows": "resources"}, "consumer=0, resource=1"),
        ("edgelist_names_no_header.csv", {}, "consumer=0, resource=1"),
        ("edgelist_names_no_header.csv", {"consumer": "bee", "resource": "aster"}, "consumer=0"),
        ("error_cell.xlsx", {"rows": "resources"}, "na="),
        ("infected_examined.csv", {}, "'infected', 'n'.*count="),
        ("infected_examined.csv", {"visit": "n"}, "visits='n'"),
        ("infected_examined.csv", {"visits": "n", "rows": "consumers"}, "rows= does not apply"),
        ("infected_examined.csv", {"visits": "n", "sheet": "a"}, "sheet= does not apply"),
        ("infected_examined.csv", {"visits": "n", "dayfirst": True}, "dayfirst= does not apply"),
        ("guts_with_id.csv", {"rows": "consumers", "count": "n"}, "count= does not apply"),
        ("error_cell.xlsx", {"rows": "resources", "sep": ","}, "sep= does not apply"),
    ],
)
def test_the_right_question(name, options, question):
    with pytest.raises(ValueError, match=question):
        fw.read_web(FILES / name, **options)


def test_a_refuted_claim_is_no_link():
    with pytest.warns(UserWarning, match="refuted"):
        assert links(fw.read_web(FILES / "globi_refute.tsv", **GLOBI)) == ones(
            "Lutra lutra>Salmo salar"
        )


def test_an_interaction_with_no_direction_must_be_settled(file):
    path = file(
        (FILES / "globi_mixed_direction.csv").read_text() + "Lutra lutra,adjacentTo,Alnus\n"
    )
    with pytest.raises(ValueError, match=r"drop=\['adjacentTo'\]"):
        fw.read_web(path, **SNAKE)
    assert fw.read_web(path, drop=["adjacentTo"], **SNAKE).n_links == 4


def test_pipes_inside_a_tab_separated_file():
    assert fw.read_web(FILES / "tsv_taxon_paths.tsv", **SNAKE).n_links == 26


def test_an_open_quote_in_a_csv_file_is_refused(file):
    with pytest.raises(ValueError, match="quote"):
        fw.read_web(file('predator,prey,note\na,x,"one\nb,y,two\nc,z,three"\nd,x,four\n'))


def test_the_number_examined_covers_pairs_without_a_record():
    web = fw.read_web(FILES / "infected_examined.csv", visits="n")
    assert web.visits.loc["louse"].to_dict() == {"perch": 40, "pike": 9}
    assert "visits: 'n', count: 'infected'" in repr(web)
    guts = fw.read_web(FILES / "guts_with_id.csv", rows="consumers").visits
    assert guts["worm"].to_dict() == {"stonefly": 3, "alderfly": 2}


def test_the_number_examined_in_a_matrix(file):
    web = fw.read_web(
        file("host,n,fluke,louse\nperch,40,12,3\npike,9,2,0\n"), rows="resources", visits="n"
    )
    assert (links(web), web.visits.loc["louse"].tolist()) == (FISH, [40, 9])
    assert "resource: 'host', visits: 'n'" in repr(web)


@pytest.mark.parametrize("options", [{}, {"names": "both"}])
def test_ecopath(options):
    with pytest.warns(UserWarning, match="Sum"):
        web = fw.read_web(
            FILES / "ewe_diet.csv", rows="resources", drop=["Import", "(1 - Sum)"], **options
        )
    assert (web.kind, list(web.counts.index)) == ("food_web", ["Seal", "Cod", "Krill"])
    assert web.counts.loc["Seal", "Cod"] == 0.6


def test_graphs_from_other_tools():
    edges = pd.read_csv(FILES / "nx_visits_attribute.csv")
    graph = nx.from_pandas_edgelist(edges, "plant", "pollinator", True, nx.DiGraph)
    with pytest.raises(ValueError, match=r"'visits'.*count="):
        fw.read_web(graph)
    web = fw.read_web(graph, count="visits", kind="bipartite")
    assert (web.shape, web.counts.sum(axis=None)) == ((2, 2), 10)
    web = fw.read_web(nx.read_graphml(FILES / "igraph_names.graphml"))
    assert links(web) == {("snail", "alga"): 4, ("crab", "snail"): 2}
    with pytest.raises(ValueError, match="date= does not apply"):
        fw.read_web(graph, count="visits", date="day")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("utf-8", "Açaí,é"),
        ("cp1250", "čmelák zemní,Žluťucha"),
        ("cp1252", "Éristale,Açaí"),
        ("mac-roman", "Épervière,Trèfle blanc"),
    ],
)
def test_encodings(file, encoding, names):
    web = fw.read_web(file(f"Pollinator,Plant\nbee,aster\n{names}\n".encode(encoding)))
    assert tuple(names.split(",")) in links(web)
    assert fw.read_web(FILES / "utf8_read_as_cp1252.csv").counts.columns[-1] == "Açaí"


@pytest.mark.parametrize(
    ("encoding", "names"), [("cp1252", "Piñol,Müller"), ("mac-roman", "Löwenzahn,Gänseblümchen")]
)
def test_a_doubtful_encoding_is_offered(file, encoding, names):
    path = file(f"Pollinator,Plant\nbee,aster\n{names}\n".encode(encoding))
    with pytest.raises(ValueError, match=f"'{encoding}'.*encoding="):
        fw.read_web(path)
    assert tuple(names.split(",")) in links(fw.read_web(path, encoding=encoding))


def test_two_forms_of_one_accent_are_one_species(file):
    text = f"Pollinator,Plant\nbee,Açaí\nbee,{unicodedata.normalize('NFD', 'Açaí')}\n"
    assert links(fw.read_web(file(text))) == {("bee", "Açaí"): 2}


def test_timestamps_keep_their_local_date(file):
    webs = fw.read_webs(FILES / "timestamps_utc.csv", by="date:month")
    assert {name: web.n_links for name, web in webs.items()} == {"2024-05": 2, "2024-11": 1}
    text = "when,pollinator,plant\n2024-05-31T23:30:00-07:00,bee,flax\n2024-06-01 00:10+02,bee,flax"
    text += "\n20240731T233000+0200,bee,flax\nSat Aug 31 23:30:00 CEST 2024,bee,flax"
    assert fw.read_web(file(text), date="when").records["date"].dt.month.tolist() == [5, 6, 7, 8]


def test_empty_sheets_are_passed_over():
    path = FILES / "empty_extra_sheets.xlsx"
    assert (
        [web.n_links for web in fw.read_webs(path).values()] == [fw.read_web(path).n_links] == [3]
    )


@pytest.mark.parametrize("stray", ["AN1048576", "XFD1048576"])
def test_a_stray_cell_far_away_is_named(tmp_path, stray):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[stray] = "predator", "x"
    book.save(tmp_path / "web.xlsx")
    with pytest.raises(ValueError, match="row 1048576, past the limit"):
        fw.read_web(tmp_path / "web.xlsx")


def test_write_table_writes_a_real_workbook(tmp_path):
    table = pd.DataFrame([[1, 0], [2, 3]], ["=bee", "fly"], ["aster", "flax"])
    fw.write_table(table, tmp_path / "web.xlsx")
    assert openpyxl.load_workbook(tmp_path / "web.xlsx").active["A2"].data_type == "s"
    assert links(fw.read_web(tmp_path / "web.xlsx", rows="consumers")) == links(fw.Web(table))


def test_dates_sites_masses_and_traits_come_with_the_records(file):
    path = file(
        "day,lake,predator,prey,n,g\n2024-05-01,A,pike,roach,2,900\n2024-05-02,A,pike,,0,1100\n"
        "2024-05-01,B,pike,roach,1,500\n2024-05-01,B,pike,roach,1,500\n"
    )
    traits = file("Species;family;length\npike;Esocidae;40,5\nroach;Cyprinidae;\n", "traits.csv")
    web = fw.read_web(path, date="day", site="lake", count="n", traits=traits)
    assert web.records["count"].tolist() == [2, 0, 1, 1]
    assert web.traits.loc["pike"].tolist() == ["Esocidae", 40.5]
    lakes = fw.read_webs(path, by="lake", mass="g")
    assert [lake.consumer_mass["pike"] for lake in lakes.values()] == [1000, 500]
    visits = fw.read_web(path, visit=["lake", "day"], visited="web", count="n")
    assert (visits.counts.iat[0, 0], visits.visits.iat[0, 0]) == (2, 3)


def test_positions_in_a_data_frame_leave_its_header_out():
    frame = pd.DataFrame({"bee": ["a", "b"], "flower name": ["x", "x"]})
    assert links(fw.read_web(frame, consumer=0, resource=1)) == ones("a>x, b>x")


def test_a_body_weight_is_not_a_count(file):
    with pytest.raises(ValueError, match=r"'Weight'.*count="):
        fw.read_web(file("predator,prey,Weight\npike,roach,900\n"))


REAL = {
    "r_write_table_edges.txt": {},
    "semicolon_decimal_comma_edges.csv": {"resource": "Plant species name", "na": "unseen"},
    "gephi_edges.csv": {"consumer": "Source", "resource": "Target", "kind": "bipartite"},
    "sierras_sheets.xlsx": {"sheet": "Metaweb", "rows": "resources"},
    "cecropia_totals.txt": {"rows": "consumers", "drop": ["totvis", "totbic", "sde"]},
    "globi_interactions.tsv": GLOBI,
}


@pytest.mark.filterwarnings("ignore:Left out")
def test_webs_as_their_authors_saved_them(test_data):
    for row in pd.read_csv(test_data / "files/expected.csv").itertuples():
        path, options = test_data / "files" / row.file, REAL.get(row.file, {"rows": row.rows_are})
        if path.suffix == ".xls":
            with pytest.raises(ValueError, match="several header rows"):
                fw.read_web(path, sheet="ino_matr", **options)
            continue
        web = fw.read_web(path, **options)
        assert sorted(web.shape) == sorted([row.rows, row.columns]), row.file
        assert (web.n_links, web.counts.sum(axis=None)) == (
            row.links,
            pytest.approx(row.total, 1e-4),
        )


@pytest.mark.parametrize(
    "cell", ['<c t="n" r="AN1048576"><v>1</v></c>', '<c r="AN1048576">\n <v>1</v></c>']
)
def test_a_stray_cell_is_found_however_the_sheet_is_spelt(tmp_path, cell):
    openpyxl.Workbook().save(tmp_path / "empty.xlsx")
    with ZipFile(tmp_path / "empty.xlsx") as old, ZipFile(tmp_path / "web.xlsx", "w") as new:
        for name in old.namelist():
            row = f'<sheetData><row r="1048576">{cell}</row></sheetData>'
            new.writestr(
                name, re.sub("<sheetData ?(/>|></sheetData>)", row, old.read(name).decode())
            )
    with pytest.raises(ValueError, match="past the limit"):
        fw.read_web(tmp_path / "web.xlsx")
