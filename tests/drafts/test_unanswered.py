from tests.support import post, thread
from triage.drafts.unanswered import MAX_POSTS_READ, Silence
from triage.sources import Source
from triage.status import Conversation
from triage.status.speech_acts import statements


def test_a_long_thread_gives_its_first_request_and_its_reminder_from_a_few_posts():
    request = post("ana", "@reporter Could you please tell us which page you mean?", days=4)
    reminder = post("ana", "@reporter Could you please send the link to the page?", days=-4)
    between = (post("ana", f"Build {number} is green.", days=3 - number / 100) for number in range(100))
    conversation = Conversation(thread(1, comments=(request, *between, reminder)), Source(repo="a/b", project="P"))
    statements.cache_clear()
    silence = Silence.of(conversation)
    assert (silence.request, silence.reminded, silence.since) == (request, True, reminder.created_at)
    assert statements.cache_info().misses == MAX_POSTS_READ
