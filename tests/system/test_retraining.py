"""Retraining under Celery, with Redis and PostgreSQL."""

import requests

from tests.servers import until
from tests.system.product import SPEC
from tests.system.test_team import SERVICES, team  # noqa: F401

TOPICS = ["streams", "graphs", "textures", "warps", "peers", "modules", "pages", "clocks", "atomics", "bounds", "pools"]


def test_workers_learn_from_decisions_and_unlearn_them(team, hub):  # noqa: F811
    site, numbers = team.site, range(101, 101 + len(TOPICS))
    for number, topic in zip(numbers, TOPICS, strict=True):
        hub.upsert(SPEC, number, title=f"Lorebook: {topic}", body="")
    hub.upsert(SPEC, 200, title="Lorebook: occupancy", body="")
    site.run("sync", "--repo", SPEC)
    token = site.token()
    bearer = {"Authorization": f"Bearer {token}"}
    for name, service in SERVICES.items():
        if service.get("build") and "healthcheck" in service:
            team.start(name)
    until(lambda: team.healthy("web"))

    def category_of_the_undecided():
        return site.get(f"/api/v1/items/{SPEC}/200", headers=bearer).json()["category"]

    def model():
        return site.get("/api/v1/model", headers=bearer).json()

    untaught = category_of_the_undecided()
    assert untaught != "maintenance"
    for number in numbers:
        site.decide(token, f"{SPEC}/{number}", category="maintenance")
    requests.post(f"{site.url}/api/v1/model/retrain", headers=bearer, timeout=60).raise_for_status()
    until(lambda: category_of_the_undecided() == "maintenance", seconds=240)
    assert model()["version"] != model()["shipped_version"]

    for number in numbers:
        site.decide(token, f"{SPEC}/{number}", category=None)
    assert model()["version"] == model()["shipped_version"]
    # This spares the test the wait for the job's next turn.
    site.run("shell", "-c", f"from triage.services import jobs; jobs.request('analyze', '{SPEC}')")
    until(lambda: category_of_the_undecided() == untaught, seconds=240)
    assert "undone or changed" in model()["why_retired"]
