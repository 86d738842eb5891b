from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse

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
