from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from collector import assignment
from collector.models import Session
from collector.models.session import digest
from collector.rows import find


class SessionToken(BaseAuthentication):
    """`Authorization: Bearer TOKEN`. No cookie is involved, so no other site can act for an assessor."""

    def authenticate(self, request: Request) -> tuple[None, Session]:
        token = request.META.get("HTTP_AUTHORIZATION", "").removeprefix("Bearer ")
        if not (session := find(Session, "token_hash", digest(token))):
            raise AuthenticationFailed("There is no such session.", "unknown_session")
        if session.state == Session.State.ABANDONED:
            assignment.revive(session)
        return None, session

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
