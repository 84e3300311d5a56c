from django.urls import include, path

from jevweb.client_download import download_client
from policies.api import health
from policies.api.drop_in.views import ModelsView, SystemOneView
from policies.views import errors

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("readyz", health.readyz, name="readyz"),
    path("metrics", health.metrics, name="metrics"),
    path("jevweb.pyz", download_client, name="client"),
    path("v1/systemone", SystemOneView.as_view(), name="systemone"),
    path("v1/models", ModelsView.as_view(), name="models"),
    path("api/v1/", include("policies.api.urls")),
    path("", include("policies.views.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
