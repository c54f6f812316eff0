"""What every analysis returns: findings, as a tidy table and as sentences."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from cogassay import apa
from cogassay.errors import InputError, listed, unknown
from cogassay.stats.bayes import evidence_label

PUBLISHED = "published two-step route"
ADJUSTMENTS = {"tukey": "Tukey", "holm": "Holm", "bonferroni": "Bonferroni", "fdr": "FDR", "none": ""}
EXTRAS_IN_SENTENCE = {"epsilon": "ε", "cfi": "CFI", "srmr": "SRMR"}


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One tested or estimated quantity. What does not apply to it is None.

    `measure`, `test` and `effect` name the `estimate`, `statistic` and `effect_size`. `subject` is the
    phrase that opens its sentence. An F test has `df1` and `df` degrees of freedom.
    """

    term: str
    subject: str
    n: int
    measure: str | None = None
    estimate: float | None = None
    se: float | None = None
    lower: float | None = None
    upper: float | None = None
    test: str | None = None
    statistic: float | None = None
    df1: float | None = None
    df: float | None = None
    p: float | None = None
    effect: str | None = None
    effect_size: float | None = None
    effect_lower: float | None = None
    effect_upper: float | None = None
    bf10: float | None = None
    extra: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, value in self.cells().items():
            if isinstance(value, float) and math.isnan(value):
                raise InputError(f"The data do not determine the {name} of '{self.term}'.")

    def cells(self) -> dict[str, object]:
        """The finding's row of the table."""
        own = {name: value for name, value in vars(self).items() if name not in ("subject", "extra")}
        return {**own, **self.extra}

    def clause(self) -> str:
        """The finding in APA style."""
        parts = []
        if self.measure and self.estimate is not None:
            parts.append(apa.quantity(self.measure, self.estimate, self.lower, self.upper))
        if self.test and self.statistic is not None:
            parts.append(apa.statistic(self.test, self.statistic, self.df1, self.df))
        if self.p is not None:
            parts.append(apa.p_value(self.p))
        if self.effect and self.effect_size is not None and self.effect != self.measure:
            parts.append(apa.quantity(self.effect, self.effect_size, self.effect_lower, self.effect_upper))
        parts += [apa.quantity(s, self.extra[k]) for k, s in EXTRAS_IN_SENTENCE.items() if k in self.extra]
        if self.bf10 is not None:
            parts.append(f"{apa.bayes_factor(self.bf10)}, {evidence_label(self.bf10)}")
        if self.p is None:
            return f"{self.subject} was {', '.join(parts) or 'not tested'}"
        return f"{self.subject} was {'' if self.p < apa.ALPHA else 'not '}significant, {', '.join(parts)}"


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Result:
    """An analysis: its findings, how it was done (`notes`) and what undermines it (`warnings`)."""

    analysis: str
    findings: tuple[Finding, ...]
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    details: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    published: bool = False
    adjustment: str = "none"

    @property
    def n(self) -> int:
        """The number of participants really used: the largest, where the findings differ."""
        return max(finding.n for finding in self.findings)

    @property
    def table(self) -> pd.DataFrame:
        """One row a finding. Warnings and the two-step label are columns, so they survive an export."""
        table = pd.DataFrame([finding.cells() for finding in self.findings]).dropna(axis=1, how="all")
        table["sentence"] = [self._sentence(finding) for finding in self.findings]
        if self.warnings:
            table["warning"] = " ".join(self.warnings)
        return table.assign(route=PUBLISHED) if self.published else table

    @property
    def sentence(self) -> str:
        """Every finding in APA style, then the warnings."""
        return " ".join([*map(self._sentence, self.findings), *self._cautions()])

    def finding(self, term: str | None = None) -> Finding:
        """The finding for a term, or the only one."""
        by_term = {finding.term: finding for finding in self.findings}
        if term is None:
            if len(by_term) > 1:
                raise InputError(f"Name one of the findings: {listed(by_term, 30)}.")
            return self.findings[0]
        if term not in by_term:
            raise unknown("term", term, by_term)
        return by_term[term]

    def _sentence(self, finding: Finding) -> str:
        route = f"; {PUBLISHED}" if self.published else ""
        adjusted = "" if self.adjustment == "none" else f", {ADJUSTMENTS[self.adjustment]}-adjusted p"
        return f"{finding.clause()} ({self.analysis}{adjusted}, n = {finding.n}{route})."

    def _cautions(self) -> list[str]:
        return [f"Caution: {warning}" for warning in self.warnings]

    def __repr__(self) -> str:
        return "\n".join([*map(self._sentence, self.findings), *self.notes, *self._cautions()])
