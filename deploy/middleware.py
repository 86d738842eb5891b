from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, JsonResponse

STAFF_BYTES = 3 << 30
Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    """Pages run no inline code, and load nothing from elsewhere except clips from the bucket."""
    bucket = (
        "{0.scheme}://{0.netloc}".format(urlsplit(default_storage.url("clip"))) if settings.BUCKET else ""
    )
    policy = (
        "default-src 'self'; base-uri 'none'; object-src 'none'; frame-ancestors 'none'; form-action 'self'; "
        f"connect-src 'self' {bucket}; media-src 'self' blob: {bucket}; img-src 'self' data: blob: {bucket}"
    )

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = policy
        return response

    return middleware


def body_limit(get_response: Handler) -> Handler:
    """Django limits no uploaded file, and writes it to disk before any view can ask who sent it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH", "")
        size = int(length[:20]) if length.isdecimal() else 0
        if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE and (size > STAFF_BYTES or not request.user.is_staff):
            return JsonResponse({"code": "too_large", "message": "The body is over the limit."}, status=413)
        return get_response(request)

    return middleware
