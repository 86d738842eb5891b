"""Telling the user how work is going."""

from collections.abc import Callable

Progress = Callable[[int, int], None]  # takes how much is done, and the total


def no_progress(done: int, total: int) -> None:
    """The Progress of work that nobody watches."""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
