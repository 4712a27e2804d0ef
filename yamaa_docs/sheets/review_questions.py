"""The questions of the site's review form."""

from collections.abc import Iterable
from typing import Literal, NamedTuple


class ReviewQuestion(NamedTuple):
    topic: Literal["task", "data", "concern"]
    """Persisted in the site's review file."""
    text: str


_TASK_QUESTION = ReviewQuestion(
    "task", "The task is right: the rules say what this dataset should hold."
)
_DATA_QUESTION = ReviewQuestion("data", "The inputs and the output are right for this task.")


def build_review_questions(concerns: Iterable[str], shows_data: bool) -> list[ReviewQuestion]:
    """Return the standard questions, followed by one question for each of `concerns`.

    `shows_data` is whether the page displays all the inputs and the output.
    """
    questions = [_TASK_QUESTION, _DATA_QUESTION] if shows_data else [_TASK_QUESTION]
    return [*questions, *(ReviewQuestion("concern", concern) for concern in concerns)]
