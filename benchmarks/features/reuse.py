"""A release of an export that is up to date encodes nothing again. This counts the calls of the encoders."""

from contextlib import ExitStack
from io import StringIO
from unittest.mock import patch

from django.core.management import call_command

from benchmarks.common import scratch
from benchmarks.features.table import Table
from collector.models import Study
from processing.export import finalize, render

# All that make a dataset's videos and pictures: maps, fixations, clips and the centre prior.
_ENCODERS = [(render, "write_maps"), (render, "pngs"), (render, "trim"), (finalize, "write_still")]


def _encodings(command: str, *arguments: object) -> list[int]:
    """Run a command in this process alone, and return how often it called each encoder."""
    with ExitStack() as stack:
        patches = [patch.object(module, name, wraps=getattr(module, name)) for module, name in _ENCODERS]
        spies = [stack.enter_context(one) for one in patches]
        call_command(
            command, *arguments, "--jobs=1", "--out", scratch(), stdout=StringIO(), stderr=StringIO()
        )
    return [spy.call_count for spy in spies]


def check_release(table: Table, study: Study, version: str, source: str) -> None:
    calls = sum(_encodings("release_dataset", version, "--usable-only", "--study", study))
    clips = len(study.releases.frozen().get(version=version).parts)
    figure = f"a release of {clips:,} clips from {source} calls an encoder {calls:,} times (target: 0)"
    table.checks.append((figure, calls == 0))


def check_counting(table: Table, study: Study) -> None:
    """A count of none proves something only if work that must encode is seen to."""
    calls = _encodings("export_dataset", "--reference", "--study", study)
    figure = f"a first export, of the truth, is seen to call all {len(calls)} encoders: {calls} times"
    table.checks.append((figure, all(calls)))
