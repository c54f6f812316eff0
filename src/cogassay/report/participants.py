"""Who took part, who was left out, and how they were measured."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd

from cogassay import stats
from cogassay.report import diagrams
from cogassay.report.parts import PARTICIPANTS, Part, Picture, Table
from cogassay.report.words import Labels, capital, counted, grid, intervals, joined, numbers, session_label
from cogassay.stats.baseline import summaries_of


def sample(sizes: Mapping[str, int], variables: pd.DataFrame, flow: pd.DataFrame | None) -> Part:
    """`sizes` are the groups', if there are any."""
    total = counted(len(variables), "participant")
    text = f"The analyses start from {total}"
    counts = [f"{n} in {name}" for name, n in sizes.items()]
    if ungrouped := len(variables) - sum(sizes.values()):
        counts.append(f"{ungrouped} without a group")
    text += f": {joined(counts)}." if sizes else "."
    part = Part(PARTICIPANTS, "The sample", [text], methods=[text])
    if len(sizes) > 1 and min(sizes.values()) > 2:
        test, symbol = ("t", "d") if len(sizes) == 2 else ("anova", "f")
        part.blocks.append(
            "With all of them, a group difference in a score without measurement error is found four times "
            f"in five if it is {symbol} = {stats.detectable_effect(test, list(sizes.values())):.2f} or more."
        )
    if flow is not None:
        part.blocks += [
            Picture("consort", "The flow of participants (CONSORT).", partial(diagrams.consort, flow)),
            Table("consort", "The diagram's counts.", flow),
        ]
    part.blocks.append(Table("participants", "Every participant's variables and scores.", variables))
    return part


def exclusions(rules: Sequence[str], excluded: pd.DataFrame) -> Part:
    """`excluded` has a row for each participant, or session, that a rule removed: `rule` is its position."""
    people = [excluded.loc[excluded["rule"] == at, "participant"].unique() for at in range(len(rules))]
    shown = grid(
        {"Reason": rules, "Participants": map(len, people), "Who": (joined(who, 20) for who in people)}
    )
    count = counted(excluded["participant"].nunique(), "participant")
    reasons = joined((f"{rule} ({len(who)})" for rule, who in zip(rules, people, strict=True)), 50)
    return Part(
        PARTICIPANTS,
        "Exclusions",
        [Table("exclusions", "Exclusions, in the order applied.", excluded.drop(columns="rule"), shown)],
        methods=[f"Data of {count} were excluded before any fit: {reasons}."],
    )


def described(name: str, heading: str, summary: pd.DataFrame, tests: pd.DataFrame, label: Labels) -> Part:
    """A table of `stats.baseline_table`."""
    cells = {"Variable": summary["variable"].map(label).map(capital), " ": summary["shown"]}
    cells |= {column: summary[column] for column in summary.columns[2:]}
    cells["p"] = (
        summary["p"].str.removeprefix("p ").str.removeprefix("= ").mask(summary["variable"].duplicated())
    )
    how = "Welch's t test or ANOVA for numbers, and a chi-square test for categories"
    return Part(
        PARTICIPANTS,
        heading,
        [
            Table(name, f"p is from {how}.", summary, grid(cells, 1)),
            Table(f"{name}_tests", "The tests in full.", tests),
        ],
        methods=[f"Characteristics were compared by {how}."],
    )


def described_together(values: pd.DataFrame, label: Labels) -> Part:
    rows = [(name, *cells) for name, column in values.items() for cells in summaries_of(column)]
    table = pd.DataFrame(rows, columns=["variable", "shown", "value"])
    cells = {"Variable": table["variable"].map(label), " ": table["shown"], "All": table["value"]}
    return Part(
        PARTICIPANTS, "Characteristics", [Table("characteristics", "Everybody.", table, grid(cells, 1))]
    )


def questionnaires(scales: pd.DataFrame, label: Labels) -> Part:
    cells = scales.assign(cell=intervals(scales, "alpha", "lower", "upper"))
    wide = cells.pivot(index="questionnaire", columns="session", values="cell").loc[
        scales["questionnaire"].unique()
    ]
    columns = {session_label(session) or "α": wide[session] for session in scales["session"].unique()}
    shown = grid({"Questionnaire": wide.index.map(label).map(capital), **columns})
    forms = scales.drop_duplicates("questionnaire")
    limits = joined(f"{share:.0%}" for share in forms["max_missing"].unique())
    return Part(
        PARTICIPANTS,
        "Questionnaires",
        [Table("questionnaires", "Cronbach's α of each total, with its 95% interval.", scales, shown)],
        methods=[
            f"Questionnaires were scored from their items ({'; '.join(forms['form'])}), and prorated where "
            f"at most {limits} of a scale's items were missing."
        ],
    )


def factors(found: pd.DataFrame, where: Sequence[str], label: Labels) -> Part:
    """`found` is the table of `stats.cfa`."""
    fit, estimates = found.iloc[0], found[found["term"] != "(fit)"]
    first, link, second = zip(
        *(term.partition(" =~ " if " =~ " in term else " ~~ ") for term in estimates["term"]), strict=True
    )
    shown = grid(
        {
            "Factor": map(label, first),
            " ": ("loading of" if "=" in one else "correlation with" for one in link),
            "  ": map(label, second),
            "Estimate": intervals(estimates, "estimate", "lower", "upper"),
            "Standardised": numbers(estimates["effect_size"]),
        },
        2,
    )
    among = f" among those with {joined(where)}" * bool(where)
    return Part(
        PARTICIPANTS,
        "Symptom factors",
        [capital(fit["sentence"]), Table("factors", f"The factor model{among}.", found, shown)],
        cautions=[f"Factor analysis: {fit['warning']}"] if "warning" in fit else [],
        methods=[
            "A confirmatory factor analysis with correlated factors "
            f"({joined(dict.fromkeys(map(label, first)))}) "
            f"was fitted by full-information maximum likelihood{among} (n = {fit['n']}), "
            "and gave regression scores."
        ],
    )
