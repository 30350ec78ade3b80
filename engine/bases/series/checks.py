"""The checks of a series, and the list of what was found in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from engine.bases.series.calendar import seasons_in_words
from engine.bases.series.events import IGNORE
from engine.bases.series.fitting import ignored_entries
from engine.bases.series.incidents import Episode, Story
from engine.bases.series.moments import read_time
from engine.bases.series.patterns import pattern_figure, patterns
from engine.bases.series.views import level_figure, surprise_figure
from engine.beliefs.odds import LOG_ODDS_TO_CLAIM
from engine.contract.assumptions import (
    AUTOCORRELATION,
    DRIFT,
    OUTLIERS,
    OVERDISPERSION,
    SEASON,
    STEPS,
    Check,
    Policy,
    Seen,
    switched,
)
from engine.contract.finding import Found, Notice
from engine.contract.recipe import Recipe
from engine.wording.chances import quoted
from engine.wording.nouns import Noun, capitalised, listed

_MOST_LISTED = 6
_MOST_TOLD = 2


def _seen(found: object) -> Seen:
    return Seen.YES if found else Seen.NO


def _counted(count: int, noun: Noun) -> str:
    return f"one {noun.one}" if count == 1 else noun.counted(count)


def _told(story: Story, found: Sequence[Episode]) -> str:
    main = sorted(found, key=lambda each: each.weight, reverse=True)[:_MOST_TOLD]
    told = [f"{story.sentence(each, story.speech.subject)}." for each in found if each in main]
    return " ".join([*told, "The Changes tab lists the rest."] if len(found) > len(main) else told)


def _season_check(story: Story) -> Check:
    found = patterns(story)
    says = " ".join(each.sentence for each in found) or "No pattern stands out from the noise."
    brief = seasons_in_words([each.season for each in found])
    remedy = "each season is a sum of harmonics, and is kept only if the evidence favours it"
    check = Check(SEASON, _seen(found), says, brief, remedy, lambda: pattern_figure(found[:1]) if found else None)
    return replace(check, stated=bool(story.fitted.stated.periods))


def _steps_check(story: Story) -> Check:
    found = [each for each in story.episodes if each.incidents[0].kind != "outlier" and not each.known]
    says = _told(story, found) or "Trend, wandering and noise explain the rows as well as any sudden change does."
    brief = _counted(len(found), Noun.of("change")) if found else "sudden changes"
    remedy = "steps in the level and turns in its slope are weighed against trend and wandering"
    return Check(STEPS, _seen(found), says, brief, remedy, partial(level_figure, story))


def _outliers_check(story: Story) -> Check:
    found = [each for each in story.episodes if each.incidents[0].kind == "outlier"]
    period = story.fitted.series.calendar.period
    noun = Noun(f"unusual {period.one}", f"unusual {period.many}")
    says = _told(story, found) or f"No {period.one} is further out of line than chance explains."
    brief = _counted(sum(len(each.incidents) for each in found), noun) if found else noun.many
    remedy = "a row that is far out of line has an effect of its own, and does not move the level"
    return Check(OUTLIERS, _seen(found), says, brief, remedy, partial(surprise_figure, story))


def _correlation_check(story: Story) -> Check:
    period = story.fitted.series.calendar.period
    seen = story.fitted.model.correlated_log_odds > LOG_ODDS_TO_CLAIM
    says = f"A high {period.one} {'tends to be followed by another' if seen else 'says little about the next'}."
    return Check(
        AUTOCORRELATION, _seen(seen), says, f"runs of high or low {period.many}", "the noise is autoregressive"
    )


def series_checks(story: Story, policy: Policy) -> list[Check]:
    """What the data show is told by the fit with every part, even where the user has switched some off."""
    full = Story(story.fitted.in_full, story.speech) if story.fitted.stated.without else story
    checks = [examine(full) for examine in (_season_check, _steps_check, _outliers_check, _correlation_check)]
    return [replace(check, allowed=policy.allows(check)) for check in checks]


def event_notices(story: Story) -> list[Notice]:
    if not (idle := story.fitted.idle_events):
        return []
    names = listed([quoted(name) for name in idle])
    return [
        Notice(f"The rows do not show what {names} does, so it is not allowed for. Add the dates of an earlier one.")
    ]


def built_in(story: Story) -> list[str]:
    """For `Finding.allowed_for`."""
    model = story.fitted.model
    held = {OVERDISPERSION: model.overdispersed, DRIFT: model.moving_log_odds > 0}
    return [departure.key for departure, seen in held.items() if seen]


def found_in(story: Story, checks: Sequence[Check], recipe: Recipe) -> list[Found]:
    """The pattern, and then the main episodes with those that the user has said to ignore."""
    found = []
    season = next(check for check in checks if check.departure is SEASON)
    if season.seen is Seen.YES:
        shown = patterns(story)
        label = capitalised(season.brief)
        found.append(Found(label, shown[0].brief if len(shown) == 1 else "", season.allowed, partial(_allow, season)))
    unstated = [each for each in story.episodes if not each.known]
    main = sorted(unstated, key=lambda each: each.weight, reverse=True)[:_MOST_LISTED]
    lines = [(story.fitted.series.times[each.first], _line(story, each, on=True)) for each in main]
    lines += _ignored(story, recipe)
    return found + [line for _, line in sorted(lines, key=lambda pair: pair[0])]


def _entry(story: Story, episode: Episode) -> str:
    return " and ".join(story.key(each.row) for each in episode.incidents)


def _line(story: Story, episode: Episode, *, on: bool) -> Found:
    return Found(story.name(episode), story.when(episode), on, partial(_heed, _entry(story, episode)))


def _ignored(story: Story, recipe: Recipe) -> Iterator[tuple[float, Found]]:
    """Each with its time, and under the name that it had, if it would still be found."""
    calendar = story.fitted.series.calendar
    heeding = Story(story.fitted.unignored, story.speech)
    for entry, texts in ignored_entries(recipe).items():
        start = read_time(texts[0], calendar, IGNORE.label, IGNORE.field)
        known = (_line(heeding, each, on=False) for each in heeding.episodes if _entry(heeding, each) == entry)
        yield (
            start,
            next(known, Found("Ignored change", capitalised(calendar.name(start)), False, partial(_heed, entry))),
        )


def _allow(check: Check, recipe: Recipe, allow: bool) -> Recipe:
    return switched(recipe, check, allow)


def _heed(entry: str, recipe: Recipe, heed: bool) -> Recipe:
    others = [each for each in IGNORE.read(recipe) or () if each != entry]
    return IGNORE.write(recipe, others or None if heed else [*others, entry])
