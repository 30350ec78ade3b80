"""Whether a run can be trusted and, if not, which unknowns are at fault and what to try."""

from collections.abc import Iterator

import numpy as np

from engine.mcmc.diagnostics import MAX_RHAT, MIN_ESS, diagnose, worst_of
from engine.model.arithmetic import Array
from engine.model.lines import Unknown
from engine.model.model import Model
from engine.model.posterior import FARTHEST
from engine.wording.nouns import listed

FAR_APART = 1.2  # an R-hat that more draws will not mend
_SETTLED_ESS = 20  # of one chain that has found a place and stays there


def problems(model: Model, draws: Array, divergent: Array, table: Array) -> tuple[str, ...]:
    """Nothing, if the run is reliable. `table` holds the diagnostics of `draws`."""
    if draws.shape[-1] < 8:
        return ("There are too few draws to judge. Draw more.",)
    return (*_unusable(model, draws), *_divergences(model, draws, divergent), *_mixing(model, draws, table))


def _named(model: Model, faults: Array, severity: Array | None = None) -> str:
    """Worst first. Unknowns are named in preference to what is defined from them, and a family once."""
    members = {member for unknown in model.latents for member in unknown.members}
    places = np.flatnonzero(faults)
    places = places if severity is None else places[np.argsort(-severity[places], kind="stable")]
    names = [model.quantities[place] for place in places]
    names = [name for name in names if name in members] or names
    for family, group in model.families.items():
        if len(at_fault := set(group).intersection(names)) > 2:
            names = [f"{len(at_fault)} values of {family}" if name in at_fault else name for name in names]
    return listed(list(dict.fromkeys(names)), 5)


def _smooth(model: Model) -> Array:
    members = {member for unknown in model.latents if not unknown.node.whole for member in unknown.members}
    return np.array([name in members for name in model.quantities])


def _unusable(model: Model, draws: Array) -> Iterator[str]:
    low, high = draws.min(axis=-1), draws.max(axis=-1)
    if (broken := ~(np.isfinite(low) & np.isfinite(high)).all(axis=-1)).any():
        yield (
            f"Some draws of {_named(model, broken)} are not finite numbers. Check for the log or root of a value "
            "below 0, division by 0, or a prior so wide that values overflow."
        )
    flat = {member for unknown in model.latents if not unknown.distribution.proper for member in unknown.members}
    if (far := (np.maximum(high, -low) > 1e-10 * FARTHEST).any(axis=-1) & np.isin(model.quantities, [*flat])).any():
        yield (
            f"The draws of {_named(model, far)} grow without limit: the data set none, and neither does a flat prior. "
            "Give a proper prior, such as LogNormal."
        )
    if (stuck := (low == high).any(axis=-1) & _smooth(model) & ~broken).any():
        yield (
            f"A chain is stuck at one value of {_named(model, stuck)}. Check for a spread that can shrink to 0, or for "
            "values so large that their differences are lost, and give a more informative prior."
        )


def _divergences(model: Model, draws: Array, divergent: Array) -> Iterator[str]:
    if not (count := int(divergent.sum())):
        return
    step = max(1, draws.shape[-1] // 250)
    with np.errstate(all="ignore"):
        troubled = np.median(draws[:, divergent][:, :1000], axis=-1)[:, None, None]
        unusual = abs((draws[..., ::step] < troubled).mean(axis=(1, 2)) - 0.5) * _smooth(model)
    culprits = _named(model, unusual >= 0.85 * unusual.max(), unusual)
    yield (
        f"{count:,} of {divergent.size:,} draws diverged, mostly at unusual values of {culprits}, so part of the "
        "posterior may be missing. Try a more informative prior there, or a simpler model."
    )


def _mixing(model: Model, draws: Array, table: Array) -> Iterator[str]:
    rhat, size = table[:, 0], np.fmin(table[:, 1], table[:, 2])
    if (apart := rhat > MAX_RHAT).any():
        worst = worst_of(table)[0]
        far = worst > FAR_APART
        culprits = _named(model, rhat > FAR_APART if far else apart, rhat)
        yield f"The chains disagree about {culprits} (R-hat {worst:.3f}; at most {MAX_RHAT} is reliable). " + (
            _remedy(model, rhat > FAR_APART, draws[np.nanargmax(rhat)])
            if far
            else "Draw more, or give more informative priors."
        )
    if (thin := (size < MIN_ESS) & ~apart).any():
        yield (
            f"The draws of {_named(model, thin, -size)} are worth only {int(size[thin].min())} independent ones, and "
            f"{MIN_ESS} are needed. Draw more, or give more informative priors."
        )


def _remedy(model: Model, faults: Array, worst: Array) -> str:
    """`worst` holds the draws of the quantity on which the chains disagree most."""
    names = {model.quantities[place] for place in np.flatnonzero(faults)}
    loose: list[Unknown] = [u for u in model.latents if not u.distribution.proper and names.intersection(u.members)]
    if loose:
        return (
            f"The data may not pin down {listed([unknown.name for unknown in loose])}, and a flat prior sets no limit. "
            "Give a proper prior such as Normal, or remove an unknown that does the same job as another."
        )
    alone = diagnose(worst[:, None, -4000:])[:, 1]
    if np.median(np.nan_to_num(alone, nan=np.inf)) < _SETTLED_ESS:
        return (
            "The chains are still drifting: the data may say little of these unknowns, or not tell them apart. Give "
            "priors that rule out absurd values, or simplify the model."
        )
    return (
        "The posterior may have separate peaks, or the data may not tell these unknowns apart. Put unknowns that can "
        "swap roles in order with lower=, rule out a peak with a prior, or simplify the model."
    )
