"""The files that exports have made already, so that a release encodes only what has changed since."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from collector.models import Study
from processing.export import held, ledger, stored
from processing.export.artifacts import Artifact, Finder
from processing.models import ExportedClip
from salitrace.errors import InputError

_BLOCK = 1 << 20


class Exported:
    """The artifacts of the study's folders, with their place as `draft`, and those of the console."""

    def __init__(self, study: Study) -> None:
        self._by_path: dict[str, list[Artifact]] = defaultdict(list)
        in_storage = stored.recorded_in(study.exports.all(), ExportedClip.objects.filter(export__study=study))
        for artifact in (*_in_folders(study), *in_storage):
            self._by_path[artifact.path].append(artifact)

    def finder(self, paths: Iterable[str]) -> Finder:
        """It is small and asks no storage, so that it can be sent to another process."""
        known = (artifact for path in paths for artifact in self._by_path[path])
        return partial(_find, [artifact for artifact in known if artifact.draft or stored.is_there(artifact)])

    def find(self, path: str, key: str) -> Artifact | None:
        return self.finder([path])(path, key)


def _find(artifacts: list[Artifact], path: str, key: str) -> Artifact | None:
    alike = (artifact for artifact in artifacts if (artifact.path, artifact.key) == (path, key))
    return next((one for one in alike if one.draft is None or one.matches(one.draft)), None)


def _in_folders(study: Study) -> Iterator[Artifact]:
    for folder in held.known_folders(study):
        with suppress(OSError, InputError):  # it was moved or damaged, so its clips are made again
            _, artifacts = ledger.read(folder)
            yield from (replace(artifact, draft=folder / path) for path, artifact in artifacts.items())


def contents(artifact: Artifact) -> Iterator[stored.Blocks]:
    """Each of its files, wherever it lies."""
    if artifact.draft is None:
        yield from stored.files(artifact)
        return
    for path in artifact.files(artifact.draft):
        with path.open("rb", buffering=0) as file:
            yield iter(partial(file.read, min(_BLOCK, artifact.size + 1)), b"")
