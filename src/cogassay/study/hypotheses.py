"""The questions that a study file can ask. Wherever a variable may stand, so may a task's parameter."""

from typing import Annotated, Literal

from pydantic import Field

from cogassay.study.section import Section, Several
from cogassay.study.tasks import Method

Distribution = Literal["normal", "ranks", "check"]


class Question(Section):
    question: str = Field(min_length=1)
    expected: str | None = None
    task: str | None = None
    model: str | None = None
    method: Method | None = None
    tolerance: float | None = Field(None, ge=0.05, le=5)
    session: str | None = None
    where: Several[str] = ()
    outliers: float | None = Field(None, gt=0)
    outliers_side: Literal["both", "above", "below"] = "both"
    populations: Several[Literal["complete-case", "mitt", "itt"]] = ()


class Groups(Question):
    test: Literal["groups"]
    outcomes: Several[str] = ()  # by default, all of the model's parameters
    by: str | None = None
    covariates: Several[str] = ()
    distribution: Distribution = "normal"


class Change(Question):
    test: Literal["change"]
    outcomes: Several[str] = Field(min_length=1)
    by: str | None = None
    distribution: Distribution = "normal"


class Correlation(Question):
    test: Literal["correlation"]
    outcomes: Several[str] = ()
    predictors: Several[str] = Field(min_length=1)
    covariates: Several[str] = ()


class Regression(Question):
    test: Literal["regression"]
    formula: str


class Mediation(Question):
    test: Literal["mediation"]
    treatment: str
    mediator: str
    outcome: str
    covariates: Several[str] = ()


class Repeated(Question):
    test: Literal["repeated"]
    measures: dict[str, str] = Field(min_length=1)  # each condition's variable
    outcome: str = "score"
    factor: str = "condition"
    sessions: Several[str] = ()  # by default, the task's
    by: str | None = None
    analysis: Literal["anova", "mixed"] = "anova"


Hypothesis = Annotated[
    Groups | Change | Correlation | Regression | Mediation | Repeated, Field(discriminator="test")
]
