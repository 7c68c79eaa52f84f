"""Files that a guess would misread: each gets a question, and the answer gives the right web."""

import networkx as nx
import openpyxl
import pandas as pd
import pytest

import fwtut as fw

RESOURCES, CONSUMERS = {"rows": "resources"}, {"rows": "consumers"}
ENDS = {"consumer": "source", "resource": "target"}
DIET = "Seal>Cod:0.8 Seal>Krill:0.2 Cod>Krill:1"
EATEN = "otter>trout:1 trout>shrimp:1"


@pytest.fixture
def read(tmp_path):
    def read(lines, **options):
        (tmp_path / "web.csv").write_text(lines.replace(" / ", "\n"), "utf-8")
        return fw.read_web(tmp_path / "web.csv", **options)

    return read


def links(web):
    return " ".join(f"{c}>{r}:{n:g}" for (c, r), n in web.counts.stack().items() if n)


@pytest.mark.parametrize(
    ("lines", "options", "question", "answer", "expected"),
    [
        ("host,parasite,status / perch,fluke,positive / perch,louse,negative", {},
            "count=", {"count": "status"}, "fluke>perch:1"),
        ("host,parasite,infected / perch,fluke,Y / perch,louse,N", {},
            "count=", {"count": "infected"}, "fluke>perch:1"),
        ("predator,Length (mm),midge / trout,120,1 / trout,135,1 / perch,98,0", CONSUMERS,
            "Length.*drop=", {"drop": "Length (mm)"}, "trout>midge:2"),
        ("predator,Taille,midge / trout,120,1 / trout,135,1 / perch,98,0", CONSUMERS,
            "Taille.*drop=", {"drop": "Taille"}, "trout>midge:2"),
        ("No,Group,X1,X2 / 1,Seal,0,0 / 2,Cod,0.8,0 / 3,Krill,0.2,1", RESOURCES,
            "kind=", {"kind": "food_web"}, DIET),
        (",V1,V2,V3 / 1,0,1,1 / 2,0,0,1 / 3,0,0,0", RESOURCES,
            "kind=", {"kind": "food_web"}, "2>1:1 3>1:1 3>2:1"),
        (",Apis,Bombus,NA / Salix,3,0,1 / Rosa,0,2,0 / NA,0,1,4", RESOURCES,
            "'NA'.*drop=", {"drop": "NA"}, "Apis>Salix:3 Bombus>Rosa:2"),
        ("plant,pollinator / Salix,Apis / Rosa,#REF!", {},
            r"drop=\['#REF!'\]", {"drop": ["#REF!"]}, "Apis>Salix:1"),
        (",trout,trout.1 / midge,1,1 / mayfly,0,1", RESOURCES,
            "similar=", {"similar": "merge"}, "trout>midge:2 trout>mayfly:1"),
        ("plant,Apis,Bombus / Acer,NA,NA / Salix,3,0 / Rosa,0,2", RESOURCES,
            "na=", {"na": "unseen"}, "Apis>Salix:3 Bombus>Rosa:2"),
        ("predator,midge,mayfly / trout,1,0 / trout,NA,1", CONSUMERS,
            "na=", {"na": "unseen"}, "trout>midge:1 trout>mayfly:1"),
        ("fish,midge,mayfly / trout,1,0 / trout,1,1", CONSUMERS,
            "consumer=", {"consumer": "fish"}, "trout>midge:2 trout>mayfly:1"),
        (",source,target,weight / 0,1,2,5 / 1,1,3,1", RESOURCES,
            "list of links", ENDS | {"rows": None}, "1>2:5 1>3:1"),
        ("sourceTaxonName,targetTaxonName / otter,trout", {"consumer": 0, "resource": 1},
            "names='columns'", {"names": "columns"}, "otter>trout:1"),
        ("ID,Family,Species,midge,mayfly / f1,Salmonidae,trout,1,0 / f2,Salmonidae,trout,1,1",
            CONSUMERS, "consumer=", {"consumer": "Species"}, "trout>midge:2 trout>mayfly:1"),
        ("Espèce,Auteur,flax,mint / Apis,L.,1,0 / Bombus,Fabr.,0,2", CONSUMERS,
            "consumer=", {"consumer": "Espèce"}, "Apis>flax:1 Bombus>mint:2"),
        ("Insect,flax,mint, / bee,1,0,1 / fly,2,3,5", CONSUMERS,
            r"drop=\[''\]", {"drop": ""}, "bee>flax:1 fly>flax:2 fly>mint:3"),
        ("host,No. examined,fluke,louse / perch,40,12,3", RESOURCES,
            "visits=", {"visits": "No. examined"}, "fluke>perch:12 louse>perch:3"),
        ("source,interactionTypeName,target / otter,interactsWith,trout", ENDS,
            "keep=", {"keep": "interactsWith"}, "otter>trout:1"),
        ("Predator,Stomach,midge / trout,1,1 / trout,2,0", CONSUMERS,
            "'Stomach'.*drop=", {"drop": "Stomach"}, "trout>midge:1"),
        ("host_id,species,parasite / H1,perch,fluke / H2,perch,fluke", {},
            "resource=", {"resource": "species"}, "fluke>perch:2"),
        ("alga snail {'weight': 2} / snail crab {'weight': 3}", {"consumer": 1, "resource": 0},
            "'3'.*count=", {"count": 3}, "snail>alga:2 crab>snail:3"),
        ("plant,pollinator,visits/plot / flax,bee,3", {},
            "count=", {"count": "visits/plot"}, "bee>flax:3"),
    ],
)  # fmt: skip
def test_the_answer_gives_the_right_web(read, lines, options, question, answer, expected):
    with pytest.raises(ValueError, match=question):
        read(lines, **options)
    assert links(read(lines, **options | answer)) == expected


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize(
    ("lines", "options", "expected"),
    [
        ("PlantGenus,PlantSpecies,Pollinator / Salix,alba,bee / Sinapis,alba,bee / Rosa,,bee", {},
            "bee>Salix alba:1 bee>Sinapis alba:1 bee>Rosa:1"),
        ("Prey \\ predator,1,2 / Seal,0,0 / Cod,0.8,0 / Krill,0.2,1", RESOURCES, DIET),
        (",Prey \\ predator,1,2 / 1,Seal,, / 2,Cod,0.8, / 3,Krill,0.2,1 / 4,Import,0.1, / "
            "5,Sum,1,1 / 6,(1 - Sum),0,0", RESOURCES, DIET),
        (",X,Prey...predator,X1,X2 / 1,1,Seal,0,0 / 2,2,Cod,0.8,0 / 3,3,Krill,0.2,1", RESOURCES,
            DIET),
        ("source,relation,target / otter,eats,trout / shrimp,eaten by,trout", ENDS, EATEN),
        ("otter eats trout / shrimp eatenBy trout", {"consumer": 2, "resource": 0}, EATEN),
        ("source,target,isNegated / otter,trout,false / trout,otter,true / trout,shrimp,false",
            ENDS, EATEN),
        ("% asym unweighted / % 2 3 / otter trout / trout shrimp", {"consumer": 0, "resource": 1},
            EATEN),
        ("predator,prey,note / otter,trout,eats / trout,shrimp,small", {}, EATEN),
        ("Species,Author,flax,mint / Apis,L.,1,0 / Bombus,Fabr.,0,2", CONSUMERS,
            "Apis>flax:1 Bombus>mint:2"),
        ('"species" "flax" "mint" / "1" "bee" 1 0 / "2" "fly" 0 3', CONSUMERS,
            "bee>flax:1 fly>mint:3"),
        ("alga,snail,crab / 0,1,0 / 0,0,1 / 0,0,0", RESOURCES | {"kind": "food_web"},
            "snail>alga:1 crab>snail:1"),
        ("source_genus,source_species,interaction,target_genus,target_species / "
            "Lutra,lutra,eats,Salmo,trutta / Gammarus,pulex,eatenBy,Salmo,trutta",
            {"consumer": "source_species", "resource": "target_species"},
            "Lutra lutra>Salmo trutta:1 Salmo trutta>Gammarus pulex:1"),
        ("plant_genus,plant_species,pollinator / Salix,Alba,bee / Sinapis,Alba,bee", {},
            "bee>Salix Alba:1 bee>Sinapis Alba:1"),
        ("Genus,Plant / Bombus,Salix / Andrena,Salix / Andrena,flax", {"consumer": "Genus"},
            "Bombus>Salix:1 Andrena>Salix:1 Andrena>flax:1"),
        ("predator,prey / 1,0 / 2,0", {}, "1>0:1 2>0:1"),
        (",Fish..10.cm,Fish..10.cm.1 / Fish <10 cm,0,1 / Fish >10 cm,0,0",
            RESOURCES | {"similar": "keep"}, "Fish >10 cm>Fish <10 cm:1"),
        (",Prey \\ predator,1,2 / 1,Seal,, / 2,Cod,0.8, / 3,Krill,0.2,1 / ,Import,0.1,",
            RESOURCES, DIET),
        ("source,path,target" + " / otter,Animalia | Chordata | Mammalia | Lutra,trout" * 40, ENDS,
            "otter>trout:40"),
        ("predator,prey / 1,2.0 / 2,3.0", {"kind": "food_web"}, "1>2:1 2>3:1"),
        ("Apis mellifera, worker\tSalix alba / Bombus lucorum, queen\tRosa canina",
            {"consumer": 0, "resource": 1},
            "Apis mellifera, worker>Salix alba:1 Bombus lucorum, queen>Rosa canina:1"),
        ('predator\tprey\tnote / otter\ttrout\t"seen / twice" / trout\tshrimp\tok', {}, EATEN),
        ("# a few words on the data / " * 20 + "predator,prey" + " / otter,trout" * 30, {},
            "otter>trout:30"),
    ],
)  # fmt: skip
def test_what_needs_no_question(read, lines, options, expected):
    assert links(read(lines, **options)) == expected


@pytest.mark.parametrize(
    ("lines", "options", "message"),
    [
        ("host,parasite,n,prevalence / perch,fluke,40,0.3", {}, "prevalence must first"),
        ("host,parasite,n,prevalence / perch,fluke,40,30%", {}, "prevalence must first"),
        ("host,parasite,n,prevalence / perch,fluke,40,30", {"visits": "n"}, "must first"),
        ("host,parasite,n,infected (%) / perch,fluke,40,12 (30.0)", {}, "count="),
        ("predator,prey / a,b", {"names": "none"}, "needs positions"),
        ("host,parasite,infected/examined / perch,fluke,12/40", {}, "count="),
        (",,Apis,Bombus / ,,mellifera,lucorum / Salix,alba,3,0", RESOURCES, "several header"),
        (
            "source,interactionTypeId,target / a,RO_0002470,b / c,RO_0002471,b",
            ENDS,
            "which species",
        ),
        ("a,b,c,d,plant / 3,0,1,0,Salix / 1,2,0,0,Rosa", RESOURCES, "names must come first"),
        ("predator,prey / a,b", {"drop_massless": True}, "does not apply"),
        ("predator,prey / a,b", {"names": "rows"}, "'columns' or 'none'"),
        ("plant,pollinator / flax,bee,3 / mint,fly,1", {}, "Head every column"),
        ("predator,prey,n / a,b,NA / a,c,1", {"na": "unvisited", "visits": 3}, "visits="),
        ("predator,prey / a,b", {"encoding": "nope"}, "encoding="),
    ],
)
def test_what_cannot_be_read_says_why(read, lines, options, message):
    with pytest.raises(ValueError, match=message):
        read(lines, **options)


def test_a_gut_not_examined_for_one_prey_is_no_visit_to_it(read):
    lines = "predator,midge,mayfly / trout,1,0 / trout,NA,1 / perch,0,1"
    assert read(lines, na="unvisited", **CONSUMERS).visits.to_numpy().tolist() == [[1, 2], [1, 1]]


def test_a_formula_that_was_never_calculated_is_no_zero(tmp_path):
    book = openpyxl.Workbook()
    for row in [["", "Apis", "Bombus"], ["Salix", "=1+2", 1], ["Rosa", 1, 2]]:
        book.active.append(row)
    book.save(tmp_path / "web.xlsx")
    with pytest.raises(ValueError, match=r"B2.*never calculated"):
        fw.read_web(tmp_path / "web.xlsx", **RESOURCES)


def test_igraph_marks_the_sides_by_type():
    graph = nx.Graph([("flax", "bee"), ("fly", "flax")])
    nx.set_node_attributes(graph, {"flax": False, "bee": True, "fly": True}, "type")
    assert links(fw.read_web(graph, **RESOURCES)) == "bee>flax:1 fly>flax:1"


def test_effort_adds_up_over_a_species_rows(read):
    hosts = "host,examined,fluke,louse / perch,10,4,NA / perch,30,8,2 / pike,9,2,0"
    web = read(hosts, visits="examined", na="unvisited", **RESOURCES)
    assert web.counts["perch"].tolist() == [12, 2]
    assert web.visits.to_numpy().tolist() == [[40, 9], [30, 9]]
    items = read("predator,hours,midge / trout,2,4 / trout,3,8", exposure="hours", **CONSUMERS)
    assert items.exposure.iat[0, 0] == 5
    guts = read("predator,hours,midge / trout,2,1 / trout,3,0", exposure="hours", **CONSUMERS)
    assert (guts.exposure * guts.visits).iat[0, 0] == 5


def test_a_gut_with_only_blanks_was_empty(read):
    assert read("predator,midge,mayfly / trout,1,0 / trout,,", **CONSUMERS).visits.iat[0, 0] == 2


def test_visits_and_dates_go_together(read):
    lines = "date,predator,prey,n / 2024-05-01,pike,roach,3 / 2024-05-02,pike,roach,2"
    web = read(lines, date="date", visit="date", visited="web")
    assert (web.counts.iat[0, 0], web.records["count"].tolist()) == (2, [1, 1])


def test_a_data_frame_with_names_on_one_side():
    web = fw.read_web(pd.DataFrame([[1, 0], [2, 3]], ["bee", "fly"]), **CONSUMERS)
    assert links(web) == "bee>0:1 fly>0:2 fly>1:3"


def test_numbered_nodes_take_masses():
    web = fw.read_web(nx.DiGraph([(1, 2), (2, 3)]), mass={1: 0.5, 2: 4, 3: 9})
    assert web.consumer_mass.to_dict() == {1: 0.5, 2: 4, 3: 9}


def test_counts_in_guts_are_reduced_only_for_an_na_and_aloud(read):
    lines, options = "predator,midge,mayfly / trout,3,{} / trout,2,2", {"na": "unvisited"}
    assert links(read(lines.format(0), **options, **CONSUMERS)) == "trout>midge:5 trout>mayfly:2"
    with pytest.warns(UserWarning, match="seen or not"):
        web = read(lines.format("NA"), **options, **CONSUMERS)
    assert (links(web), web.visits.iloc[0].tolist()) == ("trout>midge:2 trout>mayfly:1", [2, 1])


def test_parallel_edges_do_not_hide_a_negative_count():
    graph = nx.MultiDiGraph([("a", "b", {"weight": -1}), ("a", "b", {"weight": 3})])
    with pytest.raises(ValueError, match="Negative"):
        fw.read_web(graph)
