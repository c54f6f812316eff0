import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cogassay import InputError
from cogassay.inference.effects.contrasts import terms_of
from cogassay.inference.hierarchy.formula import design_of


@pytest.fixture(scope="module")
def design(study):
    trials, people, _ = study
    number = np.arange(len(people))
    people = people.assign(
        months=12 * people["age"],
        sex=number % 2,
        site=np.where(people["group"] == "a", "north", np.where(number % 2, "north", "south")),
        iq=np.where(people["group"] == "b", np.nan, number),
        rare=np.where(number == 0, 9, number % 2),
        typed=np.where(number == 3, "n.a.", number.astype(str)),
        **{"PHQ-9": number % 11},
    )
    return lambda formula, change=lambda table: table: design_of(formula, trials, change(people))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("~ grup", "no column 'grup'. Did you mean 'group'?"),
        ("~ poly(agee, 2)", "agee"),
        ("~ age + age^2", "Write the power"),
        ("~ sex + log(age) ** 2", "Write the power"),
        ("~ age + months", "collinear: age, months"),
        ("~ group * site", "site[T.south]"),
        ("~ C(group, levels=['a', 'b', 'c', 'd'])", "[T.d]: a level or cell is empty"),
        ("~ C(rare)", "Only one participant has the rare 9"),
        ("~ typed", "typed holds numbers, but also n.a."),
        ("~ side", "side takes several values"),
        ("~ session", "session does not vary"),
        ("~ C(age > 40)", "cannot form groups"),
        ("left ~ group", "Write the formula as in"),
        ("~ 0 + group", "the intercept"),
        ("~ group +", "cannot be used"),
    ],
)
def test_a_formula_that_cannot_work_is_told_why(design, formula, message):
    with pytest.raises(InputError, match=re.escape(message)):
        design(formula)


def test_whoever_is_left_out_is_named(design):
    made, notes = design("~ group + iq", lambda people: people.iloc[1:])
    assert len(made.participants) == 70 - 16 - 1
    assert "not in the participants table: p000." in notes[0]
    assert "have no iq: p030, p031" in notes[1]
    assert "Nobody who was fitted has the group b." in notes[2]
    with pytest.raises(InputError, match="Identifiers must match"):
        design("~ group", lambda people: people.assign(participant=people["participant"].str.upper()))


@pytest.mark.parametrize(
    ("formula", "df"),
    [
        ("~ PHQ-9 * group", [1, 2, 2]),
        ("~ poly(age, 3) + sex", [3, 1]),
        ("~ (age + sex)^2", [1, 1, 1]),
        ("~ age + I(age ** 2)", [2]),
        ("~ group * sex * age", [2, 1, 1, 2, 2, 1, 2]),
    ],
)
def test_degrees_of_freedom(design, formula, df):
    assert [len(term.hypothesis) for term in terms_of(design(formula)[0])] == df


@given(st.sampled_from("abc"), st.floats(1e-3, 1e3), st.floats(-1e3, 1e3))
def test_hypotheses_depend_on_no_reference_level_or_unit(design, reference, unit, origin):
    def projections(made):
        return [
            (made.basis @ term.hypothesis.T) @ (made.basis @ term.hypothesis.T).T for term in terms_of(made)
        ]

    recoded, _ = design(
        f"~ C(group, contr.treatment('{reference}')) * age",
        lambda people: people.assign(age=unit * people["age"] + origin),
    )
    np.testing.assert_allclose(projections(recoded), projections(design("~ group * age")[0]), atol=1e-5)
