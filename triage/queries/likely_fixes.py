"""An issue's likely fixes, and what maintainers have decided on them."""

from typing import Any

from django.db.models import Prefetch, QuerySet

from triage.models import Analysis, Decision, Item, Repository
from triage.models.decisions import in_force
from triage.models.items import with_repositories
from triage.models.matches import LikelyFix, Review
from triage.models.request_memory import once_a_request
from triage.models.visibility import visible_repositories
from triage.records import Ref, TextFix

REVIEWS = {"accept_fix": Review.ACCEPTED, "reject_fix": Review.REJECTED}


class FixReviews:
    """The last decision in force on each fix of one issue. Prefetch its `decisions` to save a query."""

    def __init__(self, issue: Item) -> None:
        self.issue = issue
        self.of_pulls: dict[tuple[int, int], Decision] = {}  # by a repository's id and a number
        self.of_commits: dict[tuple[int, str], Decision] = {}
        lines = [line for line in in_force(issue.decisions.all()) if line.field in REVIEWS and line.value]
        repositories = Repository.objects.by_name() if lines else {}
        for line in lines:
            name, at, commit = line.value.partition("@")
            if not (repository := repositories.get(name.partition("#")[0].lower())):
                continue
            if at:
                self.of_commits[repository.id, commit] = line
            else:
                self.of_pulls[repository.id, Ref.parse(name).number] = line

    @property
    def accepted_pulls(self) -> list[tuple[int, int]]:
        return [key for key, line in self.of_pulls.items() if line.field == "accept_fix"]

    @property
    def accepted_commits(self) -> list[tuple[int, str]]:
        return [key for key, line in self.of_commits.items() if line.field == "accept_fix"]

    def accepted_since(self, decision: Decision) -> bool:
        lines = (*self.of_pulls.values(), *self.of_commits.values())
        return any(line.field == "accept_fix" and line.created_at > decision.created_at for line in lines)

    def decision_on(self, fix: LikelyFix) -> Decision | None:
        """A decision on a commit holds for the pull request that it turns out to have merged."""
        on_pull = self.of_pulls.get((fix.repository_id, fix.pull.number)) if fix.pull else None
        return on_pull or self.of_commits.get((fix.repository_id, fix.commit))

    def review_of(self, fix: LikelyFix) -> Review:
        if decision := self.decision_on(fix):
            return REVIEWS[decision.field]
        return Review.LINKED if str(fix) in self.issue.fixed_by else Review.PENDING

    def rejects_commit(self, commit: str) -> bool:
        """Return whether the commit was rejected, or the pull request that it merged."""
        pulls = Item.objects.numbered(self.of_pulls.keys() - set(self.accepted_pulls)).select_related("facts")
        commits = {name for _, name in self.of_commits.keys() - set(self.accepted_commits)}
        return commit in commits or any(pull.thread.merge_sha == commit for pull in pulls)


def likely_fixes_of(issue: Item) -> list[LikelyFix]:
    """Return the accepted ones and, while the issue is open, those that await a decision, best first."""
    if issue.kind != "issue":
        return []
    reviews = [Review.ACCEPTED, Review.PENDING] if issue.state == "open" else [Review.ACCEPTED]
    visible = visible_repositories()
    standing = issue.standing_fixes if hasattr(issue, "standing_fixes") else _standing_fixes_of(issue)
    fixes = [fix for fix in standing if fix.review in reviews and fix.repository in visible]
    with_repositories(fix.pull for fix in fixes if fix.pull)
    return sorted(fixes, key=lambda fix: fix.review != Review.ACCEPTED)


def likely_fixes_prefetch() -> "Prefetch[Any]":
    """Return what to prefetch so that `likely_fixes_of` needs no query for each of many issues."""
    return Prefetch("likely_fixes", _standing_fixes(), to_attr="standing_fixes")


@once_a_request
def _standing_fixes_of(issue: Item) -> list[LikelyFix]:
    """A page and its drafted reply both ask, each for a reader of its own."""
    return list(_standing_fixes().filter(issue=issue))


def _standing_fixes() -> QuerySet[LikelyFix]:
    return LikelyFix.objects.standing().select_related("repository", "pull")


def fixing_commit(issue: Item) -> TextFix | None:
    """Return the commit that a maintainer accepted as the fix, or else the one that changed the quoted text."""
    analysis, reviews = getattr(issue, "analysis", None), FixReviews(issue)
    for repository, commit in reversed(reviews.accepted_commits):
        if fix := issue.likely_fixes.filter(repository=repository, commit=commit).first():
            return _as_text_fix(fix)
    found: TextFix | None = analysis.text_fix if analysis else None
    return None if found and reviews.rejects_commit(found.commit) else found


def fixing_commits(repository: Repository) -> dict[int, TextFix]:
    """Return the repository's commits that fixed an issue, by the issue's id."""
    changed_text = Analysis.objects.filter(text_fix_json__repo=repository.source_name).values_list("item", flat=True)
    accepted = LikelyFix.objects.filter(repository=repository, review=Review.ACCEPTED).values_list("issue", flat=True)
    issues = Item.objects.filter(id__in={*changed_text, *accepted}).select_related("analysis").order_by("id")
    commits = ((issue.id, fixing_commit(issue)) for issue in issues.prefetch_related("decisions"))
    return {key: fix for key, fix in commits if fix and fix.repo == repository.source_name}


def _as_text_fix(fix: LikelyFix) -> TextFix:
    passage = fix.passage
    return TextFix(
        repo=fix.repository.source_name,
        commit=fix.commit,
        subject=fix.title,
        committed_at=fix.merged_at or fix.issue.created_at,
        path=passage.path if passage else "",
        before=passage.before if passage else "",
        after=passage.after if passage else "",
        accepted=True,
    )
