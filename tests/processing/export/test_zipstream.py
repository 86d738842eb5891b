import io
import tracemalloc
from types import SimpleNamespace
from zipfile import ZipFile

from processing.export.zipstream import zip_stream


def test_zipfile_reads_it_back(tmp_path):
    contents = {"a/empty": b"", "видео/猫.mp4": bytes(range(256)) * 3000, "z": b"z"}
    for number, content in enumerate(contents.values()):
        (tmp_path / str(number)).write_bytes(content)
    data = b"".join(zip_stream((name, tmp_path / str(number)) for number, name in enumerate(contents)))
    with ZipFile(io.BytesIO(data)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == contents


def test_more_members_than_a_plain_zip_holds():
    file = SimpleNamespace(open=lambda mode: io.BytesIO(b"x"))
    data = b"".join(zip_stream((f"{number}.png", file) for number in range(66_000)))
    with ZipFile(io.BytesIO(data)) as archive:
        assert (len(archive.namelist()), archive.read("65999.png")) == (66_000, b"x")


def test_memory_grows_with_neither_the_size_nor_the_number_of_members(tmp_path):
    (tmp_path / "small").write_bytes(b"x")
    (tmp_path / "large").write_bytes(bytes(8 << 20))
    members = ((f"{number:01000}", tmp_path / ("small" if number else "large")) for number in range(4000))
    tracemalloc.start()
    total = sum(map(len, zip_stream(members)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 << 20 < total / 5
