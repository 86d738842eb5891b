"""Each command that spreads its work gives the same in other processes as in one."""

# ruff: noqa: F811
import pytest
from django.core.management import call_command

from processing.export.dataset import export_dataset
from processing.models import ClipStats, Verdict
from processing.quality import rows
from processing.quality.verdicts import update_verdicts
from salitrace.evaluation.evaluate import evaluate
from salitrace.support import parallel
from tests.processing.export.conftest import add_clip, contents, study, videos  # noqa: F401


@pytest.fixture(autouse=True)
def pools(monkeypatch):
    """Inputs this small would be done before a process had started. Here all work waits for them."""
    room, used = parallel._Crew.room, set()

    def room_in_processes(crew):
        crew._ready.result()
        used.add(crew)
        return room(crew)

    monkeypatch.setattr(parallel._Crew, "room", room_in_processes)
    yield
    assert used


def test_export_tracks(study, tmp_path):
    for jobs in (1, 2):
        call_command("export_tracks", out=tmp_path / f"{jobs}.csv", jobs=jobs)
    assert (tmp_path / "2.csv").read_text() == (tmp_path / "1.csv").read_text()


def test_the_filter(study, monkeypatch):
    def results(jobs):
        update_verdicts(study, force=True, jobs=jobs)
        return dict(Verdict.objects.values_list("pk", "scores")), dict(
            ClipStats.objects.values_list("pk", "reliability")
        )

    monkeypatch.setattr(rows, "jobs_for", lambda clips, jobs: jobs)
    assert results(2) == results(1)


def test_export_dataset_and_evaluate(study, tmp_path, monkeypatch):
    monkeypatch.setattr("salitrace.support.spreading.MAX_THREADS", 1)
    one, two = tmp_path / "1", tmp_path / "2"
    export_dataset(study, one, jobs=1)
    export_dataset(study, two, jobs=2)
    assert contents(two) == contents(one)
    maps = one / "SaliencyTrain/Train"
    assert evaluate(maps, one, "train", jobs=1) == evaluate(maps, one, "train", jobs=2)
