"""`run`: from a study file to its report."""

import os
import shutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from cogassay.errors import InputError
from cogassay.modelling.workers import small_algebra
from cogassay.pipeline.data import Data
from cogassay.pipeline.examining import examine
from cogassay.pipeline.fits import Fits
from cogassay.pipeline.people_parts import people_parts
from cogassay.pipeline.rehearsal import Rehearsal
from cogassay.pipeline.results_folder import ResultsFolder, check_apart
from cogassay.pipeline.task_parts import TaskParts
from cogassay.progress import Report as Progress
from cogassay.progress import showing, silent
from cogassay.report.document import Report, as_svg
from cogassay.report.hypotheses import hypothesis, postponed
from cogassay.report.parts import Part, Picture
from cogassay.report.words import Labels
from cogassay.study.file import Study, at_key, read_study
from cogassay.study.hypotheses import Hypothesis
from cogassay.study.options import as_keys
from cogassay.tables import check_writable
from cogassay.tables.writing import Content

SIDE_BY_SIDE = 2  # one step's serial stretches then overlap another's parallel ones
Job = tuple[str, Callable[[], object]]  # with the key to blame


def run(
    study: str | os.PathLike[str], out: str | os.PathLike[str], *, progress: bool | Progress = True
) -> Report:
    """Run a study file, and write its report, tables, figures and fits to the folder `out`.

    Steps that an earlier run finished there are reused. Its results lie in `out/outdated`
    until this run succeeds.
    """
    check_writable(out)
    check_apart(study, Path(out))
    folder, stopping = ResultsFolder(Path(out)), threading.Event()
    with folder.replacing(), showing(progress) as show, small_algebra():
        described, steps = read_study(study), folder.steps
        if not described.tasks and not described.tables and not described.collect:
            raise InputError(
                f"{study} names no data. Add [tasks.NAME] or [tables.NAME], "
                "or draft one with `cogassay init`."
            )

        def report(message: str) -> None:
            if stopping.is_set():
                raise CancelledError
            show(message)

        report("reading and checking the study")
        data = Data(described, folder.roster)
        parts = list(people_parts(data))
        Rehearsal(data, steps, silent).check_once()
        folder.start()

        fits = Fits(data, steps, report)
        parts += [part for part in _side_by_side(_jobs(described, fits), stopping) if isinstance(part, Part)]
        for part in parts:
            part.notes = list(map(as_keys, part.notes))
        main = {task: fits.main(task) for task in data.trials}
        result = Report(described.title, parts, described.about, described.simulated, main)

        def paint(picture: Picture) -> str:
            report(f"drawing {picture.name}")
            return steps.remembered(picture.draw, partial(as_svg, picture))

        result.save(out, paint, _saved_fits(fits))
    return result


def _jobs(study: Study, fits: Fits) -> list[Job]:
    def tested(number: int, question: Hypothesis) -> Part:
        try:
            examined = examine(question, fits)
        except InputError as error:
            if not fits.data.under_way:
                raise
            return postponed(number, question.question, as_keys(str(error)))
        return hypothesis(number, question.question, question.expected, examined, Labels(study.labels))

    tasks = {f"tasks.{task}": task for task in fits.data.trials}
    # The long fits that the parts wait for come first, so that they overlap.
    return [
        *(
            (
                key,
                partial(fits.together, sample, route.models) if route.published else partial(fits.main, task),
            )
            for key, task in tasks.items()
            for route in fits.routes(task)
            for sample in route.samples(fits.data.groups).values()
        ),
        *((key, job) for key, task in tasks.items() for job in TaskParts(task, fits)),
        *(
            (f"hypotheses[{at}]", partial(tested, at, one))
            for at, one in enumerate(study.hypotheses, start=1)
        ),
    ]


def _side_by_side(jobs: Sequence[Job], stopping: threading.Event) -> list[object]:
    def done(job: Job) -> object:
        with at_key(job[0]):
            return job[1]()

    with ThreadPoolExecutor(SIDE_BY_SIDE) as pool:
        try:
            return list(pool.map(done, jobs))
        except BaseException:
            stopping.set()  # or an interruption would wait for a whole fit
            raise


def _saved_fits(fits: Fits) -> dict[str, Content]:
    return {
        f"fits/{task}/{path.relative_to(folder).as_posix()}": partial(shutil.copyfile, path)
        for task in fits.data.trials
        for folder in [fits.main_folder(task)]
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
