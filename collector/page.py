"""The one page that an assessor loads."""

from django.core.exceptions import PermissionDenied
from django.db.models import Avg, Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from collector import assignment, entry, plan
from collector.models import Clip, Consent, Study


@require_safe
@never_cache
def assessor(request: HttpRequest, key: str) -> HttpResponse:
    study = get_object_or_404(Study, key=key)
    preview = "preview" in request.GET
    if preview and not (request.user.is_staff and request.user.has_perm("collector.view_study")):
        raise PermissionDenied
    clips = assignment.available(study, Clip.Role.MAIN).aggregate(
        n=Count("pk"), frames=Avg("frames", default=0)
    )
    trial = preview or study.simulated
    config = {
        "key": study.key,
        "title": study.title,
        "door": "open" if trial and clips["n"] else entry.door(study, timezone.now()),
        "consent": {"text": study.consent_text, "version": Consent.of(study).version},
        "permit": entry.issue_pass(study, entry.PREVIEW) if preview else "",
        "simulated": study.simulated,
        "blur": study.blur,
        "aperture": study.aperture,
        "sound_check": study.sound_check,
        "sessions_per_worker": study.sessions_per_worker,
        "seconds": plan.typical_seconds(study, clips["n"], clips["frames"]),
        "start_url": reverse("start", args=[study.key]),
        "session_url": reverse("session"),
    }
    return render(request, "assessor/page.html", {"study": study, "config": config})
