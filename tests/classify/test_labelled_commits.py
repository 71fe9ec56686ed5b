from dataclasses import replace

from triage.classify.corpus import Example, check_examples
from triage.classify.evaluation import cross_validate
from triage.classify.labelled_commits import VULKAN, commit_labels, labelled_commits
from triage.records import Thread
from triage.sources import load_sources
from triage.vocabulary import Category


def test_a_commit_is_read_as_a_pull_request_and_one_that_no_mirror_has_is_left_out(origin, tmp_path, monkeypatch):
    origin.commit({"docs/a.md": "A warp has 16 lanes.\n"})
    commit = origin.replace("docs/a.md", "16", "32", "Correct the size\nof a warp\n\nIt was never 16.")
    labels = tmp_path / "labels.csv"
    labels.write_text(
        "repo,commit,category,also,overlaps\n"
        f"acme/manual,{commit[:12]},semantic_error,,4 7\n"
        f"acme/manual,{'0' * 12},maintenance,,\n"
        f"acme/other,{commit[:12]},maintenance,,\n"
    )
    monkeypatch.setattr("triage.classify.labelled_commits.LABELS", labels)
    mirror = origin.mirror()
    (example,) = labelled_commits({"acme/manual": mirror})
    mirror.close()
    assert (example.thread.title, example.thread.body) == ("Correct the size of a warp", "It was never 16.")
    assert [file.path for file in example.thread.files] == ["docs/a.md"]
    assert example.diff.files[0].hunks[0].added == ("A warp has 32 lanes.",)
    assert (example.category, example.also, example.overlaps) == (Category.SEMANTIC_ERROR, None, {4, 7})


def test_each_shipped_label_names_a_known_repository_and_category_once():
    rows = commit_labels()
    assert len({row["commit"] for row in rows}) == len(rows)
    assert all(row["repo"] in load_sources() or row["repo"] == VULKAN.repo for row in rows)
    assert {row["category"] for row in rows} == set(Category)
    assert {row["also"] for row in rows} <= {"", *Category}


def test_a_commit_is_not_learned_by_the_fold_that_scores_its_pull_request():
    checks = check_examples()
    titles = ["zorblat quux", "frimble wug"]
    threads = [Thread(repo=VULKAN.repo, number=n, kind="pull", title=title) for n, title in enumerate(titles, 1)]
    pulls = [Example(thread, VULKAN, Category.SYNTAX_ERROR) for thread in threads]

    def confidence(commits):
        outcomes = cross_validate(pulls, [*checks, *commits * 20], folds=2)["pulls_without_mirror"]
        return max(outcome.label.confidence * outcome.exact for outcome in outcomes)

    copies = [replace(pull, thread=replace(pull.thread, number=0)) for pull in pulls]
    marked = [replace(copy, overlaps=frozenset({1, 2})) for copy in copies]
    assert confidence(marked) == confidence([]) < confidence(copies)
