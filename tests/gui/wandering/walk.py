"""A seeded walk through the window, checked after every step."""

import random
import re
import sys
import threading
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

from PySide6.QtCore import qInstallMessageHandler

from engine.views.checking.scores import with_scores
from tests.gui.wandering.actions import MOST_ANALYSES, Person
from tests.gui.wandering.headless import Headless, answer_of

WEIGHTS = {
    Person.edit: 34,
    Person.use_the_tab: 18,
    Person.switch_tab: 14,
    Person.drag_a_handle: 14,
    Person.hover: 5,
    Person.go_back: 4,
    Person.go_forward: 6,
    Person.switch_analysis: 2.5,
    Person.add: 3,
    Person.duplicate: 0.4,
    Person.delete: 1,
    Person.rename: 0.5,
    Person.take_an_offer: 1,
    Person.link: 2,
    Person.edit_a_source: 5,
    Person.choose_a_sampler: 1,
    Person.draw_more: 2,
    Person.interrupt: 3,
    Person.replay: 1,
    Person.save: 0.7,
    Person.reopen: 0.4,
    Person.open_a_table: 1.5,
}
AT_A_TABLE = {
    Person.use_the_table: 30,
    Person.use_the_steps: 20,
    Person.add_a_step: 20,
    Person.enter_a_formula: 10,
    Person.go_back: 8,
    Person.go_forward: 4,
    Person.open_a_table: 4,
    Person.switch_analysis: 8,
    Person.rename: 0.5,
    Person.reopen: 0.5,
}
_LEAKED = re.compile(r"\bnan\b|\bNone\b(?! (is|are|of|has) )")  # Python's words, and not a sentence's "None is"
_PAINTED = 0.25  # the share of steps in which the window paints itself, which costs more than the rest
_HURRIED = 0.1  # the share of steps in which a second action follows before the first is answered


def _cells(table):
    """In any order of rows, since those after a step can be sorted to look at."""
    columns = [table.column(place).stored_cells() for place in range(len(table.names))]
    return table.names, sorted(zip(*columns, strict=True))


class Walk(ExitStack):
    """`tally` counts the actions and the outcomes, and `compared` the results that were checked, by analysis.

    The seed fixes the choices. Where a run is paused, or which answer a hurried action meets, is up to the clock.
    """

    def __init__(self, window, seed, folder):
        super().__init__()
        self.person = Person(window, random.Random(seed), folder / "walk.priorwise")
        self.headless = Headless(folder)
        self.tally, self.compared = Counter(), Counter()
        self._faults, self._checked = [], None
        self.callback(self.headless.close)
        self.callback(qInstallMessageHandler, qInstallMessageHandler(self._note_warning))
        window.results.failed.connect(self._faults.append)
        self.enter_context(patch.object(sys, "excepthook", lambda _, error, __: self._faults.append(error)))
        for module, hook in ((threading, "excepthook"), (sys, "unraisablehook")):
            self.enter_context(patch.object(module, hook, lambda failure: self._faults.append(failure.exc_value)))

    def _note_warning(self, _kind, _context, text):
        if not text.startswith("This plugin does not support"):  # the offscreen platform, at each dialog
            self._faults.append(RuntimeWarning(text))

    def step(self, action=None):
        """Does `action` if it can be done, and otherwise another."""
        person = self.person
        del person.trail[:-25]
        person.window.setUpdatesEnabled(person.chance.random() < _PAINTED)
        try:
            self._act(action)
            if action is None and person.chance.random() < _HURRIED:
                self._act(None)
            person.rest()
            if self._faults:
                raise self._faults[0]
            self._check()
        except Exception as error:
            error.add_note("After:\n  " + "\n  ".join(person.trail))
            raise
        finally:
            self._faults.clear()

    def _act(self, action):
        person = self.person
        while not (action and action(person)):
            action = person.chance.choices(*zip(*self._weights().items(), strict=True))[0]
        person.trail.append(f"({action.__name__})")
        self.tally[action.__name__] += 1
        person.leave_dialogs()

    def _weights(self):
        """A person mends what was refused, or gives the analysis up, and clears a list that is full."""
        if self.person.window.workspace.table is not None:
            return AT_A_TABLE
        refused, full = self.person.window.results.error, len(self.person.recipes) >= MOST_ANALYSES
        mending = {Person.go_back: 50, Person.switch_tab: 3, Person.use_the_tab: 3, Person.delete: 4} if refused else {}
        return WEIGHTS | mending | ({Person.delete: 5} if full else {})

    def _check(self):
        person, results = self.person, self.person.window.results
        recipe, finding = person.recipe, results.finding
        if (table := person.window.workspace.table) is not None:
            self._check_table(table)
            return
        if recipe is None:
            return
        assert finding or results.error, "there is neither a result nor a message"
        assert (person.dimmed or person.asked is not None) == (finding is None)
        if finding is not None:
            assert person.headline == finding.headline
            assert not _LEAKED.search(shown := person.texts(person.window.pane)), shown
        if results.replaying or (person.run and person.run.state != "done"):
            self.tally["stopped"] += 1
        elif (finding or results.error) is not self._checked:
            self._checked = finding or results.error
            self._compare(recipe, finding)

    def _check_table(self, table):
        """The rows in view are those of one stage, as a fresh run of the steps gives them."""
        page = self.person.window.stage.table_page
        stages, failure = replace(table).replay
        assert page.isVisible() and page.side.isEnabled()
        assert _cells(page.table) in [_cells(stage.table) for stage in stages]
        assert (failure is not None) == ("It fails" in self.person.texts(page.side))
        self.tally.update(step.kind for step in table.steps)

    def _compare(self, recipe, finding):
        window = self.person.window
        expected = self.headless.answer(recipe)
        if finding is None:
            shown = {"refused": window.results.error.message}
        else:
            shown = answer_of(with_scores(recipe, finding) if finding.sampled else finding)
            self.compared[recipe.analysis] += 1
        self.tally[shown.get("method", "refused")] += 1
        wrong = {key: (shown.get(key), expected.get(key)) for key in shown | expected}
        wrong = {key: pair for key, pair in wrong.items() if pair[0] != pair[1]}
        assert not wrong, f"the window and a headless run differ in {list(wrong)}: {wrong}"
