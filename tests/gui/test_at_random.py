"""Whatever is done in the window, nothing breaks and a finished result equals a fresh headless run.

tests/benchmarks/endurance.py takes the same walk much further.
"""

from dataclasses import replace

import pytest

from engine.project.examples import example, example_names
from engine.running import live
from engine.running.catalogue import analysis_names
from tests.gui.wandering.actions import Person
from tests.gui.wandering.walk import WEIGHTS, Walk

pytestmark = pytest.mark.usefixtures("kernels")
STEPS = 5  # in each analysis


def look(person):
    """Unlike hovering, it needs no plot, so no other action takes its place."""
    person.hover()
    return True


def test_a_random_walk_through_every_analysis(open_window, tmp_path):
    window = open_window(example("text-messages")).window
    with Walk(window, 1, tmp_path) as walk:
        for action in (Person.hover, Person.interrupt, *WEIGHTS):
            walk.step(action)
        for recipe in {recipe.analysis: recipe for recipe in map(example, example_names())}.values():
            window.workspace.edit(recipe)
            walk.step(look)
            for _ in range(STEPS):
                walk.step()
    assert set(walk.compared) == set(analysis_names())
    assert all(walk.tally[outcome] for outcome in ("exact", "mcmc", "refused", "interrupt", "reopen"))


def test_a_random_walk_among_links_never_sees_a_stale_result(open_window, tmp_path):
    window = open_window(example("sign-ups")).window
    linking = (Person.link, Person.edit_a_source, Person.go_back, Person.go_forward, Person.link, Person.edit_a_source)
    with Walk(window, 2, tmp_path) as walk:
        for action in (Person.hover, *linking, Person.reopen, Person.edit_a_source, Person.duplicate):
            walk.step(action)
        source = next(each for each in walk.person.recipes if window.workspace.document.resting_on(each.id))
        walk.person.select(source.name)
        for action in (Person.delete, Person.switch_analysis, Person.reopen, Person.switch_analysis):
            walk.step(action)
    assert walk.tally["link"] and walk.tally["edit_a_source"] and window.workspace.document.find(source.id) is None


def test_the_walk_notices_a_wrong_result(open_window, tmp_path, monkeypatch):
    present = live.present
    monkeypatch.setattr(live, "present", lambda *given: replace(present(*given), rows_used=99))
    with Walk(open_window().window, 1, tmp_path) as walk, pytest.raises(AssertionError, match="rows_used"):
        walk.step(Person.hover)


def test_the_walk_notices_a_fault_on_a_worker(open_window, tmp_path, monkeypatch):
    user = open_window(expect_faults=True)
    user.finding()
    monkeypatch.setattr(live, "present", lambda *_: 1 / 0)
    monkeypatch.setattr(Person, "leave_dialogs", lambda _: None)
    with Walk(user.window, 1, tmp_path) as walk, pytest.raises(ZeroDivisionError):
        walk.step(Person.switch_analysis)
