"""Recipes and projects that use everything the files must hold."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from engine.contract.recipe import Recipe
from engine.figures.retouching import PinnedNote, Retouching
from engine.project.document import Document
from engine.project.project import Project
from engine.tables.conditions import Condition
from engine.tables.reading import Reading, read_text
from engine.tables.selection import Selection, Tally
from engine.tables.table import Table

VISITS = "day;shop;bought;spent\n13.02.2026;Köln;1;1.200,50\n13.02.2026;=Bonn;0;9999\n15.02.2026;Köln;1;3,25\n"


def full_recipe():
    """No field has its default, but those of `network_recipe`."""
    return Recipe(
        "counts",
        name='Visits <b>"&"</b> 訪問',
        data=read_text(VISITS, Reading(missing=(9999,)), "visits"),
        table=Table.from_columns({"count": [3, 4], "date": [date(2026, 2, 1), ""], "label": ["007", "NA"]}),
        columns={"count": "count"},
        priors={"rate": "Gamma(2, 1)"},
        options={"threshold": 0.5, "interval": 0.9},
        words={"event": "visit"},
        notes='Two lines,\nwith """ and a \\ in them. ✓',
        inputs={"visitors": "30,000 to 70,000", "margin": {"from": "gone", "quantity": "mean", "frozen": 2.5}},
        actions={"Stay": 0, "Expand": "10 * rate - 4"},
        set_aside={"rows: layout": ["visits", "count"]},
        select=Selection((Condition("shop", "is", ["Köln"]),), Tally("day", sums=("spent",))),
        figures=(Retouching("Belief", x_to=9, colours={"result": "#aa0000"}, notes=[PinnedNote("Now <b>", 3.5)]),),
    )


def network_recipe(folder=Path()):
    nodes = {"Age": {"states": ["<5", "5+"], "chances": [0.25, ""], "at": [3, -4]}}
    return Recipe("network", "Ages", nodes=nodes, nodes_file=str((folder / "ages.bif").resolve()))


def project_of(*recipes):
    document = Document()
    for recipe in recipes:
        document = document.with_recipe(recipe)
    return Project(document, recipes[-1].id)


def noted(project, notes):
    return replace(project, document=project.document.with_recipe(replace(project.document.recipes[0], notes=notes)))
