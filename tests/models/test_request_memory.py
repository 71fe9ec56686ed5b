from itertools import count

from triage.models.request_memory import once_a_request, only_reading


def test_a_result_is_kept_only_within_one_reading_request():
    numbers = count()
    ask = once_a_request(lambda name: next(numbers))
    with only_reading():
        assert [ask("a"), ask("b"), ask("a")] == [0, 1, 0]
    with only_reading():
        assert ask("a") == 2
    assert [ask("a"), ask("a")] == [3, 4]
