"""The question to put to the user when a recipe does not say which column, or which label, is meant."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from engine.contract.choices import UnchosenError
from engine.contract.recipe import Recipe
from engine.contract.roles import UNDECIDED
from engine.errors import InputError, MissingRoleError, UnclearLabelsError
from engine.inputs.candidates import offered
from engine.inputs.observations import Layout, ObservationsInput
from engine.inputs.role import YES_OR_NO, Role
from engine.inputs.suggestions import is_open, taken_by
from engine.running.sharing import observations_input, read_as
from engine.tables.order import LabelOrder
from engine.tables.table import Table
from engine.wording.chances import quoted
from engine.wording.nouns import listed, lower_first

_MOST_NAMED = 12  # candidates, in a message


class Way(NamedTuple):
    """An answer that is none of the candidates."""

    label: str
    recipe: Callable[[], Recipe]


class OpenQuestion(NamedTuple):
    """The candidates are columns of `table` or, if they have `counts` of rows, labels of one column."""

    text: str
    detail: str
    table: Table
    candidates: Sequence[str]
    answer: Callable[[Sequence[str]], Recipe]
    several: bool = False
    counts: Mapping[str, int] | None = None
    other_ways: Sequence[Way] = ()
    other_kinds: Sequence[Way] = ()  # of observation, which the table might hold instead
    any_column: bool = True


class UnansweredError(InputError):
    """A command refuses with the message, and the window asks the question."""

    def __init__(self, message: str, field: str, question: OpenQuestion) -> None:
        super().__init__(message, field=field)
        self.question = question


@contextmanager
def asking(recipe: Recipe) -> Iterator[None]:
    """Refuses a role that is left open, and adds the question to a refusal for want of a column or a label."""
    if recipe.data is not None and any(name in ("", UNDECIDED) for name in recipe.columns.values()):
        for given, role in _roles(recipe):
            if is_open(role, recipe.columns):
                raise _which_column(recipe, given, role)
    try:
        yield
    except MissingRoleError as error:
        for given, role in _roles(recipe):
            if role.key == error.role:
                raise _which_column(recipe, given, role) from error
        raise
    except UnchosenError as error:
        text, detail, candidates, answer, counts, any_column = error.choice
        if recipe.observations is None or not candidates:
            raise
        question = OpenQuestion(
            text,
            detail,
            recipe.observations,
            candidates,
            lambda names: answer(names[0]),
            counts=counts,
            any_column=any_column,
        )
        raise UnansweredError(error.message, error.field, question) from error
    except UnclearLabelsError as error:
        for given, role in _roles(recipe):
            if error.field == f"options.{role.success_option}":
                raise _which_label(recipe, given, role, error) from error
        raise


def _roles(recipe: Recipe) -> list[tuple[ObservationsInput, Role]]:
    """Those of the table in use, in the order in which to ask: the needed ones first."""
    given = observations_input(recipe) if recipe.data is not None else None
    if given is None or not given.layouts:
        return []
    return [(given, role) for role in sorted(given.layout(recipe).roles, key=lambda role: role.optional)]


def _other_layouts(recipe: Recipe, given: ObservationsInput, role: Role) -> list[Layout]:
    """Those that do without the role."""
    return [each for each in given.layouts if role.key not in (other.key for other in each.roles)]


def _layout_ways(recipe: Recipe, given: ObservationsInput, role: Role) -> list[Way]:
    return [
        Way(
            f"My table has {lower_first(layout.label)}",
            partial(given.attach, recipe, recipe.data, layout),
        )
        for layout in _other_layouts(recipe, given, role)
    ]


def _kind_ways(recipe: Recipe, given: ObservationsInput, role: Role) -> list[Way]:
    """None for an optional role, which is asked about only once the kind has proved right."""
    if given.kinds is None or role.optional:
        return []
    choices = given.kinds.choices
    current = recipe.options.get(given.kinds.key, next(iter(choices)))
    return [Way(title, partial(read_as, recipe, given, kind)) for kind, title in choices.items() if kind != current]


def _layout_remedies(recipe: Recipe, given: ObservationsInput, role: Role) -> list[str]:
    own = {each.key for each in given.layout(recipe).roles}
    remedies = []
    for layout in _other_layouts(recipe, given, role):
        keys = [f'"{each.key}"' for each in layout.roles if each.key not in own and not each.optional]
        remedies.append(f"If the table has {layout.label.lower()}, choose {listed(keys)} instead.")
    return remedies


def _which_column(recipe: Recipe, given: ObservationsInput, role: Role) -> UnansweredError:
    table = recipe.outline
    assert table is not None
    roles = given.layout(recipe).roles
    by_own_name = [each.key for each in roles if each.key not in recipe.columns and not each.automatic]
    candidates = offered(table, role, roles, [*taken_by(recipe.columns), *by_own_name])
    hint = role.hint

    def answer(names: Sequence[str]) -> Recipe:
        return given.choose(recipe, role, list(names) if role.several else next(iter(names), ""))

    none = [Way(hint.none, partial(answer, []))] if hint.none else []
    detail = hint.detail if candidates else "No column of this table seems to fit. You can choose any among the inputs."
    ways = [*none, *_layout_ways(recipe, given, role)]
    kinds = _kind_ways(recipe, given, role)
    shown = recipe.observations or table
    question = OpenQuestion(hint.question, detail, shown, candidates, answer, role.several, None, ways, kinds)
    names = listed([f'"{name}"' for name in candidates or table.names], _MOST_NAMED)
    sentences = [
        f'No column is chosen for "{role.key}".',
        f"These could be it: {names}." if candidates else f"The table has {names}, and none seems to fit.",
        f"Choose {'some' if role.several else 'one'}.",
        *_layout_remedies(recipe, given, role),
    ]
    return UnansweredError(" ".join(sentences), f"columns.{role.key}", question)


def _which_label(recipe: Recipe, given: ObservationsInput, role: Role, error: UnclearLabelsError) -> UnansweredError:
    table = recipe.observations
    assert table is not None
    labels = LabelOrder.of(table, error.column).arranged(error.counts)

    def answer(chosen: Sequence[str]) -> Recipe:
        return given.choose_labels(recipe, role, chosen)

    text = (role.hint.which_label or YES_OR_NO.which_label).format(quoted(error.column, 40))
    several = len(labels) > 2
    detail = "Choose one or more." if several else "The labels do not say which it is, and the answer depends on it."
    ways = [Way("Choose another column", partial(given.reopen, recipe, role)), *_layout_ways(recipe, given, role)]
    question = OpenQuestion(
        text, detail, table, labels, answer, several, error.counts, ways, _kind_ways(recipe, given, role)
    )
    return UnansweredError(" ".join([error.message, *_layout_remedies(recipe, given, role)]), error.field, question)
