"""One function over many items, in worker processes or on a Ray cluster."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Generic, TypeVar

from ...errors import SetupError
from .attempt import Workers
from .cluster import ClusterWorkers
from .processes import ProcessWorkers

Item = TypeVar("Item")
Value = TypeVar("Value")


@dataclass(frozen=True)
class Done(Generic[Item, Value]):
    """What came of one item: a value, or the reason why there is none."""

    item: Item
    value: Value | None
    error: str | None
    attempts: int


def run_all(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    *,
    workers: int | None = None,
    ray: str | None = None,
    retries: int = 2,
) -> Generator[Done[Item, Value], None, None]:
    """Yield each item's result as it finishes. The function, the items and the values must be picklable.

    `workers` is how many items run at once: by default one, or on Ray one for each CPU of the cluster.
    An item whose worker dies is run again, `retries` times at most. An item that raises is not.
    Closing the generator ends the workers, and so does the end of this process, however it ends.
    """
    if workers is not None and workers < 1:
        raise SetupError(f"The number of workers must be at least 1, not {workers}.")
    todo = list(items)
    waiting = deque(range(len(todo)))
    attempts: Counter[int] = Counter()
    unfinished = len(todo)
    if not unfinished:
        return
    pool: Workers = ProcessWorkers(workers or 1) if ray is None else ClusterWorkers(ray, workers)
    with closing(pool):
        while unfinished:
            while waiting and pool.has_room():
                index = waiting.popleft()
                attempts[index] += 1
                pool.start(index, function, todo[index])
            index, outcome = pool.next_outcome()
            if outcome.lost and attempts[index] <= retries:
                waiting.appendleft(index)
                continue
            unfinished -= 1
            yield Done(todo[index], outcome.value, outcome.error, attempts[index])
