"""The quantities of an experiment, alone and together, and the same in the model language."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.analyses.experiment.beliefs import ArmBeliefs
from engine.analyses.experiment.fit import Experiment, Readout
from engine.analyses.experiment.metrics import Metric
from engine.beliefs.arrays import Array
from engine.beliefs.distribution import Distribution
from engine.beliefs.scored import scored
from engine.contract.posterior import Posterior, Quantity
from engine.formulas.keys import Key
from engine.formulas.parser import quote_name
from engine.observations.estimates import estimate_lines
from engine.tables.table import Table
from engine.wording.nouns import capitalised
from engine.wording.numbers import LIFT, PLAIN

_MOST_CORRELATED = 100_000  # units, from which the metrics' correlations are taken


def posterior_of(found: Readout) -> Posterior:
    names = found.names
    base = names[found.control]
    marginals = {}
    for metric in found.metrics:
        beliefs = found.beliefs[metric.place]
        unit = beliefs.measured.unit
        title = capitalised(metric.words)
        for arm in (found.control, *found.others):
            marginals[Key.of("mean", metric.name, names[arm])] = Quantity(
                f"{title}, {names[arm]}", beliefs.means[arm], unit
            )
        for arm in found.others:
            difference, lift = beliefs.changes[arm]
            labels = metric.name, names[arm]
            between = f"{title}, difference between {names[arm]} and {base}"
            gap = Quantity(between, difference, LIFT if unit.percent else PLAIN)
            marginals[Key("difference", labels)] = gap
            marginals[Key("lift", labels)] = Quantity(f"{title}, lift of {names[arm]}", lift, LIFT)
    return Posterior(marginals, partial(_joint, found, marginals))


def _joint(
    found: Readout, marginals: dict[Key, Quantity], keys: Sequence[Key], count: int, rng: np.random.Generator
) -> dict[Key, Array]:
    """A normal copula: the arms' errors are independent, and the metrics' go together as their units' values do."""
    metrics = [metric for metric in found.metrics if any(key.labels[0] == metric.name for key in keys)]
    root = _correlation_root([found.measured(metric).outcomes.residuals for metric in metrics])
    arms = {found.control, *(found.names.index(key.labels[1]) for key in keys)}
    noises = {arm: root @ rng.standard_normal((len(metrics), count)) for arm in sorted(arms)}
    shared = root @ rng.standard_normal((len(metrics), count))
    draws = {}
    for key in keys:
        place = [metric.name for metric in metrics].index(key.labels[0])
        levels = found.measured(metrics[place]).levels
        arm = found.names.index(key.labels[1])
        logs = key.name == "lift" and np.isfinite(levels.log_variances[arm])
        errors = np.sqrt(levels.log_variances if logs else levels.variances)
        other, noise = (
            (levels.shared**0.5, shared) if key.name == "mean" else (errors[found.control], -noises[found.control])
        )
        scores = (errors[arm] * noises[arm][place] + other * noise[place]) / np.hypot(errors[arm], other)
        draws[key] = scored(marginals[key].belief).table.value(scores)
    return draws


def _correlation_root(residuals: Sequence[Array]) -> Array:
    rows = np.array([each[:: 1 + len(each) // _MOST_CORRELATED] for each in residuals])
    with np.errstate(all="ignore"):
        correlations = np.nan_to_num(np.atleast_2d(np.corrcoef(rows)))
    np.fill_diagonal(correlations, 1)
    sizes, directions = np.linalg.eigh(correlations)
    return np.asarray(directions * np.sqrt(np.maximum(sizes, 0)))


def as_model(problem: Experiment, beliefs: Sequence[ArmBeliefs]) -> tuple[str, Table]:
    """Its data are the arms' estimates, with their errors."""
    lines = []
    estimates: dict[str, list[float]] = {}
    for metric in sorted(problem.metrics, key=lambda metric: metric != problem.primary):
        own = beliefs[metric.place]
        columns = [f"estimate_{metric.place + 1}_{arm + 1}" for arm in range(len(own.seen.levels))]
        estimates |= {column: [level] for column, level in zip(columns, own.seen.levels.tolist(), strict=True)}
        lines += [*_metric_lines(metric, problem.design.enrolment.names, own, columns), ""]
    return "\n".join(lines), Table.from_columns(estimates)


def _metric_lines(metric: Metric, names: Sequence[str], beliefs: ArmBeliefs, columns: Sequence[str]) -> list[str]:
    def name(quantity: str, arm: int) -> str:
        return quote_name(str(Key.of(quantity, metric.name, names[arm])))

    signed = beliefs.measured.shape.signed
    flat = "Flat()" if signed else "LogFlat()"
    base = name("mean", beliefs.control)
    lines = [f"{base} ~ {flat}"]
    for arm in beliefs.others:
        mean, lift, difference = (name(quantity, arm) for quantity in ("mean", "lift", "difference"))
        if isinstance(beliefs.prior, Distribution):
            lines += [f"{lift} ~ {beliefs.prior.text()}", f"{mean} = {base} + {lift} * abs({base})"]
        else:
            lines += [f"{mean} ~ {flat}", f"{lift} = {difference} / abs({base})"]
        lines.append(f"{difference} = {mean} - {base}")
    truths = [name("mean", arm) if signed else f"log({name('mean', arm)})" for arm in range(len(names))]
    lines.append(f"# Each estimate is {'' if signed else 'the logarithm of '}the level seen in one variant.")
    return lines + estimate_lines(beliefs.seen, truths, columns, f"doubt_{metric.place + 1}")
