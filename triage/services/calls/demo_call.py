"""The demo's last call and next topics, made once by the same services that a chair uses."""

from datetime import datetime

from triage.demo.script import SampleCall, moment
from triage.models import Repository
from triage.models.calls import Call
from triage.models.topics import CallOutcome, Topic, TopicEdit
from triage.services.calls.outcomes import NewOutcome, record_outcome
from triage.services.calls.topic_log import replay
from triage.services.calls.topics import add_note, add_topic
from triage.services.database.locks import writing
from triage.services.people import accounts

CALL_HOUR = 11


def hold_sample_call(repository: Repository, call: SampleCall, today: datetime) -> None:
    project, held_at = repository.project, moment(today, call.at, CALL_HOUR)
    with writing():
        if Topic.objects.filter(project=project).exists():
            return
        chair, items = accounts.named(call.chair), {item.number: item for item in repository.items.all()}
        for sample in call.topic:
            topic, _ = add_topic(chair, project, [items[number] for number in sample.items], sample.title)
            for note in sample.notes:
                add_note(chair, topic, note)
            if sample.outcome:
                record_outcome(chair, topic, NewOutcome.model_validate(sample.outcome))
        TopicEdit.objects.filter(topic__project=project).update(created_at=held_at)
        CallOutcome.objects.filter(project=project).update(created_at=held_at)
        Call.objects.create(project=project, user=chair, held_at=held_at)
        replay(Topic.objects.filter(project=project))
