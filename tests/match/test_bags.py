import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from triage.match.bags import Rarity, Vectors, bag_of, count_shared, count_words, pack, unpack

BAGS = st.lists(st.integers(0, 30) | st.integers(0, 2**32 - 1), max_size=20).map(bag_of)


@given(st.lists(BAGS, max_size=5))
def test_bags_come_back_as_they_were_packed(bags):
    assert [bag.tolist() for bag in unpack(pack(bags))] == [bag.tolist() for bag in bags]


def test_the_index_gives_the_same_cosines_as_the_direct_comparison():
    query, *bags = (bag_of(count_words(text)) for text in ("wait for a queue", "", "queue wait", "queue size", "image"))
    rarity = Rarity(bags)
    direct = rarity.similarities(query, bags)
    assert np.allclose(direct, Vectors(bags, rarity).similarities(query))
    assert np.allclose(direct[[0, 1, 3]], [0, 1, 0])
    assert 0 < direct[2] < 0.5


def test_a_hyphen_does_not_make_another_word():
    assert count_shared(bag_of(count_words("sub-groups")), bag_of(count_words("Subgroup"))) == 1
