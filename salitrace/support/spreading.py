"""Videos shared among the cores.

Codecs and the pixel loops release the GIL, so threads serve a few cores as well as processes do, and spare
each the second that its imports take. With more, they would wait for the GIL.
"""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

from salitrace.support.parallel import parallel_map

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 8


def spread(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Iterator[tuple[Item, Result]]:
    """Yield (item, result) as each ends. Items are drawn lazily."""
    if not 1 < jobs <= MAX_THREADS:
        yield from parallel_map(function, items, max(jobs, 1))
        return
    items = iter(items)
    with threadpool_limits(1), ThreadPoolExecutor(jobs) as threads:
        running = {threads.submit(function, item): item for item in islice(items, jobs)}
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
            running |= {threads.submit(function, item): item for item in islice(items, jobs - len(running))}
