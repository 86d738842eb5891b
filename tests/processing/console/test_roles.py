"""Every page and action in every role. A new route fails these tests until it is in LEAST_ROLE."""

import re
from urllib.parse import urljoin, urlsplit

import pytest
from django.contrib.auth.models import Permission, User
from django.test import Client
from django.urls import URLResolver, resolve, reverse

from collector.models import Consent
from processing.console import roles, team, urls
from processing.importing.videos import thumbnails
from processing.models import Job, Upload
from tests.processing.console.conftest import staff
from tests.processing.console.markup import Markup
from tests.processing.pay.conftest import issue, prolific
from tests.support.factories import make_clip

PUBLIC = {"login", "logout", "welcome", "admin/login/"}
# By route, the least role that may GET it and the least that may POST to it.
LEAST_ROLE = {
    "studies": ("viewer", None),
    "new_study": ("researcher", "researcher"),
    "team": ("owner", "owner"),
    "member": (None, "owner"),
    "overview": ("viewer", None),
    "retry": (None, "researcher"),
    "settings": ("viewer", "researcher"),
    "copy_study": ("researcher", "researcher"),
    "state": (None, "researcher"),
    "setup": ("viewer", None),
    "upload_video": (None, "researcher"),
    "simulate": (None, "researcher"),
    "truth": ("reviewer", None),
    "truth_of_observer": ("reviewer", None),
    "truth_of_clip": ("reviewer", None),
    "truth_paths": ("reviewer", None),
    "truth_video": ("reviewer", None),
    "remove_truth": (None, "researcher"),
    "upload_truth": ("researcher", "researcher"),
    "truth_preview": ("researcher", "researcher"),
    "truth_preview_paths": ("researcher", None),
    "truth_preview_video": ("researcher", None),
    "clips": ("viewer", None),
    "change_clips": (None, "researcher"),
    "clip": ("viewer", "researcher"),
    "video": ("viewer", None),
    "heat": ("viewer", None),
    "thumbnail": ("viewer", None),
    "review": ("reviewer", None),
    "decide": (None, "reviewer"),
    "thresholds": ("reviewer", "researcher"),
    "session": ("reviewer", None),
    "replay": ("reviewer", None),
    "replay_video": ("reviewer", None),
    "validation": ("viewer", "researcher"),
    "validation_file": ("viewer", None),
    "apply_validation": (None, "researcher"),
    "subgroup_validation": ("researcher", None),
    "viewers": ("researcher", "researcher"),
    "remove_attribute": (None, "researcher"),
    "viewer_table": ("researcher", None),
    "export": ("researcher", "researcher"),
    "download": ("researcher", None),
    "releases": ("researcher", "researcher"),
    "release_file": ("researcher", None),
    "pay": ("researcher", None),
    "issue": ("researcher", "researcher"),
    "submissions": ("researcher", None),
    "returned": (None, "researcher"),
    "restored": ("researcher", "researcher"),
    "check": (None, "researcher"),
    "payout": ("researcher", None),
    "void": ("researcher", "researcher"),
    "prolific": ("researcher", "researcher"),
    "prolific_publish": ("researcher", "researcher"),
    "prolific_steer": (None, "researcher"),
    "prolific_pay": ("researcher", "researcher"),
    "prolific_transfer": (None, "researcher"),
    "prolific_returns": ("researcher", "researcher"),
    "prolific_findings": ("researcher", None),
    "privacy": ("owner", "owner"),
}
# Single permissions, as sites have granted them since 0.1.0, and a route that each set must open.
GRANTED = {
    "": "overview",
    "add_study change_study add_clip add_reference change_job": "new_study",
    "view_clip change_clip": "video",
    "view_session change_decision": "replay_video",
    "view_export add_export delete_participant": "privacy",
    "view_payout": "payout",
    "view_payout add_payout": "void",
}


def routes(patterns=urls.urlpatterns, parameters=()):
    """Each route that needs a login, with the names of all the parameters in its address."""
    for route in patterns:
        names = (*parameters, *route.pattern.converters)
        if isinstance(route, URLResolver):
            yield from routes(route.url_patterns, names)
        elif (route.name or str(route.pattern)) not in PUBLIC:
            yield route, names


def addresses(study):
    """By route, an address of it. The rows that it names need not exist."""
    return {
        route.name: reverse(
            f"console:{route.name}", kwargs={n: study.name if n == "name" else 999 for n in names}
        )
        for route, names in routes()
    }


def in_role(name):
    owner = User.objects.filter(is_superuser=True).first() or User.objects.create_superuser("first")
    client = Client()
    client.force_login(team.add(name, roles.ROLES[name], by=owner))
    return client


def test_every_route_is_guarded_and_classified():
    assert {route.name for route, _ in routes()} == set(LEAST_ROLE)
    for route, _ in routes():
        assert set(route.callback.needed.values()) <= roles.OWNER.permissions, f"{route.name}: see roles.py"


def test_roles_name_real_permissions(db):
    real = {
        f"{app}.{name}" for app, name in Permission.objects.values_list("content_type__app_label", "codename")
    }
    assert roles.OWNER.permissions - real == {roles.MANAGE_TEAM}


@pytest.mark.parametrize("role", roles.ROLES)
def test_a_role_reaches_just_its_pages_and_actions(study, role):
    client, rank = in_role(role), list(roles.ROLES).index
    for name, address in addresses(study).items():
        for method, least in zip(("get", "post"), LEAST_ROLE[name], strict=True):
            status = getattr(client, method)(address).status_code
            if least is None:
                assert status == 405, (name, method)
            elif rank(role) < rank(least):
                assert status == 403, (name, method)
            else:
                assert status in (200, 302, 400, 404), (name, method)


def test_outsiders_reach_nothing(client, study):
    outsider, powerless = staff("view_study", "change_study", "view_clip", is_staff=False), staff()
    for address in addresses(study).values():
        assert client.get(address).url.startswith("/login/?next="), address
        assert "Your login has ended" in client.post(address).text, address
        for method in ("get", "post"):
            assert getattr(outsider, method)(address).status_code == 403, address
            assert getattr(powerless, method)(address).status_code == 403, address


def test_a_senseless_request_is_never_a_server_error(admin_client, study):
    fields = (
        "id",
        "show",
        "sort",
        "q",
        "page",
        "who",
        "kind",
        "state",
        "browser",
        "role",
        "username",
        "stamp",
    )
    junk = dict.fromkeys(fields, "9" * 30 + "\0")
    for address in addresses(study).values():
        assert admin_client.get(address, junk).status_code < 500
        assert admin_client.post(address, junk).status_code < 500


@pytest.fixture
def busy(study, clips, monkeypatch):
    """A study with something behind each kind of link."""
    monkeypatch.setattr(thumbnails, "thumbnail", lambda clip: b"")  # the clips' files are no videos
    consent = Consent.objects.create(version="1", text="I agree.")
    prolific(study, "ann", clips=clips, consent=consent)
    issue(study, "approval")
    study.payouts.update(by=User.objects.create_user("issuer"))
    prolific(study, "bob", clips=clips)
    prolific(study, "cat", state="screened_out")
    make_clip(study, "lost", fault="missing")
    Upload.objects.create(study=study, name="alpha.mp4", state="imported", clip=clips[0])
    Job.objects.create(study=study, task="supply_clips", target=study.pk, label="Clips", state="failed")
    return study


def wander(client):
    """Follow each kind of link, load what pages load, and check buttons. Returns the routes reached."""
    waiting, reached = [("/", "")], set()
    while waiting:
        address, source = waiting.pop()
        match = resolve(urlsplit(address).path)
        if match.view_name in reached:
            continue
        reached.add(match.view_name)
        response = client.get(address)
        assert response.status_code in (200, 302), f"{source} leads to {address}"
        if response.status_code == 302 or "html" not in response["Content-Type"] or not match.namespace:
            continue
        page, user = Markup(response), response.wsgi_request.user
        links = page.addresses + [form.action for form in page.forms if form.method == "get"]
        for link in (urljoin(address, link) for link in links):
            if link.startswith("/") and not link.startswith("/static/") and "__fk__" not in link:
                waiting.append((link, address))
        for action in (action for form in page.forms if form.method == "post" for action in form.buttons):
            needed = getattr(resolve(urlsplit(urljoin(address, action)).path).func, "needed", None)
            assert not needed or user.has_perm(needed["POST"]), f"{address} has a button for {action}"
    return {name.removeprefix("console:") for name in reached}


@pytest.mark.parametrize("role", roles.ROLES)
def test_a_role_can_use_all_that_it_is_shown(busy, role):
    assert {"overview", "clip", "video", "admin:collector_study_change"} <= wander(in_role(role))


@pytest.mark.parametrize("codenames", GRANTED)
def test_so_can_someone_with_single_permissions(busy, codenames):
    assert GRANTED[codenames] in wander(staff("view_study", *codenames.split()))


def test_a_viewer_sees_no_workers_id(busy):
    client = in_role("viewer")
    for name, address in addresses(busy).items():
        if LEAST_ROLE[name][0] == "viewer":
            assert not re.search(r"\b(ann|bob|cat)\b", client.get(address).text), name
