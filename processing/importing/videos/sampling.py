"""Drawing from a pool at three horizontal clips to one vertical."""

from collections.abc import Iterable
from itertools import chain, islice, tee

from processing.importing.videos.candidates import Candidate


def upright_share(count: int) -> int:
    return (count + 2) // 4


class Draw:
    """Takes from the front of a shuffled pool, and reads no more of it than it needs."""

    def __init__(self, pool: Iterable[Candidate], count: int) -> None:
        first, second = tee(pool)
        self._pools = {True: (i for i in first if i.upright), False: (i for i in second if not i.upright)}
        self._missing = {True: upright_share(count), False: count - upright_share(count)}

    def fill(self) -> list[Candidate]:
        """Items for the open places. Where one orientation runs out, the other stands in."""
        drawn = [i for side, pool in self._pools.items() for i in islice(pool, max(self._missing[side], 0))]
        drawn = drawn[: sum(self._missing.values())]
        drawn += islice(chain(*self._pools.values()), sum(self._missing.values()) - len(drawn))
        for item in drawn:
            self._missing[item.upright] -= 1
        return drawn

    def reopen(self, item: Candidate) -> None:
        """Free the place of an item that came to nothing."""
        self._missing[item.upright] += 1
