from django.utils import timezone

from processing.export.placing import import_warnings, place_clips
from processing.models import Split
from tests.support.factories import make_clip, make_study


def place(study):
    return place_clips(study, list(study.clips.in_dataset()), {"split": study.split, "seed": study.seed})


def test_content_address_and_group_each_keep_clips_together(db):
    study = make_study()
    ties = {"source_sha256": "f" * 64, "source_url": "https://films.example/1", "group": "Series"}
    for field, value in ties.items():
        for number in range(4):
            make_clip(study, f"{field}{number}", **{field: value})
    for study.seed in range(3):
        placed = place(study)
        assert sorted({placed.parts[f"{field}{n}"] for n in range(4)}.pop() for field in ties) == [
            "private_test",
            "public_test",
            "train",
        ]
        assert len({(name[:-1], part) for name, part in placed.parts.items()}) == 3 and not placed.leaks


def test_a_stored_leak_is_named_and_the_split_column_mends_it(db):
    study = make_study()
    for name in ("one", "two"):
        make_clip(study, name, group="film")
    stored = {"one": "train", "two": "private_test"}
    Split.objects.create(study=study, scheme="0 [60.0, 15.0, 25.0]", parts=stored)
    placed = place(study)
    assert placed.parts == stored and placed.leaks == [stored]
    assert "one (train), two (private_test)" in placed.warnings[0]
    study.clips.filter(name="two").update(fixed_part="train")
    assert place(study).leaks == []


def test_a_new_cut_follows_a_fixed_or_withdrawn_one(db):
    study = make_study()
    make_clip(study, "old", group="film", fixed_part="public_test", withdrawn=True)
    make_clip(study, "new", group="Film")
    assert place(study).parts == {"new": "public_test"}


def test_one_address_for_a_whole_pool_is_pointed_out(db):
    study = make_study()
    for _ in range(5):
        make_clip(study, source_url="https://archive.example/our-pool")
    [warning] = place(study).warnings
    assert "5 clips have one source, source address or group, so all are in train" in warning


def test_an_import_is_told_what_the_export_will_say(db):
    study = make_study(split=[100, 0, 0])
    make_clip(study, "old", group="film")
    place(study)
    make_clip(study, "new", group="film", fixed_part="public_test")
    make_clip(study, "out", fixed_part="public_test")
    study.releases.create(version="1", frozen_at=timezone.now(), parts={"out": "train"})
    leak, overruled = import_warnings(study, {"new", "out"})
    assert "new (public_test), old (train)" in leak and "split column: out." in overruled
    assert place(study).warnings == [leak, overruled]
    study.clips.filter(name="old").update(withdrawn=True)
    assert import_warnings(study, {"new"}) == []
