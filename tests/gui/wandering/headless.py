"""What a run with no window makes of a recipe. It has a process of its own, so it shares no cache with the window."""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import lru_cache

from engine.contract.links import upstream_of
from engine.errors import InputError
from engine.project.document import Document
from engine.project.project import Project
from engine.project.project_file import read_project, write_project
from engine.reports.result import result_object
from engine.running.batch import compute
from engine.running.keys import fit_key

_REMEMBERED = 200
_CACHE = type(lru_cache(int))


def answer_of(finding):
    """A wrong payoff spoils only one tab of the window, but all of a headless run."""
    figures = [(figure.label, figure.value) for figure in finding.key_figures]
    try:
        return {**result_object(finding), "figures": figures, "tabs": [view.name for view in finding.views]}
    except InputError as error:
        return {"refused": error.message}


def inputs_of(recipe):
    """Equal for recipes that say the same, whether typed or read from a file."""
    sections = (recipe.options, recipe.words, recipe.actions, recipe.inputs)
    return fit_key(recipe), repr(sections), None if recipe.data is None else recipe.data.name


def _run(path):
    for name in [name for name in sys.modules if name.startswith("engine.")]:
        for value in vars(sys.modules[name]).values():
            if isinstance(value, _CACHE) and value.cache_info().maxsize:
                value.cache_clear()
    project = read_project(path)
    recipe = project.document.recipes[0]
    try:
        return answer_of(compute(recipe))
    except InputError as error:
        return {"refused": error.message}


class Headless:
    def __init__(self, folder):
        self._path = folder / "headless.priorwise"
        self._process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self._answers = {}
        self.runs = 0

    def answer(self, recipe):
        needed = {recipe.id: recipe}
        for source in recipe.sources.values():
            needed = {source.id: source, **upstream_of(source)} | needed
        recipes = (needed.pop(recipe.id), *needed.values())
        key = tuple((each.name, inputs_of(each)) for each in recipes) if recipe.sources else inputs_of(recipe)
        if key not in self._answers:
            write_project(Project(Document(recipes)), self._path)
            self._answers[key] = self._process.submit(_run, self._path).result()
            self.runs += 1
            if len(self._answers) > _REMEMBERED:
                del self._answers[next(iter(self._answers))]
        return self._answers[key]

    def close(self):
        self._process.shutdown()
