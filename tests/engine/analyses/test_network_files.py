import random
import re
from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pytest

from engine.analyses.network.compiling import compiled
from engine.analyses.network.formats.bif import read_bif, write_bif
from engine.analyses.network.formats.hugin import read_net
from engine.contract.recipe import Recipe
from engine.errors import InputError
from engine.project.examples import example
from engine.project.opening import open_file
from engine.project.project_file import read_project, write_project
from engine.project.recipe_export import export_recipe
from engine.project.recipe_file import read_recipe
from engine.project.sharing_copy import copy_for_sharing
from engine.running.batch import compute
from tests.networks import as_recipe, random_network

BIF = """// A pump
network "Pump house" { property "made up; for a test"; }
variable Age { type discrete [ 3 ] { <5, 5-12, n/a }; property position = (10, 20); }
variable "Hard water" { type discrete[2] { "yes" "no" }; }
variable Leak { type discrete [ 2 ] { yes, no }; }
variable Noise { type discrete [ 2 ] { yes, no }; }
probability ( Age ) { table 0.5, 0.3, 2e-1; }
probability ( "Hard water" ) { table 0.4 0.6; }
/* rows come
   in any order */
probability ( Leak | Age, "Hard water" ) {
  (5-12, yes) 0.3, 0.7;
  (<5, no) 0.1, 0.9;
  default 0.2, 0.8;
}
probability ( Noise | Leak ) { table 0.9, 0.05, 0.1, 0.95; }
"""
NET = """% A pump
net { node_size = (80 40); }
node Age { label = ""; position = (10 20); states = ("<5" "5-12" "n/a"); }
discrete node W { label = "Hard water"; states = ("yes" "no"); HR_Desc = "a \\"quoted\\"; note"; }
node Leak { states = ("yes" "no"); }
node Noise { states = ("yes" "no"); }
potential (Age) { data = (0.5 0.3 0.2); }
potential (W |) { data = (0.4 0.6); experience = (3); }
potential (Leak | Age W) {
  data = (((0.2 0.8) (0.1 0.9))  % young
          ((0.3 0.7) (0.2 0.8))
          ((0.2 0.8) (0.2 0.8)));
}
potential (Noise | Leak) { data = ((0.9 0.1) (0.05 0.95)); }
"""
LEAKS = [[0.2, 0.8], [0.1, 0.9], [0.3, 0.7], [0.2, 0.8], [0.2, 0.8], [0.2, 0.8]]
PUMP = {
    "Age": {"states": ["<5", "5-12", "n/a"], "chances": [0.5, 0.3, 0.2]},
    "Hard water": {"states": ["yes", "no"], "chances": [0.4, 0.6]},
    "Leak": {"states": ["yes", "no"], "parents": ["Age", "Hard water"], "chances": LEAKS},
    "Noise": {"states": ["yes", "no"], "parents": ["Leak"], "chances": [[0.9, 0.1], [0.05, 0.95]]},
}
FORMATS = pytest.mark.parametrize(("read", "text"), [(read_bif, BIF), (read_net, NET)], ids=["bif", "net"])


@FORMATS
def test_both_formats_give_the_same_nodes(read, text):
    assert read(text) == PUMP


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "words"),
    [
        ("a.bif", "0.3, 0.7", "0.3, 0.6", 12, "add up to 90%"),
        ("a.bif", "(<5, no)", "(<6, no)", 13, "“<6” is no state"),
        ("a.bif", "[ 3 ]", "[ 4 ]", 3, "3 states"),
        ("a.bif", "  default 0.2, 0.8;\n", "", 14, r"\(<5, yes\) are missing"),
        ("a.bif", "0.1, 0.95; }\n", "0.1", 16, "cut short"),
        ("a.bif", "( Age ) { table 0.5, 0.3, 2e-1; }", "( Age | Noise ) { default 1 0 0; }", 7, "circle"),
        ("a.net", "(Noise | Leak)", "(Noise | Leek)", 14, 'Did you mean "Leak"'),
        ("a.net", "(0.4 0.6)", "(0.4 nan)", 8, "not a chance"),
        ("a.net", "node Noise", "continuous node Noise", 6, "discrete"),
    ],
)
def test_a_damaged_file_is_refused_at_its_line(tmp_path, name, old, new, line, words):
    (tmp_path / name).write_text((BIF if name.endswith("bif") else NET).replace(old, new))
    with pytest.raises(InputError, match=f'Line {line} of "{name}": .*{words}'):
        read_recipe(tmp_path / name)


@FORMATS
def test_any_damage_gives_a_network_or_a_message_with_a_line(read, text):
    chance = random.Random(1)
    parts = re.findall(r"\w+|\W", text)
    spare = [*parts, "1e999", "-1", "\0", "/*", '"', "é", "9" * 5000, "(" * 3000]
    outcomes = set()
    for _ in range(600):
        damaged = list(parts)
        for _ in range(chance.choice([1, 1, 2, 5])):
            start = chance.randrange(len(damaged) + 1)
            damaged[start : start + chance.choice([0, 1, 1, 4, 500])] = chance.choices(spare, k=chance.randrange(3))
        try:
            nodes = read("".join(damaged))
        except InputError as error:
            assert 1 <= error.line <= "".join(damaged).count("\n") + 1 and len(error.message) < 1000
            outcomes.add("refused")
        else:
            assert compute(Recipe("network", nodes=nodes)).headline
            outcomes.add("read")
    assert outcomes == {"read", "refused"}


def test_a_written_file_has_plain_names_and_reads_back_the_same():
    odd = {
        "table": {"states": ["<5", "lt5", "a_b__c"], "chances": [1e-12, 0.5, ""]},
        'Größe; "x" 木': {"states": ["是", "否"], "parents": ["table"], "chances": [[1, 0], [0.3, ""], [0, 1]]},
    }
    recipes = [example("slow-website"), Recipe("network", nodes=odd)]
    for recipe in [*recipes, as_recipe(random_network(np.random.default_rng(0), 12))]:
        text = write_bif(compiled(recipe), "1 test", [(-3, 40)])
        back = replace(recipe, nodes=read_bif(text))
        assert re.fullmatch(r"[\w\s{}()\[\],;|.+-]*", text, re.ASCII)
        assert compute(back).named_values() == pytest.approx(compute(recipe).named_values(), rel=1e-12)
        assert next(iter(back.nodes.values()))["at"] == [-3, 40]


def test_a_network_from_a_file_survives_saving_and_export_and_its_file_is_never_replaced(tmp_path):
    source = tmp_path / "pump.bif"
    source.write_text(BIF)
    (tmp_path / "r.toml").write_text('analysis = "network"\nnetwork = "pump.bif"\n[options]\nevidence = { Age = "<5" }')
    project = open_file(tmp_path / "r.toml").project
    (recipe,) = project.document.recipes
    write_project(project, tmp_path / "p.priorwise")
    reopened = read_project(tmp_path / "p.priorwise")
    assert b'"pump.bif"' in ZipFile(tmp_path / "p.priorwise").read("project.json")  # with no word of its folder
    for write in (
        lambda: export_recipe(recipe, source),
        lambda: open_file(tmp_path / "p.priorwise", outputs=[source]),
        lambda: open_file(tmp_path / "r.toml", outputs=[source]),
    ):
        with pytest.raises(InputError, match="would replace"):
            write()
    assert not copy_for_sharing(project).document.recipes[0].nodes_file
    source.unlink()
    export_recipe(recipe, tmp_path / "out.toml")
    for each in (reopened.document.recipes[0], read_recipe(tmp_path / "out.toml")):
        assert each.nodes == PUMP and compute(each).named_values()["p[Leak=yes]"] == pytest.approx(0.14)


def test_only_a_network_has_nodes(tmp_path):
    (tmp_path / "r.toml").write_text('analysis = "rate"\n[nodes]\na = { states = ["x", "y"] }')
    with pytest.raises(InputError, match="has no network"):
        read_recipe(tmp_path / "r.toml")
