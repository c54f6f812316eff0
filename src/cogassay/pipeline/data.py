"""A study's data: read, scored, and with its exclusions made."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from cogassay import stats
from cogassay.errors import InputError, listed
from cogassay.modelling.trials import WHO, Trials
from cogassay.pipeline import exclusions
from cogassay.pipeline.variables import (
    among,
    as_groups,
    computed,
    in_order,
    merged,
    require,
    scored,
    widened,
)
from cogassay.storage.collected import Collected, read_collected
from cogassay.study.collecting.scoring import columns_of
from cogassay.study.file import Study, at_key
from cogassay.study.options import as_keys
from cogassay.study.people import Exclusion
from cogassay.tables import read_table
from cogassay.tables.sources import ORIGIN
from cogassay.tables.trials import names_of
from cogassay.tasks.catalogue import own_mistakes, read
from cogassay.tasks.quality import summaries
from cogassay.validation.predictive import MOST_GROUPS

EXCLUDED = ["rule", "reason", "participant", "task", "session"]
Roster = dict[str, set[str]]  # who is in each source of data, by its key in the study file


@dataclass
class Data:
    """`people` has a row for each participant who is analysed, and `trials` each task's trials."""

    study: Study
    roster: Roster = field(default_factory=dict)  # filled source by source, so that it outlasts an error
    people: pd.DataFrame = field(init=False)
    trials: dict[str, Trials] = field(default_factory=dict)
    scores: dict[str, pd.DataFrame] = field(default_factory=dict)  # each task's model-free summaries
    with_scores: dict[str, pd.DataFrame] = field(default_factory=dict)  # `people`, with those
    excluded: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=EXCLUDED))
    consistency: list[pd.DataFrame] = field(default_factory=list)  # of each questionnaire
    flow: pd.DataFrame | None = None
    factors: pd.DataFrame | None = None
    cautions: list[str] = field(default_factory=list)
    collected: Collected | None = None

    def __post_init__(self) -> None:
        study = self.study
        if study.collect:
            self.collected = read_collected(study)
            self.roster["collect"] = set(self.collected.participants["participant"])
            if self.collected.participants["excluded"].notna().all():
                raise InputError("Nobody has enrolled yet, so there is nothing to analyse.")
        for name, entry in study.tasks.items():
            with at_key(key := f"tasks.{name}"):
                if self.collected and not entry.files and name not in self.collected.trials:
                    self.cautions.append(f"Nobody has finished the task {name} yet.")
                else:
                    self.trials[name] = self._read(name, {})
                    self.roster[key] = set(self.trials[name].participants)
                    in_order(self.trials[name].table["session"], study.baseline)
        self.people = self._variables()
        with at_key("participants"):
            self._assign_roles()
        for position, rule in enumerate(study.exclusions):
            with at_key(f"exclusions[{position + 1}]"):
                self._exclude(position, rule)
        if study.factors:
            with at_key("factors"), self.once_there_are_data("The factors"):
                model = stats.cfa(among(self.people, study.factors.where), study.factors.indicators)
                self.factors, self.people = model.table, merged(self.people, model.scores(self.people))
        self.scores = {name: _scores(trials) for name, trials in self.trials.items()}
        self.with_scores = {
            name: self.people.join(
                widened(scores, study.baseline).drop(columns=self.people.columns, errors="ignore")
            )
            for name, scores in self.scores.items()
        }

    @property
    def groups(self) -> pd.Series | None:
        return self.people[name] if (name := self.study.participants.group) else None

    @property
    def under_way(self) -> bool:
        """Whether people are still taking part, so that a hypothesis may have to wait for its data."""
        return self.collected is not None and bool((self.collected.flow["status"] == "ongoing").any())

    @contextmanager
    def once_there_are_data(self, what: str) -> Iterator[None]:
        """While the study is under way, what cannot be done yet is a caution, and no error."""
        try:
            yield
        except InputError as error:
            if not self.under_way:
                raise
            self.cautions.append(f"{what} cannot be worked out yet. {as_keys(str(error))}")

    def sessions(self, task: str) -> list[str]:
        return in_order(self.trials[task].table["session"], self.study.baseline)

    def read_again(self, task: str, settings: Mapping[str, Any]) -> Trials:
        """The same people and sessions, under other settings."""
        if not settings:
            return self.trials[task]
        trials = self._read(task, settings)
        return trials.where(_in_sessions(trials, self.trials[task].table))

    def _read(self, name: str, settings: Mapping[str, Any]) -> Trials:
        entry = self.study.tasks[name]
        if not entry.files and not self.collected:
            raise InputError('Name its trial files, as in files = ["data/*.csv"].')
        source = self.collected.trials[name] if self.collected and not entry.files else entry.files
        return read(entry.task, source, settings={**entry.settings, **settings}, **entry.reading)

    def _tables(self) -> dict[str, pd.DataFrame]:
        """Each under its key in the study file, with questionnaires' scores in place of their items."""
        tables, scores, items = dict[str, pd.DataFrame](), {}, list[str]()
        if self.collected:
            enrolled = self.collected.participants.loc[lambda t: t["excluded"].isna()]
            tables["collect"] = enrolled.dropna(axis=1, how="all")
            tables["collect.sessions"] = self.collected.sessions.astype({"session": str})
        for name, table in self.study.tables.items():
            with at_key(key := f"tables.{name}"):
                tables[key] = read_table(table.files, **table.reading)
            self.roster[key] = set(tables[key]["participant"])
        for name, entry in self.study.questionnaires.items():
            with at_key(key := f"questionnaires.{name}"):
                if self.collected and all(
                    t.filter(columns_of(entry)).count().sum() == 0 for t in tables.values()
                ):
                    self.cautions.append(f"There are no answers or ratings for {name} yet.")
                    continue
                scores[key], consistency, own = scored(name, entry, [*tables.values()], bool(self.collected))
            self.consistency += [consistency] * bool(len(consistency))
            items += own
        return {key: table.drop(columns=items, errors="ignore") for key, table in tables.items()} | scores

    def _variables(self) -> pd.DataFrame:
        study = self.study
        people = pd.DataFrame(index=pd.Index([], dtype=object, name="participant"))
        for key, table in self._tables().items():
            with at_key(key):
                people = merged(people, widened(table, study.baseline))
        known = people.index
        for name, trials in self.trials.items():
            with at_key(f"tasks.{name}"):
                self._check_identifiers(name, known)
                people = merged(
                    people, _constant_columns(trials).drop(columns=people.columns, errors="ignore")
                )
        with at_key("variables"):
            for name, formula in study.variables.items():
                with self.once_there_are_data(f"The variable {name}"):
                    people = computed(people, {name: formula})
        return people

    def _check_identifiers(self, task: str, known: pd.Index) -> None:
        players = self.trials[task].participants
        if len(known) and (strangers := [name for name in players if name not in known]):
            if len(strangers) == len(players):
                raise InputError(
                    f"Nobody in the trials ({listed(players, 3)}) is in the tables ({listed(known, 3)}). "
                    "Identifiers must match exactly."
                )
            self.cautions.append(
                f"These people did the task {task}, but are in no table: {listed(strangers)}."
            )

    def _assign_roles(self) -> None:
        roles, self.flow = self.study.participants, self.collected.flow if self.collected else None
        stages = [name for names in roles.stages.values() for name in names]
        require(self.people, [*filter(None, [roles.group, roles.reason]), *stages])
        if roles.group:
            self.people[roles.group] = as_groups(self.people[roles.group], roles.levels)
            if (count := self.people[roles.group].nunique()) > MOST_GROUPS:
                raise InputError(
                    f"{roles.group} has {count} values, and a study has at most {MOST_GROUPS} groups."
                )
            if roles.stages and self.flow is None:
                self.flow = stats.consort(self.people, roles.group, roles.stages, reason=roles.reason)
                self._keep(self.people[roles.group].notna())

    def _exclude(self, position: int, rule: Exclusion) -> None:
        exclusions.check(rule, self.study.tasks, [*self.people.index, *self.excluded["participant"]])
        self.cautions += exclusions.doubts(rule, self.people)
        found = []
        if rule.task or rule.flags:
            for name in [one for one in self.trials if rule.task in (None, one)]:
                sessions = exclusions.sessions_meeting(rule, self.trials[name], self.people)
                found.append(sessions.assign(task=name))
                self.trials[name] = self.trials[name].where(~_in_sessions(self.trials[name], sessions))
        else:
            gone = exclusions.rows_meeting(rule, self.people.reset_index())
            found.append(pd.DataFrame({"participant": self.people.index[gone]}))
            self._keep(~gone)
        if empty := [name for name, trials in self.trials.items() if trials.table.empty]:
            raise InputError(f"It leaves nobody in the task {listed(empty)}.")
        added = [table.assign(rule=position, reason=rule.reason) for table in found if len(table)]
        self.excluded = pd.concat([self.excluded, *added], ignore_index=True)

    def _keep(self, who: Any) -> None:
        if not who.any():
            raise InputError("It leaves nobody in the study.")
        self.people = among(self.people[who], [])
        self.trials = {
            name: trials.where(trials.table["participant"].isin(self.people.index))
            for name, trials in self.trials.items()
        }


def _in_sessions(trials: Trials, sessions: pd.DataFrame) -> np.ndarray:
    return pd.MultiIndex.from_frame(trials.table[WHO]).isin(pd.MultiIndex.from_frame(sessions[WHO]))


def _scores(trials: Trials) -> pd.DataFrame:
    with own_mistakes(trials.task):
        return summaries(trials)


def _constant_columns(trials: Trials) -> pd.DataFrame:
    """Columns of the trials' own that describe the person, such as a group."""
    routine = [*names_of(trials.task), *ORIGIN, "missed", "scored"]
    by_person = trials.table.drop(columns=routine, errors="ignore").groupby(
        trials.table["participant"], sort=False
    )
    return by_person.first().loc[:, by_person.nunique().max() <= 1].rename_axis("participant")
