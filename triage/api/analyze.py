from django.http import HttpRequest
from ninja import Router
from ninja.errors import HttpError

from triage.api import limits
from triage.api.access import ONLY_READS, user_of
from triage.api.errors import Invalid
from triage.git.mirror import MirrorError
from triage.services.analysis.text_input import TextAnalysis, TextInput, TextInputError, analyze_text_input

router = Router(tags=["Analysis"])


@router.post("/analyze", response=TextAnalysis, auth=ONLY_READS)
def analyze_text(request: HttpRequest, unfiled: TextInput) -> TextAnalysis:
    """The category and places of text that has not been filed. It stores nothing, and fetches no mirror."""
    user = user_of(request)
    (limits.ANALYSES if user else limits.ANONYMOUS_ANALYSES).spend(request, user)
    try:
        return analyze_text_input(unfiled)
    except TextInputError as error:
        field, _, fault = str(error).partition(": ")
        raise Invalid({field: fault}) from None
    except MirrorError as error:
        raise HttpError(503, "The mirror of these docs cannot be read. The next sync repairs it.") from error
