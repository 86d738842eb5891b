"""The assessor's API. docs/architecture.md describes the exchange."""

from django.http import HttpResponse, JsonResponse
from django.http.response import HttpResponseBase
from django.utils import timezone
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.throttling import AnonRateThrottle
from rest_framework.views import APIView

from collector import delivery, entry, media, plan, progress, steps
from collector.api.auth import SessionToken
from collector.api.serializers import validated
from collector.errors import Refusal
from collector.models import Session, Study
from collector.models.quality_settings import QualitySettings
from collector.models.settings import ClipSettings, DatasetSettings
from collector.screening import device, sound

# A study has some sixty settings, and each costs time to load. Admission has no use for these.
_STUDIES = Study.objects.defer(
    *(
        field.name
        for group in (ClipSettings, QualitySettings, DatasetSettings)
        for field in group._meta.fields
    )
)


def _progress(session: Session) -> HttpResponse:
    response = JsonResponse(progress.describe(session), headers={"Cache-Control": "no-store"})
    response["Content-Length"] = len(response.content)  # or else it is sent in several pieces
    return response


class StartRate(AnonRateThrottle):
    scope = "start"


class Start(APIView):
    authentication_classes = ()

    def post(self, request: Request, key: str) -> HttpResponse:
        try:
            study = _STUDIES.get(key=key)
        except Study.DoesNotExist:
            raise NotFound("There is no such study.") from None
        body = validated("start", request.data)
        role = entry.read_pass(study, body.pop("permit"))
        if not role and not (rate := StartRate()).allow_request(request, self):
            self.throttled(request, rate.wait() or 1)
        browser = device.browser_name(request.META.get("HTTP_USER_AGENT", ""))
        session = entry.start(study, entry.Arrival(**body, browser=browser, role=role), timezone.now())
        return _progress(session)


class SessionView(APIView):
    authentication_classes = (SessionToken,)

    @property
    def session(self) -> Session:
        assert isinstance(self.request.auth, Session)
        return self.request.auth


class State(SessionView):
    def get(self, request: Request) -> HttpResponse:
        return _progress(self.session)


class Step(SessionView):
    def post(self, request: Request, index: int) -> HttpResponse:
        session = self.session
        if index > session.step or (index == session.step and session.ended):
            raise Refusal("out_of_order", "The session is not at that step.")
        kind = session.plan[index]["kind"]
        if kind == plan.SKIPPED:
            return _progress(session)
        body = validated(kind, request.data)
        if index == session.step:
            try:
                steps.submit(session, body, timezone.now())
            except steps.Overtaken:
                # A repeat of this request won, or the reservation expired just now. Look again.
                _, request.auth = SessionToken().authenticate(request)
                return self.post(request, index)
        elif "track" in body:
            steps.check_repeat(session, index, body["track"])
        return _progress(session)


class Sound(SessionView):
    def get(self, request: Request) -> HttpResponse:
        session = self.session
        if session.ended or not session.stage.startswith("sound"):
            raise NotFound("The session is not at a sound check.")
        wav = sound.recording(session.seed, session.step)
        return HttpResponse(wav, content_type="audio/wav", headers={"Cache-Control": "no-store"})


class ClipFile(SessionView):
    """Clips go by position and not by step, since a gap in the steps would show that a question follows."""

    def get(self, request: Request, position: int) -> HttpResponseBase:
        clip = delivery.clip_to_send(self.session, position, timezone.now())
        response = media.send(request._request, clip.file)
        if request.method == "GET" and "Range" not in request.headers:
            delivery.mark_sent(self.session, position)
        return response


class ClipTrouble(SessionView):
    """The browser says that it could not download, or could not play, a clip."""

    def post(self, request: Request, position: int, downloaded: bool) -> HttpResponse:
        delivery.examine(self.session, position, timezone.now(), downloaded=downloaded)
        return _progress(self.session)


class Probe(SessionView):
    """The download of the connection check."""

    def get(self, request: Request) -> HttpResponseBase:
        return media.send(request._request, delivery.probe_to_send(self.session, timezone.now()).file)


class ProbeTrouble(SessionView):
    def post(self, request: Request) -> HttpResponse:
        delivery.examine_probe(self.session)
        return _progress(self.session)
