from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("triage.api.urls")),
    path("", include("triage.web.urls")),
]
handler400 = "triage.web.errors.bad_request"
handler403 = "triage.web.errors.forbidden"
handler404 = "triage.web.errors.not_found"
handler500 = "triage.web.errors.server_error"
