"""The row of a working variable that is written out in the rules of all its users."""

from ..analysis.simplification.working_variables import MAX_LISTED_USERS, ROW_FILTER, Elision
from ..prose.tree import InlineContent, Prose, build_note, build_sentence, join_with_conjunction
from .links import LinkFactory


def describe_elision(elision: Elision, links: LinkFactory) -> Prose:
    users: list[InlineContent] = [
        "the row filter" if name == ROW_FILTER else links.get_variable_link(name)
        for name in elision.users[:MAX_LISTED_USERS]
    ]
    if len(elision.users) > MAX_LISTED_USERS:
        users.append("others")
    prose = build_sentence(t"written out in {join_with_conjunction(users)}")
    if elision.stops_before_filter:
        prose += build_note("computed before rows are filtered")
    return prose
