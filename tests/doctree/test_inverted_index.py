import numpy as np
import pytest

from triage.doctree.inverted_index import Postings, Scale, entries_of, terms_of

UNITS = ["drum belt", "drum gear", "drum", "lever gear", "lever spring"]
POSTINGS = Postings([entries_of(UNITS[:3]), entries_of(UNITS[3:])], [3, 2])
SCALES = [Scale(np.array([0, 0, 0, 1, 1]), 0.5, 10), Scale(np.arange(5), 1.0, 10)]


def query(text):
    return dict.fromkeys(terms_of(text), 1.0)


def test_a_word_speaks_for_its_whole_group_and_more_for_its_own_unit():
    in_group, in_unit = POSTINGS.likelihood(query("belt"), SCALES)
    assert in_group[0] == in_group[1] == in_group[2] > 0 == in_group[3] == in_group[4]
    assert np.flatnonzero(in_unit).tolist() == [0]


@pytest.mark.parametrize("text", ["", "zeppelin"])
def test_a_query_with_no_known_word_scores_nothing(text):
    assert not np.any(POSTINGS.likelihood(query(text), SCALES))
    assert not POSTINGS.nearby(terms_of(text), np.arange(5), 1).any()


def test_a_word_counts_once_for_each_unit_within_reach():
    scores = POSTINGS.nearby(terms_of("drum"), np.array([0, 10, 20, 30, 40]), 10)
    assert (scores / scores[0]).tolist() == [1, 1, 1, 1, 0]
