"""Short ways to write a recipe and to look into its finding."""

from engine.contract.recipe import Recipe
from engine.running.batch import compute
from engine.tables.table import Table


def finding(analysis, priors=None, options=None, **columns):
    table = Table.from_columns(columns) if columns else None
    return compute(Recipe(analysis, "First", table=table, priors=priors or {}, options=options or {}))


def marks(page, panel=0):
    return {mark.key: mark for mark in page.figure.panels[panel].marks}


def offered(found, label):
    offers = [*found.offers, *(warning.offer for warning in found.warnings if warning.offer)]
    return next(offer for offer in offers if offer.label == label).recipe()
