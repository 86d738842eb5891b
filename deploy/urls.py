from django.contrib import admin
from django.urls import include, path

from deploy.health import health

urlpatterns = [
    path("", include("collector.urls")),
    path("health", health),
    path("", include("processing.console.urls")),
    path("admin/", admin.site.urls),
]
