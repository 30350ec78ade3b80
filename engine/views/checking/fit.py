"""The Fit to data tab: the data seen beside data simulated from the model, and the rows that surprise it."""

import numpy as np

from engine.checks.discrepancies import RARE
from engine.checks.predictive import Replicates, Surprises, after_the_data, before_the_data, chances_of_yes, surprises
from engine.checks.work import Steps
from engine.contract.finding import Page, Picks
from engine.figures.figure import Figure, Panel
from engine.figures.sheet import Heading, Sheet
from engine.model.lines import Observation
from engine.model.model import Model
from engine.views.checking import predictive_checks as replicates
from engine.views.checking.scores import CheckedRun
from engine.views.paging import one_of
from engine.views.prediction import FEWEST_ROWS, PredictiveCheck
from engine.wording.chances import shortened
from engine.wording.nouns import ROW, listed
from engine.wording.numbers import PLAIN, WHOLE, chance, plain

AFTER = "After the data"
BEFORE = "Before the data"
SURPRISING = "Surprising rows"
_MOST_COLUMNS = 4
_SIDES = {1: "over ", 0: "", -1: "under "}


def fit_page(checked: CheckedRun, picks: Picks) -> Steps[Page]:
    model = checked.model
    observed = one_of("observed", "Of", list(model.observed), picks)
    line = model.observations[model.observed.index(observed.value)]
    show = one_of("show", "Show", [AFTER, BEFORE, SURPRISING] if line.rows > 1 else [AFTER, BEFORE], picks)
    controls = [show, observed] if len(model.observed) > 1 else [show]
    if show.value == SURPRISING:
        sheet, words = _surprising(model, line, (yield from checked.check(surprises, line.name)))
        return Page(None, sheet, words, controls)
    if show.value == BEFORE and not model.proper:
        flat = listed([f'"{each.name}"' for each in model.latents if not each.distribution.proper])
        words = f"The flat prior on {flat} predicts nothing before the data. State a prior with a range to see this."
        return Page(caption=words, controls=controls)
    found = yield from checked.check(before_the_data if show.value == BEFORE else after_the_data, line.name)
    if len(found.simulated) < 20:
        words = "Almost no data can be simulated, as these values of the unknowns overflow. Narrow the priors."
        return Page(caption=words, controls=controls)
    panels, words = _plots(checked, line, found, show.value == BEFORE)
    if len(found.rows) < line.rows:
        words += f" This uses a random {len(found.rows):,} of the {ROW.counted(line.rows)}."
    description = f"The values of {line.name} that were seen, beside those predicted {show.value.lower()}."
    return Page(Figure(panels, description, (1,) * len(panels)), None, words, controls)


def _plots(checked: CheckedRun, line: Observation, found: Replicates, before: bool) -> tuple[list[Panel], str]:
    """The plots that suit the outcome, and what to make of them."""
    model, run, _ = checked
    name = line.name
    unit = WHOLE if line.distribution.discrete else PLAIN
    varies = any(node.size > 1 for node in line.distribution.inputs) and not before
    if found.censored.any():
        checks = [replicates.lasting(found, name)]
    elif line.yes_or_no:
        checks = [replicates.share_of_yes(found, name)]
        if varies:
            checks.append(replicates.calibration(found, chances_of_yes(model, run, line, found.rows), name))
    elif before:
        checks = [PredictiveCheck(replicates.prior_reach(found, name, unit), "")]
    else:
        rows = line.used_rows[found.rows]
        numbers = np.array([model.data.row_number(row) for row in rows]) if line.per_row else np.ones(1)
        checks = [replicates.histogram(found, name, unit)] if line.rows >= FEWEST_ROWS else []
        if line.rows < FEWEST_ROWS or varies:
            checks.append(replicates.row_by_row(found, numbers, name, unit))
    words = _expected(found, line) if before else " ".join(filter(None, (check.words for check in checks)))
    return [check.panel for check in checks], words


def _expected(found: Replicates, line: Observation) -> str:
    """What the priors alone say, and whether the data bear that out."""
    low, high = np.quantile(found.simulated, [0.05, 0.95], method="nearest")
    if line.yes_or_no:
        typical = found.simulated.mean(axis=1)
        seen = found.seen.mean()
        words = "This is what the priors alone predict."
    else:
        typical = np.quantile(found.simulated, 0.5, axis=1, method="nearest")
        seen = np.median(found.seen)
        words = f"The priors alone expect {line.name} mostly between {plain(low, 2)} and {plain(high, 2)}."
    reached = (typical >= seen).mean() > RARE and (found.censored.any() or (typical <= seen).mean() > RARE)
    if not reached:
        return f"{words} They did not expect data like these, so look at them again."
    if high - low > 100 * np.ptp(found.seen) > 0:
        return f"{words} That is far wider than the data, which is harmless to estimates but lowers the evidence."
    return f"{words} The data seen are within their reach."


def _surprising(model: Model, line: Observation, found: Surprises) -> tuple[Sheet, str]:
    unit = WHOLE if line.distribution.discrete else PLAIN
    data, rows = model.data, line.used_rows[found.rows]
    numbers = [str(data.row_number(row)) for row in rows]
    sides = np.broadcast_to(line.censored.data, line.rows)[found.rows]
    seen = [
        _SIDES[side] + (plain(value) if unit is PLAIN else unit.exact(value))
        for value, side in zip(found.seen, sides, strict=True)
    ]
    outcome = Heading(line.name, "The value seen.")
    columns = {Heading("Row"): numbers, outcome: seen}
    if line.yes_or_no:
        columns[outcome] = ["yes" if value else "no" for value in found.seen]
        columns[Heading("Chance of that")] = [chance(count / found.tries) for count in found.as_far]
        words = "These rows turned out the way that the model finds least likely."
    else:
        ranges = [unit.region([(low, high)], (high - low) / 2) for low, _, high in found.predicted.T]
        columns[Heading("Predicted", "Where the model puts nine in ten values for this row.")] = ranges
        rarities = [_rarity(found, at) for at in range(len(numbers))]
        columns[Heading("How rare", "The model's chance of a value as far out on this side.", False)] = rarities
        words = _verdict(found, numbers, line.rows)
    for name in [name for name in model.columns if name != line.name][:_MOST_COLUMNS]:
        columns[Heading(name, "From the table.", False)] = [shortened(data.cell(name, row), 30) for row in rows]
    return Sheet(list(columns), list(zip(*columns.values(), strict=True))), words


def _rarity(found: Surprises, at: int) -> str:
    side = "high" if found.high[at] else "low"
    count = found.as_far[at]
    if count > found.tries / 4:
        return "Not unusual"
    return f"{'1' if count else 'Under 1'} in {plain(found.tries / max(count, 1), 1 if count < 20 else 2)} so {side}"


def _verdict(found: Surprises, numbers: list[str], count: int) -> str:
    usual = f"Among {ROW.counted(count)}, chance alone can give one as rare as about 1 in {plain(2 * count, 2)}."
    if not (named := [numbers[at] for at in np.flatnonzero(found.outlying(count))]):
        return f"These are the rows that the model finds most surprising. {usual}"
    rows = f"Row {named[0]} stands" if len(named) == 1 else f"Rows {listed(named, 5)} stand"
    return f"{rows} out. Look for a slip in the data, or use a model that allows more variation. {usual}"
