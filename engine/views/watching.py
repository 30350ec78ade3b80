"""Watch it sample: Metropolis-Hastings on the user's own model, step by step. The finding never rests on this walk."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.beliefs.sampled import Sampled
from engine.contract.finding import Control, Dial, Page, Picks, Stepper, View
from engine.contract.posterior import Posterior
from engine.figures.axis import Axis
from engine.figures.figure import Figure, Panel
from engine.figures.marks import Band, Bars, Curve, Mark, MarkRole, Points, Rule, Segments, Texts, Values
from engine.mcmc.snapshot import Snapshot
from engine.mcmc.walk import BEST_WIDTH, WIDTHS, MetropolisWalk, Point, Proposal, section, spread
from engine.model.model import Model
from engine.views.density import height_axis, plot_range
from engine.views.naming import by_label
from engine.views.paging import one_of
from engine.views.tab_names import WATCH
from engine.views.traces import envelope
from engine.wording.chances import shortened
from engine.wording.numbers import PLAIN, WHOLE, Unit, plain

_LAST_STEP = 3000
_MOST_MOVING = 6  # unknowns; with more, or with more rows, the others hold still so that a step stays quick
_MOST_ROWS = 5000
_FIRST_DRAWS = 200  # of each chain, to size the proposals; later ones would change the walk as they came
_ROOM_FOR_LABEL = 1.3
_BINS = 30
_READINGS = [f"{plain(width)} sd" for width in WIDTHS]


class _Moment(NamedTuple):
    """One step at one width. Heights are shares of the highest point in sight."""

    here: float
    there: float
    heights: tuple[float, float]
    ratio: float
    luck: float
    accepted: bool
    x: Values
    curve: Values


@lru_cache(maxsize=2)
def _walk(
    model: Model, start: tuple[tuple[str, float], ...], guesses: tuple[tuple[str, float], ...], seed: int
) -> MetropolisWalk:
    point = dict(start)
    return MetropolisWalk(model, point, {name: spread(model, point, name, guess) for name, guess in guesses}, seed)


def walk_from(model: Model, run: Snapshot, name: str) -> MetropolisWalk:
    """It starts at the first kept draw, which is sure to be possible."""
    unknowns = [member for unknown in model.latents for member in unknown.members]
    few = len(unknowns) <= _MOST_MOVING and model.rows_used <= _MOST_ROWS
    moving = [name, *(other for other in unknowns if few and other != name)]
    guesses = tuple((each, float(run.draws(each)[:, :_FIRST_DRAWS].std()) or 1.0) for each in moving)
    return _walk(model, tuple((each, float(run.draws(each)[0, 0])) for each in unknowns), guesses, run.settings.seed)


@lru_cache(maxsize=2)
def _held_section(walk: MetropolisWalk) -> tuple[Values, Values]:
    """While the others hold still, it is the same at every step."""
    here, reach = walk.start[walk.name], 8 * walk.spreads[walk.name]
    return section(walk.model, walk.start, walk.name, here - reach, here + reach)


def _section_at(walk: MetropolisWalk, point: Point, across: Axis) -> tuple[Values, Values]:
    if walk.holds_others:
        return _held_section(walk)
    here, reach = point[walk.name], 6 * walk.spreads[walk.name]
    wide = section(walk.model, point, walk.name, across.low, across.high)
    near = section(walk.model, point, walk.name, here - reach, here + reach)  # a ridge may slip between the wide points
    x, first = np.unique(np.concatenate([wide[0], near[0]]), return_index=True)
    return x, np.concatenate([wide[1], near[1]])[first]


def _moment(walk: MetropolisWalk, step: Proposal, notch: int, across: Axis) -> _Moment:
    point = {**walk.start, **{name: float(values[notch]) for name, values in step.state.items()}}
    here, (x, logs) = point[walk.name], _section_at(walk, point, across)
    pair = np.array([step.log_here[notch], step.log_there[notch]])
    top = max(logs[np.isfinite(logs)].max(initial=-np.inf), *pair)
    heights, ratio = np.exp(pair - top), float(np.exp(min(pair[1] - pair[0], 700)))
    there, accepted = float(step.proposal[notch]), bool(step.accepted[notch])
    return _Moment(here, there, (heights[0], heights[1]), ratio, step.luck, accepted, x, np.exp(logs - top).clip(0, 1))


def _stem(key: str, x: float, height: float, role: MarkRole, hollow: bool = False) -> list[Mark]:
    at, top = np.array([x]), np.array([height])
    return [Segments(f"{key} stem", at, 0 * top, at, top, role=role), Points(key, at, top, 10, hollow, role=role)]


def _flag(key: str, x: float, dot: float, height: float, role: MarkRole, words: str, anchor: float) -> list[Mark]:
    """Words above the curve, tied to their dot by a line, however close the other dot is."""
    at, top = np.array([x]), np.array([height])
    return [
        Segments(f"{key} line", at, np.array([dot]), at, top, 1, role=role, opacity=0.5),
        Texts(f"{key} words", at, top, [words], (anchor, 0), role=role),
    ]


def _proposal_panel(now: _Moment, across: Axis, width: float, title: str) -> Panel:
    x = np.linspace(-4, 4, 61)
    marks: list[Mark] = [Band("reach", now.here + width * x, 0 * x, 0.3 * np.exp(-x * x / 2), role=MarkRole.DATA)]
    if across.unit.whole:
        marks.append(Bars("posterior", now.x, now.curve, opacity=0.4))
    else:
        marks.append(Curve("posterior", now.x, now.curve))
    margin = (across.high - across.low) / 100
    there = min(max(now.there, across.low + margin), across.high - margin)
    proposed = "← Proposed" if now.there < across.low else "Proposed →" if now.there > across.high else "Proposed"
    away = float(there > now.here)  # from the other line
    inside = (there - across.low) / (across.high - across.low)
    marks += _flag("here", now.here, now.heights[0], 1.06, MarkRole.GUIDE, "Here", away)
    marks += _flag("proposed", there, now.heights[1], 1.32, MarkRole.DATA, proposed, inside)
    marks += _stem("here", now.here, now.heights[0], MarkRole.GUIDE)
    marks += _stem("proposed", there, now.heights[1], MarkRole.DATA, not now.accepted)
    return Panel(across, Axis(0, 1.6, "Height"), marks, title)


def _number(value: float) -> str:
    return "under 0.001" if 0 < value < 0.001 else "over 1,000" if value > 1000 else plain(value, 3)


def _verdict_panel(now: _Moment) -> Panel:
    """The move is made if the random number falls within the bar."""
    ratio = f"Ratio {_number(now.ratio)}"
    zero, luck, drawn = np.zeros(1), np.array([now.luck]), f"Random number {now.luck:.3f}"
    marks: list[Mark] = [
        Bars("all", zero, zero + 1, 0.9, horizontal=True, role=MarkRole.FAINT, opacity=0.3),
        Bars("ratio", zero, zero + min(now.ratio, 1), 0.9, horizontal=True),
        Segments("luck", luck, zero - 0.6, luck, zero + 0.9, 2.5, role=MarkRole.GUIDE),
        Texts("ratio words", zero, zero - 0.7, [ratio], (0, 1)),
        Texts("luck words", luck, zero + 1, [drawn], (now.luck, 0), role=MarkRole.GUIDE),
    ]
    title = "Accept: move there" if now.accepted else "Reject: stay"
    return Panel(Axis(0, 1), Axis(-2, 2.2, hidden=True), marks, title)


def _histogram_panel(path: Values, across: Axis, target: tuple[Values, Values], label: str) -> Panel:
    size = (across.high - across.low) / _BINS
    size = float(np.ceil(size / 3)) if across.unit.whole else size
    first = np.floor(across.low) - 0.5 if across.unit.whole else across.low
    counts, edges = np.histogram(path, np.arange(first, across.high + size, size))
    x, density = target
    expected = density * size * max(len(path), 4 * _BINS)  # so that the first bars are seen to grow towards it
    marks: list[Mark] = [Bars("histogram", edges[:-1] + size / 2, counts.astype(float), 0.9 * size)]
    marks.append(Curve("target", x, expected, role=MarkRole.GUIDE, label=label))
    up = height_axis(marks, across.low, across.high)
    return Panel(across, replace(up, high=up.high * _ROOM_FOR_LABEL), marks, "Where it has been")


def _path_panel(path: Values, across: Axis, accepted: float) -> Panel:
    marks: list[Mark] = [Curve("path", *envelope(path, 0), thin=True), Rule("now", len(path) - 1, role=MarkRole.FAINT)]
    steps = Axis(0, max(20, len(path)), unit=WHOLE)
    return Panel(steps, across, marks, f"Its path: {accepted:.0%} accepted")


def _story(now: _Moment, name: str, unit: Unit, width: float) -> str:
    here, there = (unit.estimate(value, width) for value in (now.here, now.there))
    heights = f"The posterior's height is {_number(now.heights[0])} here and {_number(now.heights[1])} there"
    side = "below it, so the move is accepted" if now.accepted else "above it, so the move is rejected"
    return (
        f"From {name} = {here}, it proposes {there}. {heights}: a ratio of {_number(now.ratio)}. "
        f"The random number {now.luck:.3f} is {side}."
    )


def _target(walk: MetropolisWalk, run: Snapshot) -> tuple[Axis, tuple[Values, Values]]:
    """The range to show, and the density that the walk's histogram tends to."""
    whole, draws = walk.name in walk.model.discrete, run.draws(walk.name)
    unit = WHOLE if whole else PLAIN
    if not walk.holds_others:
        belief = Sampled(draws[:, :: draws.size // 20_000 + 1], whole)
        low, high = plot_range([belief])
        return Axis.around(low, high, unit=unit, margin=0.2), belief.curve(low, high)
    x, logs = _held_section(walk)
    heights = np.exp(logs - logs[np.isfinite(logs)].max()).clip(0, 1)
    seen = x[heights > 0.002]
    return Axis.around(seen[0], seen[-1], unit=unit, margin=0.2), (x, heights / (heights * np.gradient(x)).sum())


def _page(model: Model, run: Snapshot, posterior: Posterior, picks: Picks) -> Page:
    in_order = sorted(model.latents, key=lambda unknown: unknown.line)
    keys = [key for unknown in in_order for key in unknown.keys]
    names = by_label(sorted(keys, key=lambda key: bool(key.labels)), posterior)
    watched = one_of("unknown", "Unknown", list(names), picks)
    walk = walk_from(model, run, names[watched.value])
    key = f"step of {walk.name} from {walk.start[walk.name]}"  # another unknown or model starts again at 1
    count, notch = min(max(int(picks.get(key, 1)), 1), _LAST_STEP), int(picks.get("width", BEST_WIDTH))
    steps: Sequence[Proposal] = walk.steps(count)
    across, target = _target(walk, run)
    now, width = _moment(walk, steps[-1], notch, across), float(WIDTHS[notch] * walk.spreads[walk.name])
    path = np.array([*(step.state[walk.name][notch] for step in steps), now.there if now.accepted else now.here])
    held = walk.holds_others
    panels = [
        _proposal_panel(now, across, width, f"Step {count:,}: a proposal for {shortened(watched.value, 22)}"),
        _verdict_panel(now),
        _histogram_panel(path[1:], across, target, "Posterior, others fixed" if held else "Posterior"),
        _path_panel(path, across, float(np.mean([step.accepted[notch] for step in steps]))),
    ]
    others = ""
    if held:
        others = " The other unknowns hold still."
    elif len(names) > 1:
        others = " The other unknowns move between steps."
    controls: list[Control] = [
        Stepper(key, "Step", count, _LAST_STEP),
        Dial("width", "Proposal width", notch, _READINGS),
    ]
    figure = Figure(panels, f"Metropolis-Hastings on {watched.value}, at step {count:,}.", (3, 2))
    caption = _story(now, watched.value, across.unit, width) + others
    return Page(figure, caption=caption, controls=[*controls, *([watched] if len(names) > 1 else [])])


def watch_view(model: Model, run: Snapshot, posterior: Posterior) -> View:
    return View(WATCH, lambda picks: _page(model, run, posterior, picks), for_reports=False)
