from pathlib import Path

import pytest

from yamaa_docs.common.problems import Location
from yamaa_docs.describe.conventions import describe_node_conventions, list_conventions
from yamaa_docs.model import operations as op
from yamaa_docs.model.dataset import Lookup, Repeat
from yamaa_docs.model.formulas import Column
from yamaa_docs.prose.plain_text import render_plain_text

DATE = Column("ADT", "date")


def render_conventions(nodes):
    return list(map(render_plain_text, describe_node_conventions(nodes)))


def test_document_without_operations_has_only_general_conventions():
    topics = [convention.topic for convention in list_conventions([])]
    assert "Missing values" in topics
    assert "Study day" not in topics


def test_nodes_select_only_their_own_conventions():
    [convention] = render_conventions([op.StudyDay(DATE, DATE), DATE])
    assert convention.startswith("Study day: ")


def test_predicate_selects_among_the_entries_of_one_topic():
    date_flag, time_flag = (op.ImputationFlag(DATE, part, True) for part in ("date", "time"))
    [date_convention] = render_conventions([date_flag])
    [merged_convention] = render_conventions([date_flag, time_flag])
    assert "time imputation flag" not in date_convention
    assert merged_convention.startswith(date_convention)
    assert 'without seconds also gives "S"' in merged_convention


def test_odm_convention_states_the_scope_for_each_kind_of_row():
    [convention] = render_conventions([op.OdmItem("ODM", "IT.SEX", (), (), (), None)])
    assert "all the records with this row's keys where there is one row for each" in convention
    assert "the records of this row's group" in convention
    assert "the same occurrence of the item group" in convention


@pytest.mark.parametrize(
    ("fields", "reads_one_record"),
    [
        ({"match": op.Match(())}, True),
        ({"match": op.Match(()), "paired_with": "DM"}, False),
        ({"repeat": Repeat(Column("COUNT", "int"), "INDEX")}, False),
        ({}, False),
    ],
)
def test_two_matches_stop_only_a_lookup_of_one_record(fields, reads_one_record):
    lookup = Lookup("DOSES", "EX", **fields, at=Location(Path("spec.yaml")))
    assert ("two matches stop" in "".join(render_conventions([lookup]))) is reads_one_record
