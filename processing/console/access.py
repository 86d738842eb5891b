"""The one gate in front of the console's views."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed, HttpResponseRedirect
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import resolve, reverse
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme

from collector.errors import Refusal
from collector.models import Study
from processing.console.login import ask_to_log_in
from salitrace.errors import InputError

View = Callable[..., HttpResponseBase]


@contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """A large crowd's pay is 100,000 live objects, and searching them took over a third of a page's time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def allow(*, get: str = "", post: str = "") -> Callable[[View], View]:
    """Admit staff who may view studies and hold the permission named for the request's method.

    A `name` in the address reaches the view as `study`. Bad input becomes a message on the page it came from.
    """
    needed = {method: name for method, name in (("GET", get), ("HEAD", get), ("POST", post)) if name}

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                if request.method == "POST":
                    return ask_to_log_in(request, origin(request))
                return redirect_to_login(request.get_full_path())
            if not (request.user.is_staff and request.user.has_perm("collector.view_study")):
                raise PermissionDenied
            if request.method not in needed:
                return HttpResponseNotAllowed(needed)
            if not request.user.has_perm(needed[request.method]):
                raise PermissionDenied
            if "name" in arguments:
                arguments["study"] = get_object_or_404(Study, name=arguments.pop("name"))
            try:
                with _no_garbage_collection():
                    response = view(request, **arguments)
            except (InputError, Refusal) as error:
                messages.error(request, str(error))
                response = back(request)
            if not response.has_header("Cache-Control"):
                add_never_cache_headers(response)
            return response

        guarded.needed = needed  # type: ignore[attr-defined]
        return guarded

    return decorate


class Reachable:
    """The console's addresses that a user may open: `{% if address in reachable %}`."""

    def __init__(self, request: HttpRequest) -> None:
        self.user = request.user

    def __contains__(self, address: str) -> bool:
        needed = getattr(resolve(urlsplit(address).path).func, "needed", {})
        return "GET" in needed and self.user.has_perm(needed["GET"])


def origin(request: HttpRequest) -> str:
    """The `next` in the address, or else the page that held the form."""
    for address in (request.GET.get("next"), request.headers.get("Referer")):
        if address and url_has_allowed_host_and_scheme(address, {request.get_host()}):
            return address
    return reverse("console:studies")


def back(request: HttpRequest) -> HttpResponse:
    return HttpResponseRedirect(origin(request))
