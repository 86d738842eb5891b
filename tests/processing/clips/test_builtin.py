import cv2
import numpy as np

from collector import tracks
from processing.clips.builtin import add_builtin_clips, add_scenes
from processing.storage import local_file
from processing.video.synthetic import sample_scenes
from processing.video.synthetic.figures import BADGES
from tests.factories import make_study
from tests.processing.video.footage import assert_is_clip, pictures


def test_tops_up_and_then_does_nothing(study):
    assert [clip.role for clip in add_builtin_clips(study, 1)] == ["practice", "verification"]
    assert add_builtin_clips(study, 1) == []
    study.clips.filter(role="verification").update(withdrawn=True)
    assert [clip.name for clip in add_builtin_clips(study, 1)] == ["salitrace_verification_02"]
    for clip in study.clips.all():
        clip.full_clean()
        assert clip.generated and clip.role not in clip.file
        with local_file(clip.file) as path:
            assert_is_clip(path, (160, 90), clip.frames)


def test_truth_points_at_the_shape_that_is_the_answer(db):
    study = make_study(long_side=1280, max_seconds=0.1, trim_ms=0)
    radius = 0.115 * 0.27 * 720
    stencils = [
        cv2.fillPoly(np.zeros((36, 36), np.uint8), [(shape * radius + 17.5).round().astype(np.int32)], 1)
        for shape in BADGES.values()
    ]
    clips = add_builtin_clips(study, 5)[1:]
    for clip in clips:
        _, x, y = tracks.decode(clip.references.get(generated=True).track)[0] * [1, 1280, 720]
        with local_file(clip.file) as path:
            dark = pictures(path)[0, round(y) - 18 :, round(x) - 18 :, 0][:36, :36] < 128
        seen = np.argmin([(dark != stencil).sum() for stencil in stencils])
        assert clip.choices[clip.answer] == list(BADGES)[seen]
    assert len({clip.answer for clip in clips}) > 2


def test_scenes_become_main_clips_once(study):
    scenes = sample_scenes(2, seconds=0.2)
    clips = add_scenes(study, scenes)
    assert [(c.name, c.role, c.upright) for c in clips] == [(s.name, "main", s.upright) for s in scenes]
    assert add_scenes(study, scenes) == clips
