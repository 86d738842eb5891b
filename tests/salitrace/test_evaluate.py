import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pytest

import salitrace
from salitrace.datasets.fixations import read_fixations
from salitrace.errors import InputError
from salitrace.evaluation import cache, shuffling
from salitrace.evaluation.evaluate import evaluate
from salitrace.maps.levels import Map
from salitrace.metrics import KEYS
from salitrace.support import text
from tests.salitrace import obvious

HEIGHT, WIDTH = 18, 34
FRAMES = {"007": 3, "b.1": 5, "c": 2}
MANAGE = Path(__file__).parents[2] / "manage.py"


def noise(frames, seed, top=1023):
    return np.random.default_rng(seed).integers(0, top + 1, (frames, HEIGHT, WIDTH))


def points(frames):
    return np.random.default_rng(frames).integers(0, (HEIGHT, WIDTH), (frames, 6, 2))


def write_video(path, frames, layout="yuv420p10le", codec="libx264", color_range=0):
    """Without loss. RGB gets the levels in every channel, and YUV in its luma."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 30, {"qp": "0", "preset": "ultrafast"} if "264" in codec else {})
        codec = stream.codec_context
        codec.width, codec.height, codec.pix_fmt = WIDTH, HEIGHT, layout
        stream.codec_context.color_range = color_range
        for levels in frames:
            frame = av.VideoFrame(WIDTH, HEIGHT, layout)
            frame.color_range = color_range
            kind = np.uint16 if "le" in layout else np.uint8
            luma, *chroma = (np.frombuffer(plane, kind).reshape(plane.height, -1) for plane in frame.planes)
            row = levels.repeat(3, axis=1) if layout == "rgb24" else levels
            luma[:, : row.shape[1]] = row
            for plane in chroma:
                plane.fill(128)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())


def add_video(root, name, frames):
    write_video(root / f"SaliencyTest/Test/{name}.mp4", noise(frames, 1))
    write_video(root / f"model/{name}.mp4", noise(frames, 2))
    (root / f"FixationsTest/Test/{name}").mkdir(parents=True)
    (root / f"FixationsTest/Test/{name}/fixations.json").write_text(json.dumps(points(frames).tolist()))


def expected(predicted, black=64, white=940, others=None):
    """With `others`, shuffled AUC is taken over all of them, of which `evaluate` draws some."""
    frames = zip(predicted, noise(len(predicted), 1), points(len(predicted)), strict=True)
    scores = [obvious.scores(Map(p, black, white), Map(t, 64, 940), f, others) for p, t, f in frames]
    means = zip(KEYS, np.mean(scores, axis=0), strict=False)
    return {"sauc": None} | {
        key: pytest.approx(mean, abs=0.01 if key == "sauc" else 1e-4) for key, mean in means
    }


@pytest.fixture
def root(tmp_path):
    for name, frames in FRAMES.items():
        add_video(tmp_path, name, frames)
    split = {"train": [], "public_test": ["007.mp4", "b.1"], "private_test": ["c"]}
    (tmp_path / "TrainTestSplit.json").write_text(json.dumps(split))
    return tmp_path


@pytest.mark.parametrize("method", ["close", "half_size", "plateaus", "constant"])
def test_it_agrees_with_the_challenges_evaluator(samples, method):
    folder = samples / "metrics"
    videos = evaluate(folder / "predictions" / method, folder / "dataset")["videos"]
    for name, scores in json.loads((folder / "expected.json").read_text())[method].items():
        for key, score in scores.items():
            assert videos[name][key] == pytest.approx(score, abs=0.01 if key == "nss" else 0.002)


@pytest.mark.parametrize("jobs", [1, 2, 16])
def test_each_video_and_both_means(root, jobs):
    result = evaluate(root / "model", root, jobs=jobs)
    for name, frames in FRAMES.items():
        others = np.concatenate([points(FRAMES[other]).reshape(-1, 2) for other in FRAMES if other != name])
        assert result["videos"][name] == expected(noise(frames, 2), others=others)
    assert result == evaluate(str(root / "model"), salitrace.Dataset(root))
    nss = [result["videos"][name]["nss"] for name in FRAMES]
    assert result["mean"]["nss"] == pytest.approx(sum(nss) / 3)
    assert result["mean_by_frame"]["nss"] == pytest.approx((3 * nss[0] + 5 * nss[1] + 2 * nss[2]) / 10)


@pytest.mark.parametrize(
    ("file", "layout", "codec", "color_range", "top", "black", "white"),
    [
        ("c.mp4", "yuv420p", "libx264", 0, 255, 16, 235),
        ("c.MP4", "yuv420p", "libx264", 2, 255, 0, 255),
        ("c.mov", "yuv444p10le", "libx264", 2, 1023, 0, 1023),
        ("c.mkv", "gray", "ffv1", 0, 255, 0, 255),
        ("c.mkv", "gray10le", "ffv1", 1, 1023, 64, 940),
        ("c.mkv", "gray16le", "ffv1", 0, 65535, 0, 65535),
        ("c.mp4", "rgb24", "libx264rgb", 0, 255, 0, 255),
    ],
)
def test_each_kind_of_prediction(root, file, layout, codec, color_range, top, black, white):
    write_video(root / "other" / file, noise(2, 3, top), layout, codec, color_range)
    assert evaluate(root / "other", root, "private_test")["videos"] == {
        "c": expected(noise(2, 3, top), black, white)
    }


def test_a_clip_of_over_1000_frames_in_crowdsals_layout(tmp_path):
    add_video(tmp_path, "long", 1003)
    (tmp_path / "Test/Fixations").mkdir(parents=True)
    (tmp_path / "SaliencyTest/Test").rename(tmp_path / "Test/Saliency")
    (tmp_path / "FixationsTest/Test/long/fixations.json").rename(tmp_path / "Test/Fixations/long.json")
    assert evaluate(tmp_path / "model", tmp_path)["videos"] == {"long": expected(noise(1003, 2))}


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("phase.txt", b"007\nc\n"),
        ("phase.txt", "# First phase\r\n\r\n c.mp4 \r\n007\r\nc".encode("utf-16")),
        ("phase.csv", '\ufeffVideo\n7\n"c",\n'.encode()),
        ("phase.json", b'["007.mp4", "c"]'),
    ],
)
def test_a_subset_can_be_a_file_of_names(root, file, content):
    (root / file).write_bytes(content)
    assert list(evaluate(root / "model", root, str(root / file))["videos"]) == ["007", "c"]


def test_a_subset_that_is_unknown_empty_or_not_in_the_dataset_is_refused(root):
    (root / "phase.txt").write_text("c\nd\n")
    for subset, message in [
        ("tset", "public_test"),
        ("train", "no videos"),
        (f"{root}/phase.txt", "videos: d"),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(root / "model", root, subset)


def test_all_faults_are_listed_before_any_video_is_scored(root):
    add_video(root, "d", 2)
    add_video(root, "e", 2)
    (root / "TrainTestSplit.json").unlink()
    (root / "model/007.mp4").unlink()
    write_video(root / "model/b.1.mp4", noise(4, 2))
    (root / "model/c.mp4").write_text("ffconcat version 1.0\nfile d.mp4\n")
    (root / "FixationsTest/Test/e/fixations.json").write_text("[[[0, 0]]]")
    with pytest.raises(InputError) as refusal:
        evaluate(root / "model", root, cache_folder=root / "cache")
    for fault in (
        "1 of 5 videos: 007",
        "b.1.mp4 has 4 frames, and the truth has 5",
        "c.mp4 cannot",
        "has 1 frames",
    ):
        assert fault in str(refusal.value)
    assert not (root / "cache").exists()


def test_a_dataset_that_lost_a_file_gives_no_score(root):
    (root / "TrainTestSplit.json").unlink()
    (root / "SaliencyTest/Test/c.mp4").unlink()
    (root / "FixationsTest/Test/007/fixations.json").unlink()
    with pytest.raises(InputError, match=r"(?s)007/fixations.json: No such file.*c.mp4: No such file"):
        evaluate(root / "model", root)


def test_damage_that_only_decoding_shows_gives_no_score(root):
    path = root / "model/b.1.mp4"
    with av.open(str(path)) as container:
        packet = bytes(list(container.demux())[2])
    path.write_bytes(path.read_bytes().replace(packet, packet[:4].ljust(len(packet), b"\0")))
    with pytest.raises(InputError, match=r"No score is given: .*b\.1\.mp4"):
        evaluate(root / "model", root)


def test_an_interrupted_run_resumes_and_a_changed_prediction_is_scored_again(root):
    def interrupt(done, total):
        raise KeyboardInterrupt

    def run():
        steps = []
        result = evaluate(
            root / "model", root, cache_folder=root / "cache", progress=lambda n, _: steps.append(n)
        )
        return steps, result

    with pytest.raises(KeyboardInterrupt):
        evaluate(root / "model", root, cache_folder=root / "cache", progress=interrupt)
    assert run() == ([2, 3], evaluate(root / "model", root))
    shutil.copy2(root / "SaliencyTest/Test/c.mp4", root / "model/c.mp4")
    steps, result = run()
    assert (steps, result["videos"]["c"]["cc"]) == ([3], pytest.approx(1))


def test_scores_that_were_cached_for_another_subset_give_no_shuffled_auc(root):
    evaluate(root / "model", root, cache_folder=root / "cache")
    cached = salitrace.evaluate(root / "model", root, "public_test", cache_folder=root / "cache")
    assert cached == evaluate(root / "model", root, "public_test")


def test_a_cache_of_the_first_release_gains_the_new_scores(root):
    truth = cache.checksum(root / "SaliencyTest/Test/c.mp4", root / "FixationsTest/Test/c/fixations.json")
    old = root / f"cache/v1-{truth}-{cache.checksum(root / 'model/c.mp4')}.json"
    old.parent.mkdir()
    old.write_text(json.dumps({"frames": 2, "means": dict.fromkeys(KEYS[:5], 0.5)}))
    result = evaluate(root / "model", root, "private_test", cache_folder=root / "cache")
    assert result["videos"] == {"c": expected(noise(2, 2))}
    assert result["truth"] == hashlib.sha256(truth.encode()).hexdigest()[:16]  # so old results rank with new
    assert old.is_file()


def test_draws_follow_the_other_videos_numbers_of_fixations_and_keep_their_shares_of_the_picture():
    def sample(point, shape, frames):
        return shuffling.sample([np.tile(point, (100, 1))] * frames, shape, 500, seed=0)

    samples = [sample((0, 0), (9, 16), 50), sample((4, 15), (9, 16), 3000), sample((15, 0), (16, 9), 1000)]
    pixels, counts = np.unique(shuffling.other_pixels(samples, 0, (90, 160)), return_counts=True)
    assert np.column_stack(np.unravel_index(pixels, (90, 160))).tolist() == [[45, 155], [87, 8]]
    assert counts.sum() == 10_000 and counts[0] == pytest.approx(7500, abs=150)


def test_a_sample_covers_a_long_video_evenly():
    frames = (np.full((100, 2), number) for number in range(5000))
    shares = shuffling.sample(frames, (5000, 5000), 4000, seed=0).shares[:1000, 0]
    assert np.quantile(shares, [0.1, 0.5, 0.9]) == pytest.approx([0.1, 0.5, 0.9], abs=0.04)


def test_a_frame_without_fixations_is_left_out_of_nss(root):
    first = points(2)[0]
    (root / "FixationsTest/Test/c/fixations.json").write_text(json.dumps([first.tolist(), []]))
    nss = obvious.scores(Map(noise(2, 2)[0], 64, 940), Map(noise(2, 1)[0], 64, 940), first)[2]
    assert evaluate(root / "model", root, "private_test")["mean"]["nss"] == pytest.approx(nss)


@pytest.mark.parametrize("indent", [None, 2])
def test_fixations_are_read_across_blocks(tmp_path, monkeypatch, indent):
    monkeypatch.setattr(text, "BLOCK_BYTES", 7)
    frames = [[], [[1, 2], [17, 33]], [], [[0, 0]]]
    (tmp_path / "f.json").write_text(json.dumps(frames, indent=indent))
    assert [frame.tolist() for frame in read_fixations(tmp_path / "f.json", HEIGHT, WIDTH)] == frames


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[[[1, 2]], [[33, 17]]]", r"frame 1: \[row, column\] \[33, 17\] lies outside"),
        ("[[[0.5, 0.5]]]", "whole pixels"),
        ("[[1, 2]]", "whole pixels"),
        ("[[[1, 2]], [[1,", "not a JSON list"),
        ("{}", "not a JSON list"),
    ],
)
def test_bad_fixations_are_named(tmp_path, content, message):
    (tmp_path / "f.json").write_text(content)
    with pytest.raises(InputError, match=message):
        list(read_fixations(tmp_path / "f.json", HEIGHT, WIDTH))


def test_the_commands_need_no_data_folder_and_load_only_what_they_use(root):
    def run(*arguments):
        variables = {"SALITRACE_DATA": str(root / "data"), "XDG_CACHE_HOME": str(root / "cache")}
        line = [sys.executable, "-X", "importtime", MANAGE, *arguments]
        done = subprocess.run(
            line, cwd=root, env=os.environ | variables, capture_output=True, text=True, check=True
        )
        return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    table, loaded = run("evaluate", "model", "--dataset", ".", "--json", "mine.json")
    assert f"{json.loads((root / 'mine.json').read_text())['mean']['cc']:.4f}" in table
    assert "numba" in loaded and not loaded & {"pandas", "cv2", "collector.models"}
    table, loaded = run("leaderboard", "mine.json")
    assert "mine" in table and not loaded & {"pandas", "cv2", "av"}
    assert not (root / "data").exists()
