from django.contrib import admin
from django.urls import include, path

from collector import error_pages
from deploy.health import health

admin.autodiscover()

urlpatterns = [
    path("", include("collector.urls")),
    path("health", health),
    path("", include("processing.console.urls")),
    path("admin/", admin.site.urls),
]

handler400 = error_pages.bad_request
handler403 = error_pages.permission_denied
handler404 = error_pages.page_not_found
handler500 = error_pages.server_error
