"""Finds the analyses by their names."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

import engine.analyses
from engine.contract.analysis import Analysis
from engine.contract.comparable import Comparable
from engine.contract.recipe import Recipe
from engine.errors import InputError, suggestion


@cache
def analysis_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(engine.analyses.__path__)]


def analysis_named(name: str) -> Analysis[Any, Any]:
    if name not in analysis_names():
        raise InputError(f'There is no analysis "{name}". {suggestion(name, analysis_names())}', field="analysis")
    module = import_module(f"engine.analyses.{name}")
    if hasattr(module, "__path__"):  # a package
        module = import_module(f"{module.__name__}.analysis")
    analysis: Analysis[Any, Any] = module.ANALYSIS
    return analysis


def comparable(recipe: Recipe) -> bool:
    return isinstance(analysis_named(recipe.analysis), Comparable)
