from triage.github.page_size import FIRST_LOAD, PageSize

WEIGHT = 10


def after(*seconds, size=None):
    size = size or PageSize()
    for each in seconds:
        size.note_answer(size.threads(WEIGHT) * WEIGHT, each)
    return size.threads(WEIGHT)


def test_pages_follow_the_time_that_answers_take():
    assert [after(), after(0.1), after(2), after(4), after(8), after(8, 8)] == [40, 100, 80, 40, 20, 10]


def test_a_short_list_proves_nothing_about_a_long_one():
    size = PageSize()
    size.note_answer(5 * WEIGHT, 0.1)
    size.note_answer(5 * WEIGHT, 6)
    assert size.load == FIRST_LOAD


def test_a_slow_network_does_not_shrink_pages_to_nothing():
    assert after(*[6] * 30) == 8


def test_a_timeout_caps_the_size_for_a_day_however_quick_the_answers():
    size = PageSize()
    size.note_timeout(100 * WEIGHT)
    assert after(0.1, 0.1, 0.1, size=size) == 40
    size.limited_until -= 24 * 3600
    assert after(0.1, size=size) == 100


def test_a_timeout_of_a_small_request_is_soon_forgotten():
    size = PageSize()
    size.note_timeout(2 * WEIGHT)
    assert (size.threads(WEIGHT), after(*[0.1] * 6, size=size)) == (1, 100)
