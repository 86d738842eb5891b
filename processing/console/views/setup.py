"""Getting a study ready: its checklist, its videos and its link."""

from django import forms
from django.db.models import OuterRef, Q, Subquery
from django.http import HttpRequest, HttpResponse, JsonResponse

from collector.entry import requires_id
from collector.models import Clip, Study
from processing.console.access import allow
from processing.console.listing import Listing
from processing.console.pages import assessors_link, cleaned, paged, posted_file, show
from processing.console.views.simulation import CrowdForm
from processing.importing.videos import uploads
from processing.importing.videos.sources import Details
from processing.models import Job, Upload
from processing.simulation import background
from processing.studies.opening import blockers, checklist
from salitrace.errors import InputError

MAX_VIDEO_BYTES = 2 << 30
_TOO_LARGE = f"It is over {MAX_VIDEO_BYTES >> 30} GB. Cut out the part that you want, and upload that."
_PROLIFIC = "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
_WAITING = Q(state=Upload.State.WAITING)


class Uploads(Listing):
    FILTERS = {
        "all": ("All", Q(pk__isnull=False)),
        "waiting": ("Waiting", _WAITING),
        "imported": ("Imported", Q(state=Upload.State.IMPORTED)),
        "skipped": ("Not imported", ~_WAITING & ~Q(state=Upload.State.IMPORTED)),
    }
    ORDERS = {"newest": ("Newest first", "-pk")}


class VideoForm(forms.Form):
    role = forms.ChoiceField(choices=Clip.Role.choices)
    licence = forms.CharField(max_length=200, required=False)
    author = forms.CharField(max_length=500, required=False)


@allow(get="collector.view_study")
def setup(request: HttpRequest, study: Study) -> HttpResponse:
    listing = Uploads(request.GET, study.uploads.all())
    failed = Job.objects.filter(task=uploads.TASK, target=OuterRef("pk"), state=Job.State.FAILED)
    listed = listing.rows().annotate(error=Subquery(failed.values("error")))
    items, link = checklist(study), assessors_link(request, study)
    return show(
        request,
        study,
        "setup",
        clips=study.clips.in_dataset().count(),
        checklist=items,
        blocked=blockers(items),
        link=link,
        needs_id=requires_id(study),
        prolific_link=link + _PROLIFIC,
        page=paged(request, listed, 15),
        **listing.context(),
        max_bytes=MAX_VIDEO_BYTES,
        too_large=_TOO_LARGE,
        simulation=background.status(study),
        crowd_form=CrowdForm(),
    )


@allow(post="collector.add_clip")
def upload_video(request: HttpRequest, study: Study) -> HttpResponse:
    """Answers the page's script, which sends one file at a time."""
    try:
        file, asked = posted_file(request), cleaned(VideoForm(request.POST))
        if (file.size or 0) > MAX_VIDEO_BYTES:
            raise InputError(_TOO_LARGE)
    except InputError as error:
        return JsonResponse({"error": str(error)}, status=400)
    role = asked.pop("role")
    return JsonResponse({"upload": uploads.accept_upload(study, file, role, Details(**asked)).pk}, status=201)
