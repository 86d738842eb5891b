"""The console's pages and downloads, and the admin's, as the owner sees them."""

from decimal import Decimal
from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from benchmarks.features import population
from benchmarks.features.commands import SUBGROUP
from benchmarks.features.measuring import request_cost
from benchmarks.features.table import Kind, Table
from collector.models import Study
from processing.console import roles, team
from processing.console.queue import Queue
from processing.console.study_form import THRESHOLDS
from processing.console.views.clips import Gallery
from processing.export.viewer_tables import FILES
from processing.importing.tracks.uploads import newest_truth
from processing.models import Payout
from processing.pay import ledger, lists, restores
from processing.pay.prolific import budget
from processing.pay.states import Batch
from processing.quality.validation import stored

# Each is strict enough to change verdicts. The first is a session's threshold, and the others are a view's.
_PREVIEWS = {"min_agreement": 0.5, "min_movement_rate": 20, "max_outside": 0.01}


class Console:
    def __init__(self, table: Table, study: Study) -> None:
        self.table, self.study = table, study
        self.owner, self.client = User.objects.create_superuser("owner"), Client()
        self.client.force_login(self.owner)

    def address(self, route: str, *ids: object) -> str:
        return reverse(f"console:{route}", args=[self.study.name, *ids])

    def take(self, name: str, request: Any, kind: Kind = Kind.PAGE) -> None:
        with self.table.attempt(name):
            self.table.add(request_cost(self.table, kind, name, request))

    def page(self, route: str, *ids: object, note: str = "", **query: Any) -> None:
        name = f"{route}, {note}" if note else route
        self.take(name, partial(self.client.get, self.address(route, *ids), query))

    def download(self, name: str, route: str, *ids: object, **query: Any) -> None:
        self.take(name, partial(self.client.get, self.address(route, *ids), query), Kind.DOWNLOAD)


def before_publishing(console: Console) -> None:
    console.page("prolific", note="a draft")
    console.page("prolific_publish")


def before_paying(console: Console) -> None:
    for route in ("overview", "pay", "prolific", "prolific_returns"):
        console.page(route, note="all is due")
    recruitment = budget.required(console.study)
    approval = {"kind": Payout.Kind.APPROVAL.value, "amount": recruitment.reward}
    console.page("prolific_pay", **approval)
    console.page("issue", **approval, platform_study=recruitment.link.prolific_id, by_submission=True)


def after_a_restore(console: Console) -> None:
    restores.hold_pay()
    console.page("restored")
    restores.release(console.study, by=console.owner)


def site(console: Console) -> None:
    get = console.client.get
    colleague = team.add("colleague", roles.ROLES["reviewer"], by=console.owner)
    for route in ("studies", "new_study", "team"):
        console.take(route, partial(get, reverse(f"console:{route}")))
    console.take("login", partial(Client().get, reverse("console:login")))
    console.take("welcome", lambda: Client().get(team.password_path(colleague), follow=True))
    console.take("health", partial(get, "/health"))
    for route in ("overview", "setup", "settings", "copy_study"):
        console.page(route)
    console.take("admin", partial(get, reverse("admin:index")))
    for model in admin.site._registry:
        name = model._meta.model_name
        route = f"admin:{model._meta.app_label}_{name}"
        console.take(f"admin, each {name}", partial(get, reverse(f"{route}_changelist")))
        # The only groups are the roles, which the admin does not show.
        if name != "group" and (first := model._default_manager.first()):
            console.take(f"admin, one {name}", partial(get, reverse(f"{route}_change", args=[first.pk])))


def clips(console: Console) -> None:
    for order in Gallery.ORDERS:
        console.page("clips", note=f"by {order}", sort=order)
    console.page("clips", note="a search", q="7")
    clip = console.study.clips.get(name=population.LONG_CLIP)
    for route in ("clip", "heat", "thumbnail", "video", "replay_video"):
        console.page(route, clip.pk)


def truth(console: Console) -> None:
    clip = console.study.clips.get(name=population.LONG_CLIP)
    track, upload = clip.references.earliest("pk"), console.study.truth_tables.get()
    console.page("truth")
    console.page("truth", note="by clip", by="clip")
    for route in ("truth_of_observer", "truth_of_clip", "truth_paths", "truth_video"):
        console.page(route, track.pk)
    removal = {"id": track.pk, "by": "observer", "newest": newest_truth()}
    console.take(
        "remove_truth, asking", partial(console.client.post, console.address("remove_truth"), removal)
    )
    console.page("upload_truth")
    console.page("truth_preview", upload.pk)
    for route in ("truth_preview_paths", "truth_preview_video"):
        console.page(route, upload.pk, (upload.preview or {})["clips"][0]["id"])


def review(console: Console) -> None:
    study = console.study
    for name in Queue.FILTERS:
        console.page("review", note=f"showing {name}", show=name)
    console.page("review", note="by agreement", sort="agreement")
    console.page("review", note="a search", q="7")
    view = study.clips.get(name=population.LONG_CLIP).views.filter(counts=True).earliest("pk")
    console.page("session", view.session_id)
    console.page("replay", view.pk)
    console.page("thresholds")
    current = Study.objects.values(*THRESHOLDS).get(pk=study.pk)
    for name, value in _PREVIEWS.items():
        console.page("thresholds", note=f"preview of {name}", **{**current, name: value})


def viewers(console: Console) -> None:
    console.page("viewers")
    for file in FILES:
        console.download(file, "viewer_table", file)
    console.download(f"{FILES[0]}, of a subgroup", "viewer_table", FILES[0], viewers=SUBGROUP)
    console.page("privacy")
    who = {"who": console.study.participants.earliest("pk").worker_id}
    console.take("privacy, finding someone", partial(console.client.post, console.address("privacy"), who))


def validation(console: Console) -> None:
    console.page("validation")
    console.page("validation", note="with a plan", target=0.8, clips=1000)
    console.page("subgroup_validation")
    latest = stored.latest(console.study)
    assert latest
    for file in ("report.html", "validation.zip"):
        console.download(file, "validation_file", latest.pk, file)


def datasets(console: Console) -> None:
    console.page("export")
    console.page("releases")
    export = console.study.exports.get()
    for file in export.downloads:
        console.download(f"export's {file}", "download", export.pk, file)
    release = console.study.releases.get(version="1")
    console.download("release's FixationsTrain.zip", "release_file", release.pk, "FixationsTrain.zip")


def pay(console: Console) -> None:
    study = console.study
    rewards = Batch(Payout.Kind.REWARD, budget.required(study).link.prolific_id)
    payout = ledger.issue(study, rewards, Decimal("0.10"), console.owner)
    for route in ("pay", "prolific", "prolific_returns", "prolific_findings", "submissions"):
        console.page(route)
    console.page("submissions", note="to return", show=lists.TO_RETURN)
    console.page("void", payout.pk)
    console.download("a pay file", "payout", payout.pk)
    console.download("submissions as CSV", "submissions", csv=1)
    console.download("Prolific's findings as CSV", "prolific_findings", csv=1)
    listed = population.submission_table(study).read_bytes()

    def check() -> Any:
        return console.client.post(console.address("check"), {"file": SimpleUploadedFile("list.csv", listed)})

    console.take("check, of an uploaded list", check)


# Pay comes first, since it issues a file that other pages show.
TABS = (pay, site, clips, truth, review, viewers, validation, datasets, after_a_restore)
