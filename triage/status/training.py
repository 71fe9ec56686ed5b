"""Fit the model of acts to the written examples and to the labelled sentences of a folder of threads.

python -m triage.status.training FOLDER
"""

import argparse
import csv
import hashlib
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array
from sklearn.linear_model import LogisticRegression

from triage.sentences import sentences
from triage.status.model import DATA, SHIPPED, Act, ActModel, term_keys, term_value

STRENGTH = 6  # the inverse of regularisation
MIN_SENTENCES_PER_TERM = 2
SMOOTHING = 2  # sentences, spread over the acts, that each term is taken to have been seen in besides
MIN_TELLING = 0.1


class LabelledSentence(NamedTuple):
    said: str
    act: Act


def is_held_out(thread: str) -> bool:
    """Return whether `OWNER/NAME#NUMBER` is in the third of all threads that nothing is trained or tuned on."""
    return hashlib.sha256(thread.encode()).digest()[0] % 3 == 0


def read_threads(folder: Path) -> dict[str, dict[str, Any]]:
    lines = (line for path in sorted(folder.glob("*.jsonl")) for line in path.read_bytes().splitlines())
    return {f"{row['repo']}#{row['number']}": row for row in map(json.loads, filter(bytes.strip, lines))}


def written_sentences() -> list[LabelledSentence]:
    return [
        LabelledSentence(sentence.said, act)
        for act in Act
        for line in (DATA / "written" / f"{act}.txt").read_text(encoding="utf-8").splitlines()
        for sentence in sentences(line)
    ]


def real_sentences(folder: Path, labels: Path) -> list[LabelledSentence]:
    """Return the sentences that the labels name by their thread and checksum. All must be in the folder."""
    threads, found = read_threads(folder), []
    for label in csv.DictReader(labels.read_text(encoding="utf-8").splitlines()):
        if is_held_out(label["thread"]):
            raise ValueError(f"{label['thread']} is held out, and must not be trained on.")
        comments = threads.get(label["thread"], {}).get("comments", ())
        said = {checksum(each.said): each.said for comment in comments for each in sentences(comment["body"])}
        if label["sentence"] not in said:
            raise ValueError(f"{folder} lacks sentence {label['sentence']} of {label['thread']}.")
        found.append(LabelledSentence(said[label["sentence"]], Act(label["act"])))
    return found


def checksum(said: str) -> str:
    return f"{zlib.crc32(said.encode()):08x}"


def fit(examples: Sequence[LabelledSentence]) -> ActModel:
    """Fit a logistic regression in which telling terms are held back less, and rare acts count for more."""
    rows = [term_keys(example.said) for example in examples]
    keys, columns, counts = np.unique(np.concatenate(rows), return_inverse=True, return_counts=True)
    shared = counts >= MIN_SENTENCES_PER_TERM
    present = csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])))[:, shared]
    acts = np.array([list(Act).index(example.act) for example in examples])
    telling = _telling(present, acts)
    design = diags_array([term_value(row) for row in rows]) @ present @ diags_array(telling)
    emphasis = np.bincount(acts)[acts] ** -0.5
    regression = LogisticRegression(C=STRENGTH, max_iter=500).fit(design, acts, emphasis / emphasis.mean())
    weights = (regression.coef_ * telling).T
    return ActModel(keys[shared], weights.astype(np.float16), regression.intercept_.astype(np.float16))


def _telling(present: csr_array, acts: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return for each term the log of how much likelier it makes the act that it favours most."""
    counts = np.eye(len(Act))[acts].T @ present
    shares = counts.sum(axis=1, keepdims=True) / counts.sum()
    lift = (counts + SMOOTHING * shares) / (counts.sum(axis=0) + SMOOTHING) / shares
    telling: NDArray[np.float64] = np.log(lift.max(axis=0)).clip(MIN_TELLING)
    return telling


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="JSON Lines files with one thread a line")
    parser.add_argument("--labels", type=Path, default=DATA / "labels.csv")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    arguments = parser.parse_args()
    try:
        written, real = written_sentences(), real_sentences(arguments.folder, arguments.labels)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    model = fit([*written, *real])
    model.save(arguments.output)
    print(f"Learned {len(model.keys):,} terms from {len(written):,} written and {len(real):,} real sentences.")


if __name__ == "__main__":
    main()
