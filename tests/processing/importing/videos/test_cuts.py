"""Several clips from one file, their place in the split, and making a lost clip again."""

import pytest
from django.core.files.storage import default_storage

from collector.delivery import file_fault
from processing.export.names import safe_name
from processing.storage import local_file
from tests.processing.console.conftest import url
from tests.processing.video.footage import numbers
from tests.support.factories import circling, make_session


@pytest.fixture
def load(command, tmp_path):
    def run(text):
        (tmp_path / "table.csv").write_text(text)
        return command(tmp_path, "--metadata", tmp_path / "table.csv")

    return run


def test_rows_cut_one_file_and_more_can_follow(study, video, load):
    video("film.mp4", "long")
    table = "video,start,length,group,split\nfilm,0.5,0.2,Alps,Private test\n"
    load(table)
    table += "film,1,0.2,,\nfilm,2.5,0.2,,train\n"
    assert "2 imported, 1 already there" in load(table)[0]
    assert "0 imported, 3 already there" in load(table)[0]
    assert sorted(study.clips.values_list("name", "cut_start_ms", "group", "fixed_part")) == [
        ("film", 500, "Alps", "private_test"),
        ("film_1s", 1000, "", ""),
        ("film_2.5s", 2500, "", "train"),
    ]
    clip = study.clips.get(name="film_1s")
    assert (clip.encoding["crf"], clip.encoding["preset"]) == (23, "superfast")
    with local_file(clip.file) as path:
        assert numbers(path) == list(range(30, 36))


def test_a_leak_of_the_split_column_is_named_until_it_is_mended(study, video, load):
    video("film.mp4", "long")
    table = "video,start,length,split\nfilm,0,0.2,train\nfilm,1,0.2,{}\n"
    assert "different parts: film_0s (train), film_1s (private_test)." in load(table.format("private"))[0]
    assert "leaks" not in load(table.format("train"))[0]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("video,split\na,test\n", "row 2, column split: 'test' is no part"),
        ("video,start\na,1\na,\n", "row 3, column video"),
        ("video,start,length\na,1,1\na,1,2\n", "needs its own start"),
    ],
)
def test_an_ambiguous_table_imports_nothing(study, video, load, table, message):
    video("a.mp4")
    assert message in load(table)[1] and not study.clips.exists()


def test_the_exported_name_finds_its_file_and_is_no_other_clips(study, video, load, command):
    video("My holiday.mp4")
    load(f"video,licence\n{safe_name('My holiday')}.mp4,CC0\n")
    assert study.clips.get().licence == "CC0"
    assert "Its name is taken" in command(video(f"{safe_name('My holiday').upper()}.mp4"))[0]


def test_importing_again_mends_a_lost_file(study, video, load, command, admin_client):
    source, table = video("film.mp4", "long"), "video,start,length\nfilm,0.5,0.2\n"
    load(table)
    clip = study.clips.get()
    make_session(study, {clip: circling(200)})
    default_storage.delete(clip.file)
    study.clips.update(fault="Its file is missing.")
    assert admin_client.get(url("video", study, clip.pk)).status_code == 404
    assert "Upload film.mp4 again" in admin_client.get(url("clip", study, clip.pk)).text

    assert "give start 0.5 and length 0.2" in command(source)[0]  # the middle is other frames
    assert "is made again" in load(table)[0]
    clip = study.clips.get(pk=clip.pk)
    assert (file_fault(clip), clip.fault, clip.views.count()) == ("", "", 1)
    assert admin_client.get(url("video", study, clip.pk)).status_code == 200
