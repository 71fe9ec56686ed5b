from django.urls import include, path

PAGES = (
    "home",
    "queue",
    "item",
    "briefs",
    "changes",
    "decisions",
    "replies",
    "reply_templates",
    "patches",
    "docs_map",
    "defects",
    "agenda",
    "topics",
    "call",
    "minutes",
    "releases",
    "digest",
    "subscriptions",
    "sources",
    "source_settings",
    "maintainers",
    "classifier",
    "tokens",
    "team",
)

urlpatterns = [
    *(path("", include(f"triage.web.pages.{page}")) for page in PAGES),
    path("", include("triage.web.auth.sign_in")),
    path("", include("triage.web.webhook")),
]
