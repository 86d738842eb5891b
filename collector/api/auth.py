from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from collector import entry
from collector.models import Session
from collector.models.session import digest

# Every request loads its session, and each column costs time. These are only for the researcher.
_SESSIONS = Session.objects.defer(
    *("token_hash", "consent", "conditions", "browser", "submission_id", "platform_study"),
    *("started_at", "number", "over_limit", "shared_code"),
)


class SessionToken(BaseAuthentication):
    """`Authorization: Bearer TOKEN`. No cookie is involved, so no other site can act for an assessor."""

    def authenticate(self, request: Request) -> tuple[None, Session]:
        token = request.META.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")
        try:
            session = _SESSIONS.get(token_hash=digest(token))
        except Session.DoesNotExist:
            raise AuthenticationFailed("There is no such session.", "unknown_session") from None
        entry.resume(session, timezone.now())
        return None, session

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
