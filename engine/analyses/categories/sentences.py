"""The shares of categories in words."""

import numpy as np

from engine.analyses.categories.counts import Categories
from engine.analyses.categories.views import QUESTION, ShareViews
from engine.contract.finding import KeyFigure
from engine.views.summary import key_figure
from engine.wording.chances import large, quoted
from engine.wording.names import LONGEST_IN_A_TILE
from engine.wording.nouns import capitalised, listed
from engine.wording.numbers import chance, plain

_EVEN_TIP = "The Bayes factor between your prior and the claim that all the shares are exactly equal."


def prior_words(given: Categories) -> str:
    if np.ptp(given.prior) == 0:
        return f"a pseudo-count of {plain(given.prior[0], 3)} for each of {len(given.names):,} categories"
    return "pseudo-counts " + listed([f"{n} {plain(a)}" for n, a in zip(given.names, given.prior, strict=True)], 12)


def detail(views: ShareViews, data: str) -> str:
    given = views.given
    own = views.summary(views.focus)
    if not given.counts.any():
        return "This is your prior. Add observations to update it."
    before = views.before.beliefs[views.focus].median
    seen = f"It was seen in {given.counts[views.focus]:,.0f} of {data}"
    if not views.recipe.priors:  # the user had no estimate to move
        return f"{seen}."
    if own.roughly(before) == own.roughly(own.median):
        return f"{seen}, which left your estimate about where it was."
    return f"{seen}, which moved your estimate {'up' if own.median > before else 'down'} from {own.roughly(before)}."


def key_figures(views: ShareViews) -> list[KeyFigure]:
    own = views.summary(views.focus)
    question = QUESTION.read(views.recipe)
    given = views.given
    figures = [key_figure(own)._replace(label=f"Share of {quoted(given.names[views.focus], LONGEST_IN_A_TILE)}")]
    if views.shares.counts[views.focus] >= 0.5:  # the quadrature is not precise for less
        commonest = capitalised(chance(views.shares.chance_commonest(views.focus)))
        figures.append(KeyFigure("Chance it is the commonest", commonest, "That its true share is the largest of all."))
    if question:
        figures.append(KeyFigure(f"Chance {question.words}", capitalised(question.answer(own.quantity.belief))))
    elif given.counts.any() and np.ptp(given.prior) == 0:
        weight = views.log_bf_uneven
        odds = f"{large(abs(weight))} to 1 {'for' if weight > 0 else 'against'}"
        figures.append(KeyFigure("Evidence that shares differ", odds, _EVEN_TIP))
    return figures
