from django.urls import include, path

TOPICS = (
    "home",
    "queue",
    "item",
    "decisions",
    "docs_map",
    "agenda",
    "releases",
    "digest",
    "subscriptions",
    "sources",
    "model",
    "tokens",
    "access",
    "team",
    "webhook",
)

urlpatterns = [path("", include(f"triage.web.{topic}")) for topic in TOPICS]
