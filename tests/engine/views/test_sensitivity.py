import pytest

from tests.engine.analyses.recipes import finding

SEEN = {"successes": [38], "trials": [120]}
ROLLS = {"category": list("123456"), "count": [14, 18, 16, 19, 15, 38]}
DIE = {"shares": "Dirichlet(5)"}


def rows(found):
    return found.view("Sensitivity").build({}).sheet.rows


@pytest.mark.parametrize("options", [{}, {"threshold": 0.25}])
def test_a_category_meets_the_same_sceptic_and_optimist_as_its_rate(options):
    yours, _, *leaning = rows(finding("categories", DIE, options, **ROLLS))
    own, _, *alike = rows(finding("rate", {"rate": "Beta(5, 25)"}, options, **SEEN))
    assert [yours, *leaning] == [own, *alike]


@pytest.mark.parametrize("prior", ["Beta(5, 25)", "Beta(25, 5)", "Beta(1, 1)"])
def test_with_no_target_the_user_stands_between_sceptic_and_optimist(prior):
    yours, _, sceptic, optimist = (float(row[2][:-1]) for row in rows(finding("rate", {"rate": prior}, **SEEN)))
    assert sceptic < yours < optimist
