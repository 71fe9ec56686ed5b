from tests.support import HIP, OPENCL, make_item
from triage.models import Repository
from triage.models.matches import LikelyFix
from triage.services.items.decide import Changes, decide


def test_a_fix_in_a_private_repository_is_shown_only_to_those_who_signed_in(sources, client, maintainer):
    issue, pull = make_item(1), make_item(2, repo=OPENCL, kind="pull", title="Canary")
    for named in ({"pull": pull}, {"commit": "c" * 40, "merged_at": pull.created_at}):
        LikelyFix.objects.create(issue=issue, repository=pull.repository, title="Canary", confidence=0.9, **named)
    Repository.objects.filter(source_name=OPENCL).update(private=True)

    def shown():
        pages = (f"/items/{HIP}/1", f"/api/v1/items/{HIP}/1")
        return [word in client.get(page).text for page in pages for word in ("Canary", "OpenCL-Docs")]

    assert client.get("/api/v1/items?likely_fix=true").json()["count"] == 0
    assert not any(shown())
    decide(maintainer, [issue], Changes(accept_fix="c" * 7))
    assert not any(shown())
    decide(maintainer, [issue], Changes(accept_fix=str(pull)))
    assert not any(shown())
    client.force_login(maintainer)
    assert all(shown())
