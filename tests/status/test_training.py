import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage.status.model import DATA, Act, ActModel, shipped_model
from triage.status.training import checksum, fit, is_held_out, real_sentences, written_sentences

SAID = "The gremlins have left."
TRAINED, HELD_OUT = (
    next(name for number in range(1, 99) if is_held_out(name := f"acme/manual#{number}") == held)
    for held in (False, True)
)


def labelled(folder, name, said=SAID):
    repo, number = name.split("#")
    row = {"repo": repo, "number": int(number), "comments": [{"body": f"Hello.\r\n\r\n{SAID}"}]}
    (folder / "threads.jsonl").write_text(json.dumps(row) + "\r\n\r\n", encoding="utf-8-sig")
    (folder / "labels.csv").write_text(f"thread,sentence,act\n{name},{checksum(said)},works\n")
    return real_sentences(folder, folder / "labels.csv")


def test_a_model_learns_from_a_folder_and_survives_saving(tmp_path):
    fit([*written_sentences()[::10], *labelled(tmp_path, TRAINED) * 3]).save(tmp_path / "acts.npz")
    chances = ActModel.load(tmp_path / "acts.npz").chances(SAID)
    assert max(chances, key=chances.get) is Act.WORKS


def test_a_missing_sentence_and_a_held_out_thread_are_refused(tmp_path):
    with pytest.raises(ValueError, match=f"lacks sentence .* of {TRAINED}"):
        labelled(tmp_path, TRAINED, "Something else.")
    with pytest.raises(ValueError, match="is held out"):
        labelled(tmp_path, HELD_OUT)


def test_no_shipped_label_is_of_a_held_out_thread():
    threads = {label["thread"] for label in csv.DictReader((DATA / "labels.csv").read_text().splitlines())}
    assert threads and not any(map(is_held_out, threads))


def test_the_shipped_model_has_learned_the_written_examples():
    examples = written_sentences()
    assert sum(shipped_model().chances(said)[act] > 0.5 for said, act in examples) > 0.95 * len(examples)


@given(st.text(max_size=200))
def test_any_text_gets_chances_that_sum_to_one(text):
    assert sum(shipped_model().chances(text).values()) == pytest.approx(1)
