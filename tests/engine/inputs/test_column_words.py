import pytest

from engine.contract.recipe import Recipe
from engine.observations.binomial import BINOMIAL
from engine.observations.poisson import POISSON
from engine.observations.waits import MEAN_WAITS, WAITS
from engine.tables.table import Table


def recipe(columns, words=None, **options):
    table = Table.from_columns({name: [1, 0] for name in columns.values()})
    return Recipe("rate", data=table, columns=columns, options=options, words=words or {})


@pytest.mark.parametrize(
    ("heading", "success", "label"),
    [
        ("crashed", None, "crash rate"),
        ("Is_Converted", "yes", "conversion rate"),
        ("Churn", None, "churn rate"),
        ("bad_review", None, "bad review rate"),
        ("Refund requested", None, "refund requested rate"),
        ("diabetes", None, "diabetes rate"),
        ("switched", None, "switching rate"),
        ("Would you renew?", None, "“Would you renew?” rate"),
        ("status", "late", "“late” rate"),
        ("status", ["late", "lost"], "“late or lost” rate"),
        ("status", 2, "“status = 2” rate"),
        ("crashed", "No", "“crashed = No” rate"),
        ("outcome", None, "success rate"),
    ],
)
def test_a_rate_is_named_after_its_column_or_its_counted_label(heading, success, label):
    options = {} if success is None else {"success": success}
    assert BINOMIAL.label(recipe({"outcome": heading}, **options)) == label


@pytest.mark.parametrize(
    ("heading", "one", "many"),
    [
        ("calls", "call", "calls"),
        ("Number of bad_reviews", "bad review", "bad reviews"),
        ("n_deliveries", "delivery", "deliveries"),
        ("crashes", "crash", "crashes"),
        ("purchases", "purchase", "purchases"),
        ("count", "event", "events"),
        *((name, name.lower(), name.lower()) for name in ("movies", "calories", "news", "Anrufe", "Calls received")),
    ],
)
def test_a_heading_is_inflected_only_where_that_is_safe(heading, one, many):
    assert POISSON.nouns(recipe({"count": heading}))[0] == (one, many)


def test_the_users_own_word_wins_and_fields_keep_their_names():
    batches = recipe({"successes": "orders", "trials": "visitors"}, {"outcome": "sale"})
    assert [noun.many for noun in BINOMIAL.nouns(batches)] == ["sales", "visitors"]
    assert [column.label for column in BINOMIAL.typed(batches)] == ["Sales", "Trials"]


def test_waits_are_not_said_to_be_in_days_when_their_column_does_not_say_so():
    assert WAITS.label(recipe({"time": "hours_run", "event": "failed"})) == "failures per hour"
    assert MEAN_WAITS.label(recipe({"time": "tenure"})) == "average wait, in time units"
