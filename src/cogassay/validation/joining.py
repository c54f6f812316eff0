"""One likelihood call for the fits of several studies, each of which runs in a thread of its own."""

import threading
import weakref
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogassay.modelling.likelihood import Likelihood
from cogassay.modelling.model import Model
from cogassay.modelling.trials import Trials


class Request(NamedTuple):
    draws: Sequence[np.ndarray]
    records: np.ndarray
    answer: Future[np.ndarray]


class Meeting:
    """Requests wait until every fit has made one or has left, and are then answered together."""

    def __init__(self, studies: Sequence[Trials]) -> None:
        self.studies = [
            replace(trials, table=trials.table.assign(participant=f"{number}:" + trials.table["participant"]))
            for number, trials in enumerate(studies)
        ]
        self._all = replace(studies[0], table=pd.concat([s.table for s in self.studies], ignore_index=True))
        self._likelihoods: dict[Model, Likelihood] = {}
        self._waiting: dict[tuple[Likelihood, int], list[Request]] = defaultdict(list)
        self._members, self._lock = len(studies), threading.Lock()

    def likelihood(self, model: Model) -> Likelihood:
        """It holds the records of all of `studies`, whose participants' names differ."""
        with self._lock:
            if model not in self._likelihoods:
                self._likelihoods[model] = Shared(model, self._all, self)
            return self._likelihoods[model]

    def ask(self, likelihood: Likelihood, draws: Sequence[np.ndarray], records: np.ndarray) -> np.ndarray:
        request = Request(draws, records, Future())
        with self._lock:
            self._waiting[likelihood, draws[0].shape[1]].append(request)
            self._answer_if_all_wait()
        return request.answer.result()

    def leave(self) -> None:
        with self._lock:
            self._members -= 1
            self._answer_if_all_wait()

    def _answer_if_all_wait(self) -> None:
        if sum(map(len, self._waiting.values())) < self._members:
            return
        while self._waiting:
            (likelihood, _), requests = self._waiting.popitem()
            draws, records, answers = zip(*requests, strict=True)
            try:
                joined = [np.concatenate(parts) for parts in zip(*draws, strict=True)]
                values = Likelihood.__call__(likelihood, joined, np.concatenate(records))
            except Exception as error:
                for answer in answers:
                    answer.set_exception(error)
            else:
                parts = np.split(values, np.cumsum([len(own) for own in records])[:-1])
                for answer, part in zip(answers, parts, strict=True):
                    answer.set_result(part)


class Shared(Likelihood):
    def __init__(self, model: Model, trials: Trials, meeting: Meeting) -> None:
        super().__init__(model, trials)
        self.serial = False
        self._meeting = weakref.proxy(meeting)  # no cycle, so the accelerator's memory is freed at once

    def __call__(self, draws: Sequence[np.ndarray], records: np.ndarray) -> np.ndarray:
        return self._meeting.ask(self, draws, records)
