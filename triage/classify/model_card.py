"""What a model says of itself: what it learned from, and how well it did."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel

from triage.vocabulary import Category

Share = Annotated[float, AfterValidator(lambda share: round(share, 3))]

GROUPS = {
    "issues": "Issues",
    "issues_followed_up": "The same, with comments and fixes",
    "pulls": "Pull requests",
    "pulls_diff_hidden": "The same, diff hidden",
    "pulls_files_hidden": "The same, files hidden too",
    "pulls_without_mirror": "Retold pull requests, no diff",
}


class LabelFigures(BaseModel):
    category: Category
    precision: Share
    recall: Share
    f1: Share
    count: int


class Band(BaseModel):
    """The labels given with a confidence from `low` up to `high`, and how many of them were right."""

    low: float
    high: float
    count: int
    confidence: Share
    exact: Share
    acceptable: Share


class Figures(BaseModel):
    count: int
    macro_f1: Share
    acceptable: Share  # the label is the answer or its runner-up
    docs_kept: Share
    docs_kept_or_doubted: Share
    noise_dropped: Share
    sure_share: Share
    sure_acceptable: Share
    doubtful_share: Share
    labels: list[LabelFigures]
    confusion: list[list[int]]  # a row per answer and a column per label given, both in the order of `labels`
    calibration: list[Band]


class Card(BaseModel):
    features: int = 0
    examples: int = 0
    written_examples: int = 0
    folds: int = 0
    figures: dict[str, Figures] = {}  # by the keys of GROUPS
