"""The labels of the review columns and states. A returned workbook holds them."""

APPROVED = "Approved"
CHANGE_REQUESTED = "Change requested"
LAPSED = "Changed since approval"
UNCOMPARED = "Approved, sources not compared"

CLOSE = "Close"
REOPEN = "Reopen"

STATUS_TITLE = "Review status"
DECISION_TITLE = "Your decision"
COMMENT_TITLE = "Reviewer comment"
