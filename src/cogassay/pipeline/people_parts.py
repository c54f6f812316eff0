"""What a report says of the participants."""

from collections.abc import Iterator

import pandas as pd

from cogassay import stats
from cogassay.pipeline.data import Data
from cogassay.pipeline.variables import require
from cogassay.report import participants
from cogassay.report.parts import Part
from cogassay.report.words import Labels, group_label
from cogassay.study.file import at_key


def people_parts(data: Data) -> Iterator[Part]:
    study, people, label = data.study, data.people, Labels(data.study.labels)
    roles = study.participants
    counts = {} if data.groups is None else data.groups.value_counts(sort=False).to_dict()
    sizes = {label(group_label(str(roles.group), level)): n for level, n in counts.items()}
    sample = participants.sample(sizes, people.reset_index(), data.flow)
    sample.cautions = data.cautions  # which later steps may add to
    yield sample
    if study.exclusions:
        yield participants.exclusions([rule.reason for rule in study.exclusions], data.excluded)
    if roles.describe:
        with at_key("participants.describe"), data.once_there_are_data("The characteristics"):
            require(people, roles.describe)
            yield from _described(data, label)
    if data.consistency:
        yield participants.questionnaires(pd.concat(data.consistency, ignore_index=True), label)
    if study.factors and data.factors is not None:
        yield participants.factors(data.factors, study.factors.where, label)


def _described(data: Data, label: Labels) -> Iterator[Part]:
    roles, people = data.study.participants, data.people
    if not roles.group or people[roles.group].nunique() < 2:
        yield participants.described_together(people[list(roles.describe)], label)
        return
    stages = list(roles.stages.items())
    started = people.dropna(subset=list(stages[0][1])) if stages else people
    heading = f"Characteristics at {stages[0][0]}" if stages else "Characteristics"
    results = {"characteristics": (heading, stats.baseline_table(started, roles.group, roles.describe))}
    if len(stages) > 1 and 1 < len(started.dropna(subset=list(stages[1][1]))) < len(started) - 1:
        completers = stats.compare_completers(started, stages[1][1], [roles.group, *roles.describe])
        results["completers"] = f"Those who completed {stages[1][0]}, against those who did not", completers
    for name, (title, result) in results.items():
        part = participants.described(name, title, result.details["summary"], result.table, label)
        part.notes += result.warnings
        yield part
