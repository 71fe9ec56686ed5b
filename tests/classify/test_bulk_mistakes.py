from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support import HIP, NOW
from triage.classify import Classifier
from triage.classify.bulk_mistakes import find_bulk_mistakes
from triage.classify.corpus import Example, check_examples
from triage.classify.training import TrainingExample
from triage.records import Thread
from triage.sources import load_sources
from triage.vocabulary import Category

MODEL = Classifier.load().model
RIGHT = check_examples()


def slips_in(examples, pause=timedelta(seconds=5)):
    times = [NOW + pause * position for position in range(len(examples))]
    return find_bulk_mistakes(MODEL, [TrainingExample.of(example) for example in examples], times)


def all_as(category, examples):
    return [replace(example, category=category) for example in examples]


def test_right_decisions_are_no_slip():
    assert not slips_in(RIGHT)


@pytest.mark.parametrize("category", Category)
@pytest.mark.parametrize("step", [1, 3, 7])
def test_a_slip_of_any_category_and_size_is_found_whole(category, step):
    slip, good = all_as(category, RIGHT[::step]), [one for one in RIGHT if one.category != category]
    assert slips_in(good[:20] + slip + good[20:]) == set(range(20, 20 + len(slip)))


def test_a_slip_is_found_when_other_decisions_interrupt_it():
    slip = all_as(Category.MAINTENANCE, RIGHT[:20])
    mixed = [example for pair in zip(slip, RIGHT[20:40], strict=True) for example in pair]
    assert slips_in(mixed) == set(range(0, 40, 2))


def test_surprising_corrections_are_no_slip_when_they_are_few_or_far_apart():
    surprising = all_as(Category.MAINTENANCE, RIGHT[:20])
    assert not slips_in(surprising[:2])
    assert not slips_in(surprising, pause=timedelta(days=1))


def test_correcting_one_mistake_again_and_again_is_no_slip():
    packages = ["sphinx", "jinja2", "urllib3", "requests", "pygments", "certifi"]
    threads = [Thread(repo=HIP, kind="pull", title=f"Bump {name} from 1.2 to 1.3 in /docs") for name in packages]
    habit = [Example(thread, load_sources()[HIP], Category.NEW_CONTENT) for thread in threads]
    assert slips_in(habit[:4])
    assert not slips_in(habit)


def test_a_rule_for_one_topic_is_no_slip_whatever_the_model_had_said():
    reports = [one for one in RIGHT if one.category is not Category.MAINTENANCE][::5]
    on_topic = [replace(one, thread=replace(one.thread, title=f"{one.thread.title} (lorebook)")) for one in reports]
    assert slips_in(all_as(Category.MAINTENANCE, reports))
    assert not slips_in(all_as(Category.MAINTENANCE, on_topic))
