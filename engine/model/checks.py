"""Faults that show in a line's known values, before anything is sampled."""

from collections.abc import Callable

import numpy as np

from engine.beliefs.signatures import Domain
from engine.errors import InputError
from engine.model.arithmetic import Array
from engine.model.data import ModelData
from engine.model.distributions import Distribution, Single
from engine.model.lines import Observation

Locate = Callable[[int], str]  # words for an element of a vector, such as " in row 14"


def shown(value: float) -> str:
    return f"{value:.12g}" if np.isfinite(value) else "not a finite number"


def check_parameters(distribution: Distribution, locate: Locate) -> None:
    for part in distribution.parts:
        for (name, domain), value in zip(part.signature.parameters.items(), part.parameters, strict=True):
            if value.constant and not (fits := domain.allows(value.data)).all():
                at = int(fits.argmin())
                place = locate(at) if value.size > 1 else ""
                raise InputError(
                    f"The {name} of {part.name} is {shown(value.data[at])}{place}. It must be {domain.value}."
                )
            if domain in (Domain.COUNT, Domain.WHOLE) and not value.whole:
                raise InputError(f"The {name} of {part.name} must be a whole number. Make it from whole numbers only.")
        _check_ends(part, locate)
    for condition in distribution.conditions:
        if (holds := condition.holds).constant and not holds.data.all():
            place = locate(int(holds.data.argmin())) if holds.size > 1 else ""
            raise InputError(
                f"The model needs {condition.meaning}, which cannot be{place}. Check the values on this line."
            )


def _check_ends(part: Single, locate: Locate) -> None:
    if any(bound.constant and np.isnan(bound.data).any() for bound in (part.lower, part.upper)):
        raise InputError(f"A bound of {part.name} is not a number. Check lower= and upper=.")
    low, high = part.support
    if low.constant and high.constant:
        lows, highs = np.broadcast_arrays(low.data, high.data)
        if (empty := lows > highs if part.discrete else lows >= highs).any():
            at = int(empty.argmax())
            raise InputError(
                f"{part.name} is left no room{locate(at) if lows.size > 1 else ''}: it would run from {lows[at]:g} to "
                f"{highs[at]:g}. The lower end must be below the upper."
            )
    if part.log_kept.constant and not np.isfinite(part.log_kept.data).all():
        raise InputError(f"{part.name} has no probability between its bounds. Move the bounds or the distribution.")


def check_observation(observation: Observation, data: ModelData) -> None:
    censored = observation.censored
    if not censored.equals(0) and not observation.distribution.proper:
        raise InputError("Flat and LogFlat cannot be censored. Choose another distribution.")
    values = np.broadcast_to(observation.values.data, observation.rows)
    fitting = [_fits(part, values, censored.data) for part in observation.distribution.parts]
    if not (fits := np.any(fitting, axis=0)).all():
        raise _misfit(observation, values, int(fits.argmin()), data)


def _ends(part: Single, rows: int) -> list[Array]:
    """The widest range that each row's value can have."""
    ends = enumerate(part.support)
    return [np.broadcast_to(end.data if end.constant else end.range[side], rows) for side, end in ends]


def _fits(part: Single, values: Array, censored: Array) -> Array:
    low, high = _ends(part, len(values))
    exact = part.signature.values.allows(values) & (values >= low) & (values <= high)
    if part.name == "Beta":
        exact &= (values > 0) & (values < 1)
    limits = Domain.WHOLE if part.discrete else Domain.REAL
    return np.where(censored, limits.allows(values) & np.where(censored > 0, values < high, values > low), exact)


def _misfit(observation: Observation, values: Array, row: int, data: ModelData) -> InputError:
    name = observation.name
    part = observation.distribution.parts[0]
    low, high = (ends[row] for ends in _ends(part, len(values)))
    domain = part.signature.values
    if len(observation.distribution.parts) > 1:
        needed = "within the range of one of its parts"
    elif not domain.allows(values[row]):
        needed = domain.value
    elif low <= values[row] <= high:
        needed = f"below {high:g}" if values[row] == high else f"above {low:g}"
    else:
        needed = f"at least {low:g}" if values[row] < low else f"at most {high:g}"
    remedy = "Correct it, or choose another distribution."
    fault = f"but under {observation.distribution.name} it must be {needed}. {remedy}"
    value, row = values[row], int(observation.used_rows[row])
    if name in data.columns:
        holds = f'Row {data.row_number(row)} of "{name}" holds "{data.cell(name, row)}"'
        return InputError(f"{holds}, {fault}", column=name, row=int(data.places[row]))
    place = f" in row {data.row_number(row)}" if observation.per_row else ""
    return InputError(f'"{name}" is {shown(value)}{place}, {fault}')
