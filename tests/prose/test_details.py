from yamaa_docs.prose.details import split_details
from yamaa_docs.prose.plain_text import render_plain_text
from yamaa_docs.prose.tree import (
    ListBlock,
    build_fragment,
    build_note,
    build_sentence,
    prefix_label,
)

PLAIN_RULE = build_sentence("copy X")
RULE_WITH_NOTE = build_sentence("take Y") + build_note("a tie stops the run")


def render_split(prose):
    return tuple(map(render_plain_text, split_details(prose)))


def test_notes_become_details():
    assert render_split(RULE_WITH_NOTE) == ("Take Y.", "A tie stops the run.")


def test_detail_of_list_items_keeps_their_labels():
    rules = {"a": RULE_WITH_NOTE, "b": PLAIN_RULE, "c": RULE_WITH_NOTE}
    items = tuple(prefix_label(label, rule) for label, rule in rules.items())
    assert render_split((ListBlock(items),)) == (
        "- a: Take Y.\n- b: Copy X.\n- c: Take Y.",
        "a and c: A tie stops the run.",
    )


def test_detail_of_every_list_item_has_no_label():
    items = tuple(prefix_label(label, RULE_WITH_NOTE) for label in "ab")
    assert render_split((ListBlock(items),))[1] == "A tie stops the run."


def test_detail_of_unlabelled_numbered_item_cites_its_number():
    prose = (ListBlock((PLAIN_RULE, RULE_WITH_NOTE), numbered=True),)
    assert render_split(prose)[1] == "Line 2: A tie stops the run."


def test_list_inside_a_note_stays_with_the_note():
    conditions = ListBlock((build_fragment("A is 1"), build_fragment("B is 2")))
    prose = PLAIN_RULE + build_note("missing if:", conditions)
    assert render_split(prose) == ("Copy X.", "Missing if:\n- A is 1\n- B is 2")


def test_line_number_merges_with_the_outer_label():
    lines = (ListBlock((PLAIN_RULE, RULE_WITH_NOTE), numbered=True),)
    items = (prefix_label("On a rows", lines), prefix_label("On b rows", PLAIN_RULE))
    assert render_split((ListBlock(items),))[1] == "On a rows, line 2: A tie stops the run."
