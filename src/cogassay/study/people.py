"""The study file's account of the participants: their tables, questionnaires, roles and exclusions."""

from typing import Any, Self

from pydantic import Field, model_validator

from cogassay.study.section import Beside, Section, Several


class Files(Section):
    """Files, and how they differ from cogassay's own columns and codes."""

    files: Several[Beside] = ()
    columns: dict[str, str] = {}
    codes: dict[str, dict[str, Any]] = {}
    constants: dict[str, Any] = {}
    where: Several[str] = ()
    file_column: str | None = None

    @property
    def reading(self) -> dict[str, Any]:
        """The keywords of `read` and `read_table`."""
        return {name: getattr(self, name) for name in Files.model_fields if name != "files"}


class TableEntry(Files):
    """A table with a row for each participant, or for each participant and session."""

    files: Several[Beside] = Field(min_length=1)


class QuestionnaireEntry(Section):
    key: str
    items: str | tuple[str, ...]
    coding: tuple[int, int] | None = None
    keys_file: Beside | None = None
    max_missing: float | None = Field(None, ge=0, le=1)


class Participants(Section):
    """Which variables play which part."""

    group: str | None = None
    levels: Several[str] = ()  # the groups in order; the first is the reference
    describe: Several[str] = ()
    stages: dict[str, Several[str]] = {}  # for a trial: the variables that show attendance, baseline first
    reason: str | None = None
    impute_from: Several[str] = ()
    imputations: int = Field(default=50, ge=10, le=1000)

    @property
    def helpers(self) -> list[str]:
        """The variables that imputation draws on, besides an analysis's own."""
        baseline = next(iter(self.stages.values()), ())
        named = [*filter(None, [self.group]), *(self.impute_from or self.describe), *baseline]
        return list(dict.fromkeys(named))

    @model_validator(mode="after")
    def _groups_are_named(self) -> Self:
        if (self.levels or self.stages) and not self.group:
            raise ValueError(
                'levels and stages need the variable that forms the groups, as in group = "arm".'
            )
        return self


class Exclusion(Section):
    reason: str
    participants: Several[str] = ()
    where: Several[str] = ()
    flags: Several[str] = ()
    task: str | None = None  # whose flags and summaries are meant, and the only one that people then leave

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        if sum(map(bool, (self.participants, self.where, self.flags))) != 1:
            raise ValueError("An exclusion needs exactly one of the keys participants, where and flags.")
        return self


class Factors(Section):
    """A confirmatory factor analysis, whose scores become variables."""

    indicators: dict[str, Several[str]] = Field(min_length=1)
    where: Several[str] = ()
