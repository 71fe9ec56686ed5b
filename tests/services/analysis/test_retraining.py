from dataclasses import replace
from importlib import import_module

import pytest
from django.apps import apps

from tests.support import HIP, fresh, make_item
from triage.classify import Classifier
from triage.classify.corpus import Example, check_examples
from triage.classify.fine_tuning import adapt, predict, try_learning
from triage.classify.training import TrainingExample
from triage.models import Decision, Item, Job
from triage.models.learning import Training
from triage.models.tokens import Token
from triage.queries.learning import TAKEN_BACK, UPGRADED, model_report
from triage.records import Thread
from triage.services.analysis.job import analyze_due
from triage.services.analysis.retraining import current_classifier, learn
from triage.services.items.decide import Changes, decide, undo
from triage.sources import load_sources
from triage.vocabulary import Category

pytestmark = [pytest.mark.usefixtures("sources"), pytest.mark.slow]
TOPICS = [
    *("streams events", "graph nodes", "texture objects", "warp votes", "peer copies", "module loading"),
    *("pinned pages", "clock rates", "atomic sums", "launch bounds", "surface writes", "memory pools"),
]
SHIPPED = Classifier.load().version


def said_of(title):
    return current_classifier().classify(Thread(repo=HIP, kind="issue", title=title), load_sources()[HIP]).category


@pytest.fixture
def handbook():
    """Reports in a site's own jargon, which the shipped model cannot know."""
    return [make_item(number, "not_docs", title=f"Lorebook: {topic}") for number, topic in enumerate(TOPICS, 1)]


def correct(maintainer, items, category="maintenance"):
    return decide(maintainer, items, Changes(category=category))


def test_corrections_teach_the_model_and_everything_is_analysed_again(maintainer, handbook):
    assert said_of("Lorebook: occupancy") is not Category.MAINTENANCE
    correct(maintainer, handbook)
    Job.objects.all().delete()
    learn()
    assert said_of("Lorebook: occupancy") is Category.MAINTENANCE
    assert said_of("Segfault in my kernel") is Category.NOT_DOCS
    assert current_classifier().version == model_report().version != SHIPPED
    assert Job.objects.filter(name="analyze", key=HIP, due_at__isnull=False).exists()
    assert (fresh(handbook[0]).category, fresh(handbook[0]).category_source) == ("maintenance", "person")

    learn()
    assert Training.objects.count() == 1
    assert model_report().why_not_retrain == "No category has been decided since the last training."


def test_its_own_labels_teach_it_nothing(handbook):
    learn()
    assert current_classifier().version == SHIPPED
    assert not Training.objects.exists()


def is_requested(job):
    return Job.objects.filter(name=job, due_at__isnull=False).exists()


@pytest.mark.parametrize("take_back", ["undo", "withdraw", "change"])
def test_a_model_goes_out_of_use_when_a_decision_that_it_learned_is_taken_back(client, maintainer, handbook, take_back):
    other, untaught = make_item(99, title="Lorebook: occupancy"), said_of("Lorebook: occupancy")
    correct(maintainer, handbook)
    learn()
    analyze_due(HIP)
    assert fresh(other).category == "maintenance"
    Job.objects.all().delete()

    if take_back == "undo":
        undo(maintainer, list(handbook[0].decisions.all()))
    else:
        correct(maintainer, handbook[:1], None if take_back == "withdraw" else "not_docs")
    answer = client.get("/api/v1/model").json()
    assert (answer["version"], answer["why_retired"]) == (SHIPPED, TAKEN_BACK)
    analyze_due(HIP)
    assert fresh(other).category == untaught != "maintenance"
    assert TAKEN_BACK in client.get("/model").text

    assert is_requested("learn")
    learn()
    assert said_of("Lorebook: occupancy") is Category.MAINTENANCE
    assert not model_report().why_retired


def test_other_decisions_leave_the_model_in_use(maintainer, handbook):
    correct(maintainer, handbook)
    learn()
    correct(maintainer, handbook[:2])
    batch = correct(maintainer, [make_item(99)])
    undo(maintainer, list(Decision.objects.filter(batch=batch)))
    assert current_classifier().version == model_report().version != SHIPPED


@pytest.mark.parametrize("undone", [False, True])
def test_a_model_of_the_first_release_is_used_while_its_decisions_stand(maintainer, handbook, undone):
    undo(maintainer, list(Decision.objects.filter(batch=correct(maintainer, handbook, "new_content"))))
    correct(maintainer, handbook)
    learn()
    Training.objects.update(learned_from={})
    if undone:
        undo(maintainer, [handbook[0].decisions.last()])
    import_module("triage.migrations.0007_training_learned_from").fill_learned_from(apps, None)
    assert (current_classifier().version == SHIPPED) is undone


def test_with_too_few_decisions_nothing_starts_and_the_model_stays(client, maintainer, handbook):
    correct(maintainer, handbook)
    learn()
    Item.objects.filter(number__gt=9).update(gone="deleted")
    theirs = [make_item(n, repo="ROCm/rocm-systems", title=f"Typo in the docs on {t}") for n, t in enumerate(TOPICS, 1)]
    correct(maintainer, theirs, "not_docs")
    why_not = "Learning starts at 10 decided categories, and there are 9. Out-of-scope items (12) do not count."

    token = Token.objects.issue(maintainer, "tests")
    answer = client.post("/api/v1/model/retrain", headers={"Authorization": f"Bearer {token}"}).json()
    assert (answer["retraining"], answer["why_not_retrain"]) == (False, why_not)
    client.force_login(maintainer)
    page = client.post("/model/retrain", follow=True).text
    assert why_not in page
    assert "Training starts" not in page
    assert not is_requested("learn")
    learn()
    assert said_of("Lorebook: occupancy") is Category.MAINTENANCE


def test_decisions_that_were_taken_back_and_made_again_are_learned_again(maintainer, handbook):
    for category in ("maintenance", None, "maintenance"):
        correct(maintainer, handbook, category)
        learn()
    assert said_of("Lorebook: occupancy") is Category.MAINTENANCE


@pytest.fixture
def reports():
    """Reports of every kind."""
    threads = [one.thread for one in check_examples()][::3]
    return [make_item(number, title=one.title, body=one.body) for number, one in enumerate(threads, 101)]


def test_a_slip_in_bulk_is_not_adopted(client, maintainer, reports):
    correct(maintainer, reports)
    learn()
    assert current_classifier().version == SHIPPED
    assert "Left out 20 decisions for Maintenance, which look like a slip in bulk." in client.get("/model").text


def test_a_slip_among_good_decisions_changes_nothing(maintainer, handbook, reports):
    correct(maintainer, handbook)
    learn()
    version = current_classifier().version
    correct(maintainer, reports)
    learn()
    assert current_classifier().version == version != SHIPPED
    assert Training.objects.first().decisions == len(handbook)


def test_a_model_that_learned_a_slip_is_retired_at_the_next_training(maintainer, reports, monkeypatch):
    correct(maintainer, reports[:10], "syntax_error")
    with monkeypatch.context() as patch:
        patch.setattr("triage.classify.bulk_mistakes.find_bulk_mistakes", lambda *_: set())
        patch.setattr("triage.queries.learning.LEARNING_VERSION", 1)
        learn()
    assert current_classifier().version != SHIPPED
    learn()
    assert current_classifier().version == SHIPPED
    assert model_report().why_retired == "It had learned from what looks like a slip in bulk."


def test_a_model_that_is_worse_on_the_standard_examples_is_not_adopted():
    shipped = Classifier.load().model
    lessons = [TrainingExample.of(replace(one, category=Category.NOT_DOCS)) for one in check_examples()]
    trial = try_learning(shipped, lessons, [predict(shipped, lesson) for lesson in lessons])
    assert trial.objection == "It did worse on the standard examples."


@pytest.mark.parametrize(
    ("last_title", "objection"),
    [
        ("The guide is unclear on queues", "It did worse on the decisions that were held out."),
        (
            "My program segfaults and crashes on Ubuntu",
            "It hid more documentation among the decisions that were held out.",
        ),
    ],
)
def test_a_model_that_is_worse_on_held_out_decisions_is_not_adopted(maintainer, last_title, objection, monkeypatch):
    """No pattern joins these answers, and the model in use is on record as having got them all right."""
    monkeypatch.setattr("triage.classify.bulk_mistakes.find_bulk_mistakes", lambda *_: set())
    titles = [*(f"The guide is unclear on {topic}" for topic in TOPICS), last_title]
    items = [make_item(number, title=title) for number, title in enumerate(titles, 1)]
    answers = {item: list(Category)[item.number % 5] for item in items}
    for item, category in answers.items():
        correct(maintainer, [item], category)
    in_use = Training.objects.create(
        base=SHIPPED,
        version=SHIPPED,
        weights=Classifier.load().model.to_bytes(),
        held_out={item.id: category for item, category in answers.items()},
        **dict.fromkeys(("decisions", "right_before", "right_after"), len(answers)),
    )
    learn()
    assert Training.objects.first().objection == objection
    assert model_report().learned == in_use


def test_learning_what_is_noise_hides_no_more_documentation():
    """Most reports in this jargon are noise, but nothing tells them from the few that are not."""
    shipped, source = Classifier.load().model, load_sources()[HIP]
    threads = [Thread(repo=HIP, kind="issue", title=f"Lorebook page unclear: {topic}") for topic in TOPICS]
    answers = [Category.CLARIFICATION] + [Category.NOT_DOCS] * (len(TOPICS) - 1)
    lessons = [
        TrainingExample.of(Example(thread, source, answer)) for thread, answer in zip(threads, answers, strict=True)
    ]
    before = [predict(shipped, lesson) for lesson in lessons]
    assert before[0] is Category.CLARIFICATION
    assert predict(adapt(shipped, lessons[1:]), lessons[0]) is Category.NOT_DOCS
    assert try_learning(shipped, lessons, before).held_out[0] is Category.CLARIFICATION


def test_another_components_items_are_not_learned(maintainer):
    theirs = [make_item(n, repo="ROCm/rocm-systems", title=f"Typo in the docs on {t}") for n, t in enumerate(TOPICS, 1)]
    correct(maintainer, theirs, "not_docs")
    learn()
    assert current_classifier().version == SHIPPED


def test_an_upgrade_learns_again_on_top_of_the_new_shipped_model(maintainer, handbook):
    correct(maintainer, handbook)
    learn()
    Training.objects.update(base="older", stamp="older")
    Job.objects.all().delete()
    assert current_classifier().version == SHIPPED
    assert Job.objects.get(name="learn").due_at
    assert model_report().why_retired == UPGRADED
    learn()
    assert said_of("Lorebook: occupancy") is Category.MAINTENANCE


def test_the_page_and_the_api_count_each_items_last_word(client, maintainer, handbook):
    correct(maintainer, handbook[:4])
    correct(maintainer, handbook[:1], "not_docs")
    correct(maintainer, handbook[1:2], None)
    answer = client.get("/api/v1/model").json()
    assert answer["overrulings"][-1] == {
        "category": "not_docs",
        "decided": 3,
        "overruled": 2,
        "mostly_to": "maintenance",
    }
    assert answer["version"] == SHIPPED
    assert len(answer["figures"]["issues"]["confusion"]) == 6
    page = client.get("/model", {"of": "pulls"}).text
    assert "2 of 3 (67%)" in page
    assert "Learning starts at 10 decided categories, and there are 3." in page
    assert client.get("/model", {"of": "other"}).status_code == 404


def test_only_a_maintainer_can_ask_for_training(client, maintainer, handbook):
    correct(maintainer, handbook)
    asked = Job.objects.filter(name="learn", due_at__isnull=False)
    assert client.post("/model/retrain").status_code == 403
    assert client.post("/api/v1/model/retrain").status_code == 401
    assert not asked.exists()

    token = Token.objects.issue(maintainer, "tests")
    assert client.post("/api/v1/model/retrain", headers={"Authorization": f"Bearer {token}"}).json()["retraining"]
    asked.delete()
    client.force_login(maintainer)
    assert "Training has been asked for" in client.post("/model/retrain", follow=True).text
    assert asked.exists()
