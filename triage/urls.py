from django.urls import include, path

urlpatterns = [
    path("api/v1/", include("triage.api.urls")),
    path("", include("triage.web.urls")),
]
handler400 = "triage.web.pages.errors.bad_request"
handler403 = "triage.web.pages.errors.forbidden"
handler404 = "triage.web.pages.errors.not_found"
handler500 = "triage.web.pages.errors.server_error"
