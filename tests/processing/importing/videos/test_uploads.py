import errno

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from collector.models import Study
from processing.importing.videos import uploads, workers
from processing.importing.videos.importing import import_videos
from processing.importing.videos.sources import Details
from processing.importing.videos.uploads import accept_upload, import_upload
from processing.jobs import queue


def upload(study, name, content, role="main"):
    return accept_upload(study, SimpleUploadedFile(name, content), role)


def test_upload_becomes_a_clip_or_gets_its_reason(study, video):
    content = video("a.mp4").read_bytes()
    sent = [upload(study, "My film.mp4", content, "verification"), upload(study, "copy.mp4", content)]
    sent.append(upload(study, "notes.txt", b"hello"))
    assert not study.clips.exists()
    queue.run_due()
    good, copy, bad = study.uploads.order_by("pk")
    assert (good.state, good.clip.name, good.clip.role) == ("imported", "My film", "verification")
    assert (copy.state, copy.reason) == ("skipped", "It has the same content as the clip My film.")
    assert bad.state == "failed" and "not a video" in bad.reason
    assert not any(default_storage.exists(each.file) for each in sent)

    import_upload(good.pk)
    assert study.uploads.get(pk=good.pk).state == "imported"
    assert study.clips.count() == 1


def test_full_disk_keeps_the_source_for_another_try(study, video, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    upload(study, "a.mp4", video("a.mp4").read_bytes())
    with monkeypatch.context() as patch:
        patch.setattr(workers, "store", full)
        queue.run_due()
    job = study.jobs.get()
    assert (job.state, study.uploads.get().state, study.clips.count()) == ("queued", "waiting", 0)
    assert "No space left" in job.error
    import_upload(job.target)
    assert study.uploads.get().clip == study.clips.get()


def test_queue_hands_files_to_workers_that_cannot_see_them(study, video, command, tmp_path, monkeypatch):
    source = video("a.mp4", "long")
    (tmp_path / "table.csv").write_text("video,author,start\na,X,2\n")

    def worker(_seconds):
        source.unlink()
        queue.run_due()

    monkeypatch.setattr(uploads, "sleep", worker)
    out, error = command(source, "--queue", "--metadata", tmp_path / "table.csv")
    assert (out.splitlines()[-1], error) == ("1 imported, 0 already there, 0 skipped, 0 failed.", None)
    assert study.clips.values_list("name", "author", "cut_start_ms").get() == ("a", "X", 2000)


def test_uploading_again_keeps_the_credit_and_says_that_the_clip_is_withdrawn(study, video):
    content = video("a.mp4").read_bytes()
    for details in (Details(licence="CC0"), Details(licence="MIT", author="Eve")):
        accept_upload(study, SimpleUploadedFile("a.mp4", content), details=details)
        queue.run_due()
        study.clips.update(withdrawn=True)
    assert study.clips.values_list("licence", "author").get() == ("CC0", "")
    reason = study.uploads.get(state="present").reason
    assert "is withdrawn" in reason and "licence and author that you typed did not replace" in reason


def test_a_skipped_upload_keeps_the_setting_apart_from_the_cause(study, video, command):
    upload(study, "a.mp4", video("a.mp4", "small").read_bytes())
    queue.run_due()
    skipped = study.uploads.get()
    assert skipped.setting == "allow_upscale" and "_" not in skipped.reason
    assert f"{skipped.reason} See the setting allow_upscale." in command(video("a.mp4", "small"))[0]


def test_a_video_can_come_again_once_its_clip_of_an_earlier_size_is_withdrawn(study, video):
    content = video("a.mp4").read_bytes()
    upload(study, "a.mp4", content, "verification")
    queue.run_due()
    Study.objects.update(long_side=128)
    study.clips.update(withdrawn=True)
    upload(study, "b.mp4", content)
    queue.run_due()
    assert study.clips.in_dataset().get().width == 128


def test_a_clip_whose_size_went_out_of_date_while_it_was_converted_is_not_added(study, video):
    Study.objects.update(long_side=128)
    [outcome] = import_videos(study, [video("a.mp4")]).outcomes
    assert outcome.may_pass and not study.clips.exists()
