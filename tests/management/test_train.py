import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from triage.classify import Classifier
from triage.classify.corpus import Example, check_examples
from triage.classify.evaluation import cross_validate, figures
from triage.classify.model import SHIPPED, Model, ModelError
from triage.records import Thread
from triage.vocabulary import Category

REPO = "KhronosGroup/SYCL-Docs"


@pytest.fixture
def corpus(tmp_path, sources, monkeypatch):
    monkeypatch.setattr("triage.management.base.prepare", lambda: None)
    (tmp_path / "threads").mkdir()
    threads, answers = [], []
    for number, one in enumerate(check_examples(), 1):
        threads.append({"repo": REPO, "number": number, "kind": "issue", "title": one.thread.title, "body": None})
        answers.append({"repo": REPO, "number": number, "category": one.category, "also": None})
    write(tmp_path / "threads/all.jsonl", threads)
    write(tmp_path / "answers.jsonl", answers)
    return tmp_path


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def train(corpus, *more):
    call_command("train", corpus, "--output", corpus / "model.npz", "--folds", "2", *more, stdout=io.StringIO())
    return (corpus / "model.npz").read_bytes()


def test_training_again_gives_the_same_bytes_whatever_the_line_endings(corpus):
    first = train(corpus)
    answers = corpus / "answers.jsonl"
    answers.write_bytes(b"\xef\xbb\xbf" + answers.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert train(corpus) == first
    trained = Classifier.load(corpus / "model.npz")
    assert trained.model.card.figures["issues"].count == 60
    assert trained.version != Classifier.load().version


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ({"repo": REPO, "number": 1, "category": "typo"}, "answers.jsonl, line 1: category"),
        ({"repo": REPO, "number": 999, "category": "not_docs"}, "#999 has an answer, but is not in threads/"),
    ],
)
def test_a_bad_answer_is_named_and_nothing_is_written(corpus, answer, words):
    write(corpus / "answers.jsonl", [answer])
    with pytest.raises(CommandError, match=words):
        train(corpus)
    assert not (corpus / "model.npz").exists()


def test_a_missing_mirror_stops_training(corpus):
    shas = {"base_sha": "a" * 40, "head_sha": "b" * 40}
    write(corpus / "threads/pulls.jsonl", [{"repo": REPO, "number": 1, "kind": "pull", "title": "Fix", **shas}])
    with pytest.raises(CommandError, match=f"--clone {REPO}=GIT_DIR"):
        train(corpus)


def test_copies_of_a_thread_do_not_leak_across_folds():
    checks, random = check_examples(), np.random.default_rng(0)
    nonsense = [" ".join("".join(random.choice(list("bcdfgk"), 7)) for _ in range(5)) for _ in range(30)]
    copies = [
        Example(Thread(repo=REPO, kind="issue", title=prefix + title), checks[0].source, list(Category)[number % 5])
        for number, title in enumerate(nonsense)
        for prefix in ("", "Backport: ", "[2020] ", "Again ")
    ]
    assert figures(cross_validate(copies, checks, folds=3)["issues"]).acceptable < 0.5


def test_the_shipped_file_is_small_and_holds_only_numbers_and_figures():
    arrays = np.load(SHIPPED, allow_pickle=False)
    assert SHIPPED.stat().st_size < 1_000_000
    assert {name: arrays[name].dtype.name for name in arrays} == {
        "keys": "uint32",
        "rarity": "float16",
        "weights": "float16",
        "card": "uint8",
    }
    assert Classifier.load().model.card.figures["pulls"].count > 1000


def test_other_files_are_refused():
    empty = io.BytesIO()
    zipfile.ZipFile(empty, "w").close()
    for data in (b"", pickle.dumps({}), empty.getvalue(), SHIPPED.read_bytes()[:5000]):
        with pytest.raises(ModelError, match="not a model file"):
            Model.from_bytes(data)


def test_a_model_for_other_clues_is_refused(monkeypatch):
    monkeypatch.setattr("triage.classify.model.FEATURES_VERSION", -1)
    with pytest.raises(ModelError, match="another version"):
        Classifier.load()
