"""One job per core, each in its own process."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ProcessPoolExecutor, wait
from functools import partial
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _alone(function: Callable[[Item], Result], item: Item) -> Result:
    # The cores are already taken by the other jobs, and BLAS threads would spin against them.
    with threadpool_limits(1):
        return function(item)


def _end_with_parent() -> None:
    """A worker whose command was killed would otherwise wait for work for ever."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[tuple[Item, Result]]:
    """Yield (item, result) as each ends. Items are drawn lazily. `function` must not use the database."""
    items = iter(items)
    if jobs == 1:
        yield from ((item, _alone(function, item)) for item in items)
        return
    with ProcessPoolExecutor(jobs, initializer=_end_with_parent) as pool:
        running = {pool.submit(_alone, function, item): item for item in islice(items, jobs + 1)}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
                running |= {pool.submit(_alone, function, item): item for item in islice(items, 1)}


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[tuple[Item, Result]]:
    """Like `parallel_map`, in the items' order. For items of about equal cost, since early results wait."""
    early, due = {}, 0
    for (number, item), result in parallel_map(partial(_numbered, function), enumerate(items), jobs):
        early[number] = item, result
        while due in early:
            yield early.pop(due)
            due += 1


def _numbered(function: Callable[[Item], Result], numbered: tuple[int, Item]) -> Result:
    return function(numbered[1])
