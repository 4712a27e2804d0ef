"""The recorded review state of a dataset, for the index and for the dataset's review form."""

from ...common.text import format_count
from ...review.sign_offs import find_sign_off_gaps, summarize_sign_offs
from ...review.status import ReviewState
from ...sheets.review_statuses import APPROVED, UNCOMPARED
from .views import ReviewSummaryView


def build_review_summary(state: ReviewState, dataset_name: str) -> ReviewSummaryView:
    statuses = list(map(state.get_status, state.list_subjects(dataset_name)))
    approved_count = statuses.count(APPROVED) + statuses.count(UNCOMPARED)
    request_count = state.count_open_requests(dataset_name)
    return ReviewSummaryView(
        is_signed_off=not find_sign_off_gaps(state, dataset_name),
        approvals=f"{approved_count} of {len(statuses)} approved",
        open_requests=format_count(request_count, "open request") if request_count else "",
        sign_offs=summarize_sign_offs(state, dataset_name),
    )
