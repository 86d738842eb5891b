import logging

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from collector.models import Study

log = logging.getLogger(__name__)


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Whether assessors can be served. That takes the database, but neither the broker nor a worker."""
    try:
        Study.objects.exists()
    except Error as error:
        log.error("The database is unreachable: %s", error)
        return HttpResponse("The database is unreachable.", "text/plain", status=503)
    return HttpResponse("ok", "text/plain")
