"""The classifier: which one is in use, how good it is, and what it has learned."""

from datetime import datetime

from django.http import HttpRequest
from ninja import Router
from pydantic import BaseModel, Field

from triage.classify.model_card import Figures
from triage.queries.learning import Overruling, model_report
from triage.services import jobs

router = Router(tags=["Model"])


class TrainingOut(BaseModel, from_attributes=True):
    created_at: datetime
    version: str
    decisions: int
    right_before: int = Field(description="Held-out decisions that the model then in use got right")
    right_after: int
    adopted: bool
    objection: str = Field(description="Why it was not adopted")
    left_out: str = Field(description="Which decisions looked like a slip in bulk, and were not learned")


class ModelOut(BaseModel):
    version: str = Field(description="Of the model in use")
    shipped_version: str
    figures: dict[str, Figures] = Field(description="The shipped model's, cross-validated on model-labelled threads")
    decisions: int = Field(description="Items whose category a maintainer has confirmed or corrected")
    overrulings: list[Overruling] = Field(description="By the label that the classifier gave")
    trainings: list[TrainingOut] = Field(description="The latest, newest first")
    retraining: bool
    why_not_retrain: str | None
    why_retired: str | None = Field(description="Why the last learned model is out of use, if none has replaced it")


@router.get("/model", response=ModelOut)
def get_model(request: HttpRequest) -> ModelOut:
    """The classifier in use, its figures, and how often maintainers overrule it."""
    report = model_report()
    return ModelOut(
        version=report.version,
        shipped_version=report.shipped_version,
        figures=report.card.figures,
        decisions=report.decisions,
        overrulings=report.overrulings,
        trainings=[TrainingOut.model_validate(training) for training in report.trainings],
        retraining=report.retraining,
        why_not_retrain=report.why_not_retrain or None,
        why_retired=report.why_retired or None,
    )


@router.post("/model/retrain", response=ModelOut)
def retrain_model(request: HttpRequest) -> ModelOut:
    """Ask the workers to learn from the decided categories now. The answer does not wait for it.

    When there is nothing to learn, nothing starts: `retraining` is false, and `why_not_retrain` gives the reason.
    """
    if not model_report().why_not_retrain:
        jobs.request("learn")
    return get_model(request)
