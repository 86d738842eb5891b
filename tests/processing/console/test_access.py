import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.template.loader import render_to_string
from django.urls import reverse

from processing.console import urls
from tests.processing.console.conftest import staff, url

ROUTES = [
    *urls._of_a_study,
    *(p for p in urls.urlpatterns if getattr(p, "name", "") in ("studies", "new_study")),
]
OPEN_TO_VIEWERS = {"studies", "overview", "setup", "settings"}


def address(route, study):
    values = {"pk": 1, "file": "Videos.zip"}
    arguments = {key: values[key] for key in route.pattern.converters}
    return reverse(
        f"console:{route.name}",
        kwargs=arguments | ({"name": study.name} if route in urls._of_a_study else {}),
    )


def test_every_page_needs_staff_and_its_permission(client, study):
    outsider = staff("view_study", "change_study", "view_clip", is_staff=False)
    powerless, viewer = staff(), staff("view_study")
    for route in ROUTES:
        page = address(route, study)
        for method in ("get", "post"):
            assert getattr(client, method)(page).url.startswith("/login/?next="), page
            assert getattr(outsider, method)(page).status_code == 403, page
            assert getattr(powerless, method)(page).status_code == 403, page
        assert viewer.post(page).status_code in (403, 405), page
        assert viewer.get(page).status_code in ((200,) if route.name in OPEN_TO_VIEWERS else (403, 405)), page


def test_an_empty_or_senseless_request_is_never_a_server_error(admin_client, study):
    junk = dict.fromkeys(
        ("id", "show", "sort", "q", "page", "who", "kind", "state", "browser"), "9" * 30 + "\0"
    )
    for route in ROUTES:
        for data in ({}, junk):
            assert admin_client.get(address(route, study), data).status_code < 500
            assert admin_client.post(address(route, study), data).status_code < 500


def test_a_form_never_leads_to_another_site(admin_client, study):
    response = admin_client.post(url("state", study) + "?next=https://example.org/", {"state": "paused"})
    assert response.url == "/"


def test_logins_are_throttled(client, admin_user, settings):
    for _ in range(settings.AXES_FAILURE_LIMIT):
        client.post("/login/", {"username": "admin", "password": "wrong"})
    response = client.post("/login/", {"username": "admin", "password": "password"})
    assert response.status_code == 429
    assert "Too many attempts" in response.text


def test_the_admin_uses_the_same_login(client, admin_user):
    assert client.get("/admin/", follow=True).redirect_chain[-1][0] == "/login/?next=%2Fadmin%2F"
    assert client.post("/login/", {"username": "admin", "password": "password"}).url == "/"


@pytest.mark.parametrize("name", ["403", "403_csrf", "404", "500"])
def test_error_pages_need_no_request(name):
    assert "<h1>" in render_to_string(f"{name}.html")


def test_templates_hold_no_inline_script_or_style(settings):
    folder = Path(settings.FRONTEND, "templates")
    for template in [*folder.glob("console/**/*.html"), *folder.glob("admin/*.html")]:
        assert not re.search(r"<style|\sstyle=|\son[a-z]+=|<script(?![^>]* src=)", template.read_text()), (
            template
        )


def test_the_pages_load_no_heavy_library():
    code = (
        "import django, sys; django.setup(); import deploy.urls;"
        "print(*sorted({'scipy', 'cv2', 'pandas', 'av'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
