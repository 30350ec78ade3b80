"""The parts of a finding that are the same for any story of a whole series."""

from collections.abc import Sequence
from dataclasses import replace

from engine.bases.series.checks import built_in, event_notices, found_in, series_checks
from engine.bases.series.incidents import Story
from engine.contract.assumptions import Policy
from engine.contract.finding import Finding
from engine.contract.recipe import Recipe
from engine.wording.nouns import listed


def with_method(finding: Finding, recipe: Recipe, story: Story, stated_priors: Sequence[str]) -> Finding:
    """With the checks of the series, and what it says of its data and its priors."""
    fitted = story.fitted
    series = fitted.series
    checks = series_checks(story, Policy.of(recipe))
    defaults = f"weak defaults on {'the rest' if stated_priors else 'its parts'}, scaled to the data"
    return replace(
        finding,
        warnings=[*finding.warnings, *event_notices(story)],
        checks=checks,
        found=found_in(story, checks, recipe),
        allowed_for=built_in(story),
        priors=listed([*stated_priors, defaults]),
        data=series.extent,
        method="Kalman filter",
        rows_used=int(fitted.used[series.point_of].sum()),
        rows_skipped=series.skipped,
        scaled_priors=True,
    )
