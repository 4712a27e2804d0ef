"""The table of idioms: special wording for patterns that the generic wording states indirectly.

Other modules reach an idiom only through `RenderContext.apply_idiom`, so deleting its entry
restores the generic wording. Of the idioms of one hook, the first that fits is used. Add an idiom
only if two independent specs need it.
"""

from typing import Any

from .. import hooks
from ..context import Idiom
from .collected_precision import describe_precision_test, match_precision_test
from .conditional_source import describe_conditional_source, match_conditional_source
from .first_row import (
    describe_first_row_choice,
    describe_first_row_test,
    match_first_row_choice,
    match_first_row_test,
)
from .indicator_variables import (
    describe_template_branches,
    describe_template_indicator,
    describe_template_window,
    match_template_branches,
    match_template_indicator,
    match_template_window,
)
from .record_existence import (
    describe_count_test,
    match_count_test,
)

IDIOMS: tuple[Idiom[Any, Any, Any], ...] = (
    Idiom(hooks.CONDITION, match_count_test, describe_count_test),
    Idiom(hooks.CONDITION, match_precision_test, describe_precision_test),
    Idiom(hooks.BINARY_CHOICE, match_first_row_choice, describe_first_row_choice),
    Idiom(hooks.CONDITION, match_first_row_test, describe_first_row_test),
    Idiom(hooks.CONDITION, match_template_indicator, describe_template_indicator),
    Idiom(hooks.INLINED_OPERAND, match_conditional_source, describe_conditional_source),
    Idiom(hooks.TEMPLATE_RULES, match_template_branches, describe_template_branches),
    Idiom(hooks.WINDOW_ROWS, match_template_window, describe_template_window),
)
