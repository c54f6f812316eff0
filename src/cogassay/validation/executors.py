"""Where batches of studies run: in this process, in processes of their own, or on a Dask cluster."""

import pickle
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import cloudpickle

from cogassay.errors import InputError
from cogassay.modelling.kernel import cache_compilation
from cogassay.modelling.mistakes import in_brief
from cogassay.validation.journal import code_fingerprint
from cogassay.validation.studies import Experiment, Outcome, run_batch

WORKER_ENVIRONMENT = {
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",  # or the first worker would take a GPU's whole memory
}
QUEUED = 256  # batches; it bounds the memory, and tells an adaptive cluster that there is work
CONNECT_SECONDS = 10
IDLE_SECONDS = 60  # after which a worker ends, as it must if this process was killed


class Batch(NamedTuple):
    experiment: int  # its position
    repeats: Sequence[int]


class Pool(NamedTuple):
    executor: Executor | None  # none for this process
    workers: int
    cluster: Any = None  # a Dask client

    def run(
        self, experiments: Sequence[Experiment], batches: Sequence[Batch]
    ) -> Iterator[tuple[Batch, list[Outcome]]]:
        """Each batch with its outcomes, in the order in which they finish."""
        if self.executor is None:
            yield from ((b, run_batch(experiments[b.experiment], b.repeats)) for b in batches)
            return
        parcel, code = _packed(experiments), None
        if self.cluster:
            # As a task it is sent once, not with every batch; and unlike scattered data it outlives a worker.
            parcel, code = self.cluster.submit(bytes, parcel, pure=False), code_fingerprint()
        ahead, running = iter(batches), dict[Future[list[Outcome]], Batch]()
        try:
            while True:
                for batch in islice(ahead, max(QUEUED, 2 * self.workers) - len(running)):
                    running[self.executor.submit(_work, parcel, code, *batch)] = batch
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"The workers stopped ({in_brief(error)}). If memory ran out, use fewer workers. "
                "The same command takes up the run again."
            ) from error
        finally:
            for future in running if self.cluster else ():  # a cluster outlives the run
                future.cancel()


@contextmanager
def pool_of(workers: int, client: Any) -> Iterator[Pool]:
    """`client` is a Dask client, or its scheduler's address."""
    with ExitStack() as stack:
        if client is not None:
            client = stack.enter_context(_connected(client)) if isinstance(client, str) else client
            yield Pool(client.get_executor(pure=False), max(sum(client.nthreads().values()), 1), client)
        elif workers > 1:
            # Unlike multiprocessing's, these processes neither fork JAX nor run the user's script again.
            from loky import ProcessPoolExecutor

            executor = ProcessPoolExecutor(workers, timeout=IDLE_SECONDS, env=WORKER_ENVIRONMENT)
            stack.callback(executor.shutdown, kill_workers=True)
            yield Pool(executor, workers)
        else:
            yield Pool(None, 1)


def _connected(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            """--scheduler needs Dask. In cogassay's folder, run: pip install ".[cluster]\""""
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({in_brief(error)}).") from None


def _packed(experiments: Sequence[Experiment]) -> bytes:
    """Functions from a user's file or notebook travel whole."""
    try:
        return zlib.compress(cloudpickle.dumps(experiments))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"The model cannot be sent to workers ({error}). Use --workers 1.") from None


@lru_cache(maxsize=1)
def _unpacked(parcel: bytes) -> Sequence[Experiment]:
    """Once for each worker, so that the models keep their compiled code from batch to batch."""
    cache_compilation()
    return pickle.loads(zlib.decompress(parcel))


def _work(parcel: bytes, code: str | None, experiment: int, repeats: Sequence[int]) -> list[Outcome]:
    if code not in (None, code_fingerprint()):
        raise InputError(
            "A worker has another version of Python, cogassay, JAX, NumPy, SciPy or pandas, so its results "
            "could differ. Start the workers from the same environment."
        )
    return run_batch(_unpacked(parcel)[experiment], repeats)
