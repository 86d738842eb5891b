import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from processing.export import background
from processing.export.dataset import export_dataset
from processing.export.held import default_folder, subgroup_folder
from processing.export.plan import make_plan
from processing.export.viewer_totals import safe_groups, viewer_totals
from processing.jobs import queue
from processing.quality.subgroups import subgroup_sessions
from processing.studies.erasure import erase
from salitrace.errors import InputError
from tests.processing.console.conftest import said, staff, url
from tests.processing.export.conftest import watch
from tests.processing.viewers.conftest import give, run
from tests.support.factories import make_study


@pytest.fixture
def study(db, add_clip):
    """Six left-handed viewers of one clip, and five right-handed and one other of that and a second."""
    study = make_study(long_side=160, simulated=True, split=[50, 0, 50])
    for name in ("ant", "bee"):
        add_clip(study, name)
    for number, hand in enumerate(["left"] * 6 + ["right"] * 5 + ["either"]):
        clips = ["ant"] if hand == "left" else ["ant", "bee"]
        give(watch(study, *clips, worker=f"w{number}"), hand=hand, age=str(25 + number % 10))
    return study


@given(st.dictionaries(st.text("abc", max_size=2), st.integers(0, 12)))
def test_no_small_group_is_shown_or_left_by_subtraction(counts):
    shown = safe_groups(counts)
    hidden = [count for value, count in counts.items() if count and value not in shown]
    assert all(count == counts[value] >= 5 for value, count in shown.items())
    if any(0 < count < 5 for count in counts.values()):
        assert not shown or (sum(hidden) >= 5 and len(hidden) > 1)
    else:
        assert not hidden


def test_those_of_whom_nothing_is_known_are_a_group_too(study):
    people = list(study.participants.order_by("pk"))
    people[0].attributes.filter(name="age").delete()
    [hand] = viewer_totals(study, {person.pk for person in people[:11]})
    assert hand == {"name": "hand", "groups": [["left", 6], ["right", 5]], "pooled": 0}


def test_a_subgroup_s_dataset_stands_beside_the_whole_one_until_an_erasure(study):
    run("export_dataset", "--viewers", "hand=Left", "--jobs", 1)
    part, whole = subgroup_folder(study, ["hand=left"]), default_folder(study)
    export_dataset(study, whole, jobs=1)
    splits = [json.loads((folder / "TrainTestSplit.json").read_text()) for folder in (part, whole)]
    assert splits[0] == {key: [name for name in names if name == "ant"] for key, names in splits[1].items()}
    manifest = json.loads((part / "manifest.json").read_text())
    assert (manifest["subgroup"], manifest["counts"]["views"]) == (["hand=left"], 6)
    card = (part / "README.md").read_text()
    assert "only of the viewers with hand = left" in card and "`age`" not in card
    assert "Each clip has 6 views." in card and "range of 6 to 6" not in card
    table = " ".join((whole / "README.md").read_text().split())
    assert "| `age` | 25-34 | 12 | | `hand` | left | 6 | | `hand` | *all others* | 6 |" in table
    assert "either" not in (whole / "manifest.json").read_text()
    for folder, viewers in ((whole, ["hand=left"]), (part, []), (part, ["hand=right"])):
        with pytest.raises(InputError, match="Export to another folder"):
            export_dataset(study, folder, jobs=1, viewers=viewers)
    erase(study, "w0", unpaid=True)
    assert not part.exists()


def test_a_few_viewers_are_not_singled_out(study):
    with pytest.raises(InputError, match="Under 5 viewers of this subgroup"):
        make_plan(study, usable_only=False, viewers=["hand=either"])
    plan = make_plan(study, usable_only=False, viewers=["hand=left", "hand=right"])
    assert "outside this subgroup" in plan.facts["warnings"][-1]
    plan = make_plan(study, usable_only=False, viewers=["hand=right"])
    assert "card hides" in plan.facts["warnings"][-1]


def test_the_console_keeps_the_whole_export(study, admin_client):
    study.clips.filter(name="bee").update(withdrawn=True)
    page, left = url("export", study), {"viewers": "hand=left"}
    admin_client.post(page)
    refusal = admin_client.post(page, left, headers={"Referer": page}, follow=True)
    assert "is being exported" in said(refusal)
    queue.run_due()
    whole = background.latest_finished(study)
    admin_client.post(page, left)
    queue.run_due()
    part = background.latest_finished(study, subgroup=True)
    assert background.latest_finished(study) == whole
    assert (whole.summary["views"], part.summary["views"]) == (12, 6)
    assert "hand = left" in admin_client.get(page).text
    card = url("download", study, part.pk, "README.md")
    assert b"A subgroup" in admin_client.get(card).getvalue()
    outsider = staff("view_study", "view_export")
    assert outsider.get(card).status_code == 403 and "hand = left" not in outsider.get(page).text


def test_crossing_two_named_groups_can_single_someone_out(study):
    """The card names 6 left-handed viewers, so 5 of them with a mouse leave one with a touchpad."""
    for number, person in enumerate(study.participants.order_by("pk")):
        person.attributes.create(name="pointer", value="mouse" if number < 5 else "touchpad")
    plan = make_plan(study, usable_only=False, viewers=["hand=left", "pointer=mouse"])
    assert any("card hides" in warning for warning in plan.facts["warnings"])
    plan = make_plan(study, usable_only=False, viewers=["hand=left"])
    assert not any("card hides" in warning for warning in plan.facts["warnings"])


def test_the_card_s_age_bands_choose_ages_that_were_imported_as_years(study):
    for number, person in enumerate(study.participants.order_by("pk")):
        person.attributes.filter(name="age").update(value=str(18 + number))
    for terms, people in ((["age=Under 25"], 7), (["age=25-34"], 5), (["age=25-34", "age=18"], 6)):
        assert subgroup_sessions(study, terms).count() == people
    plan = make_plan(study, usable_only=False, viewers=["age=25-34"])
    assert plan.facts["methods"]["viewers"] == 5
    assert not any("card hides" in warning for warning in plan.facts["warnings"])
    with pytest.raises(InputError, match="Its values are: 25-34, under 25, 18, "):
        subgroup_sessions(study, ["age=35-44"])
