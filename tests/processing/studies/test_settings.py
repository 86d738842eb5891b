import tomllib

import pytest
from django.core.management import CommandError, call_command

from collector.models import Study
from processing.studies.settings import FIELDS, configure
from salitrace.errors import InputError
from tests.support.factories import make_clip

pytestmark = pytest.mark.django_db


@pytest.fixture
def create(tmp_path):
    def create(content, name="s"):
        (tmp_path / "s.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command("create_study", name, "--config", tmp_path / "s.toml")
        return Study.objects.get(name=name)

    return create


def test_defaults_are_the_methods(create):
    study = create("")
    assert (study.long_side, study.crf, study.views_per_clip, study.split) == (1920, 23, 70, [60, 15, 25])
    assert (study.blur, study.aperture, study.shift_ms, study.trim_ms, study.sigma) == (
        0.02,
        0.1,
        300,
        1500,
        0.03,
    )


def test_a_file_from_a_windows_editor(create):
    study = create(
        '\ufeffTitle = "Étude"\r\nLONG_SIDE = 640\r\npay_per_session = 2.1\r\nconsent_text = """a\r\nb"""\r\n'
    )
    assert (study.title, study.long_side, str(study.pay_per_session), study.consent_text) == (
        "Étude",
        640,
        "2.10",
        "a\nb",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("views_per_clips = 3", "Did you mean views_per_clip"),
        ("crf = 22.5", "crf must be a whole number"),
        ("crf = true", "crf must be a whole number"),
        ("crf = 99", "crf: .* less than or equal to 51"),
        ("blur = nan", "blur must be a number"),
        ("blur = 0,02", "line 1"),
        ('allow_upscale = "no"', "true or false"),
        ("split = [60, 15]", "add up to 100"),
        ("split = []", "split"),
        ("min_seconds = 30", "min_seconds: .* See the setting max_seconds"),
        ("crf = 20\nCRF = 21", "set twice"),
        ('title = "Étude"'.encode("cp1252"), "UTF-8"),
    ],
)
def test_a_wrong_setting_is_named_and_nothing_is_created(create, content, message):
    with pytest.raises(CommandError, match=message):
        create(content)
    assert not Study.objects.exists()


def test_printed_settings_make_the_same_study(create, capsys):
    first = create('title = "A \\"b\\" 😀"\nsplit = [80, 10, 10]\nask_rating = true')
    capsys.readouterr()
    call_command("configure_study")
    printed = capsys.readouterr().out
    assert tomllib.loads(printed).keys() == FIELDS.keys()
    second = create(printed, "t")
    assert (second.title, second.split, second.consent_text) == (first.title, first.split, first.consent_text)
    with pytest.raises(CommandError, match="several studies.*s, t"):
        call_command("configure_study", "--state", "paused")
    call_command("configure_study", "--study", "t", "--state", "paused")
    assert Study.objects.get(state="paused") == second


def test_a_name_is_taken_once(create):
    create("")
    with pytest.raises(CommandError, match="already exists"):
        create("")


def test_the_size_is_fixed_once_there_are_clips(create):
    study = create("long_side = 640")
    configure(study, {"long_side": 320})
    make_clip(study)
    with pytest.raises(InputError, match="long_side: .* once the study has clips"):
        configure(study, {"long_side": 1920})
