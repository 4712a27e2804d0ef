"""Text lengths are measured from built datasets, and nothing else is taken from them."""

import shutil
import sys

import pytest

from tests.support.common import EXAMPLE, ROOT, import_engine
from tests.support.define_xml import (
    ABSENT,
    list_gaps,
    load_test_publication,
    render_document,
    write_submission,
)
from yamaa_docs.writers.registry import render_format

DM = "STUDYID,USUBJID,SEX,AGE\nS1,SECRET,F,\n"
LB = "USUBJID,LBTESTCD,LBORRES\nS,ALT,né\nS,AST,SECRETS\n"


def write_project(directory, changes=None, **data):
    for name, text in data.items():
        (directory / f"{name}.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return write_submission(directory, changes)


def get_lengths(root, *items):
    return [int(root.xpath(f"//ItemDef[@OID='IT.{item}']/@Length")[0]) for item in items]


def test_lengths_are_bytes_per_section_and_per_entry(tmp_path):
    root = render_document(write_project(tmp_path, dm=DM, lb="\ufeff" + LB.replace("\n", "\r\n")))

    assert get_lengths(root, "LB.USUBJID", "LB.LBORRES", "LB.LBORRES.ALT", "DM.AGE") == [6, 7, 3, 3]
    assert root.xpath("//ItemRef[@HasNoData]/@ItemOID") == ["IT.DM.AGE"]


def test_supplemental_dataset_is_measured_separately(tmp_path):
    root = render_document(write_project(tmp_path, {"lb.domain": "SUPPLB"}, dm=DM, lb=LB))

    assert get_lengths(root, "SUPPLB.USUBJID") == [1]


def test_declared_length_applies_without_transport(tmp_path):
    root = render_document(write_project(tmp_path, {"project.sdtm.transport": ABSENT}, lb=LB))

    assert get_lengths(root, "LB.LBORRES") == [20]


def test_undeclared_length_requires_data(tmp_path):
    changes = {"lb.columns.LBTESTCD.submission.length": ABSENT}

    assert "or build the dataset" in list_gaps(write_project(tmp_path, changes))[0]
    assert list_gaps(write_project(tmp_path, changes, lb=LB)) == []


def test_missing_value_marker_is_not_measured(tmp_path):
    root = render_document(
        write_project(tmp_path, {"lb.output": {"missing": "."}}, lb=LB.replace("né", "."))
    )

    assert root.xpath("//ItemRef[@HasNoData]/@ItemOID") == ["IT.LB.LBORRES.ALT"]


@pytest.mark.parametrize(
    ("comparator", "bound", "length"), [("LT", "10", 1), ("GE", "10", 3), ("NE", "10", 5)]
)
def test_entry_selects_rows_like_engine(comparator, bound, length, tmp_path):
    where = {"DAY": {"comparator": comparator, "values": [bound]}}
    changes = {
        "lb.columns.DAY": {"type": "int"},
        "lb.columns.LBORRES.submission.value_level.0.where": where,
    }
    data = "USUBJID,LBTESTCD,LBORRES,DAY\nA,ALT,x,9\nB,ALT,xxx,10\nC,ALT,xxxxx,\n"

    assert get_lengths(
        render_document(write_project(tmp_path, changes, lb=data)), "LB.LBORRES.ALT"
    ) == [length]


@pytest.mark.parametrize(
    "data", [LB + "SECRET\n", LB.encode("latin-1"), "USUBJID\nSECRET\n", "", b"\0SECRET"]
)
def test_invalid_file_is_reported_without_values(data, tmp_path):
    file = write_project(tmp_path, lb=data)

    (message,) = list_gaps(file)

    assert message.endswith("build the dataset again")
    assert "SECRET" not in message
    assert get_lengths(render_document(file), "LB.LBORRES") == [20]


def test_output_contains_no_data_values(tmp_path):
    rendered_files = render_format(
        load_test_publication(write_project(tmp_path, dm=DM, lb=LB)), "define"
    )

    assert b"SECRET" not in b"".join(rendered_files.values())


def test_parquet_is_measured(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    columns = {"USUBJID": ["S", "S"], "LBTESTCD": ["ALT", "AST"], "LBORRES": ["né", None]}
    parquet.write_table(arrow.table(columns), tmp_path / "lb.parquet")

    root = render_document(write_project(tmp_path, {"lb.output": {"path": "lb.parquet"}}))

    assert get_lengths(root, "LB.LBORRES", "LB.LBORRES.ALT") == [3, 3]


def test_missing_parquet_extra_reports_install_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    (tmp_path / "lb.parquet").write_bytes(b"PAR1")

    (message,) = list_gaps(write_project(tmp_path, {"lb.output": {"path": "lb.parquet"}}))

    assert message.endswith(f'pip install "{ROOT}[parquet]"')


SEX_RECODE = {"mapping": {"source": "RAW.SEX", "dict": {"Female": "M"}}}
NESTED_RECODE = {"mapping": {"source": "RAW.SEX", "dict": {"Male": "M"}, "unmapped": "F"}}


@pytest.mark.parametrize(
    ("changes", "data", "reason"),
    [
        ({}, DM.replace("S1,", "ZQ,"), "STUDYID has a value that its derivation cannot give"),
        ({}, DM.replace("S1,", ","), "STUDYID has a value that its derivation cannot give"),
        ({"dm.columns.SEX.derivation": SEX_RECODE}, DM, "SEX has a value that its derivation"),
        ({}, DM.replace(",F,", ",Z,"), "SEX has a value that its codelist or checks do not allow"),
        ({}, DM.replace("F,\n", "F,ZQ\n"), "AGE has a value that is not of type int"),
        ({}, DM.replace("SECRET", "ZQ-SECRET-1"), "USUBJID has a value of more than 9 characters"),
        ({}, "USUBJID,STUDYID,SEX,AGE\nSECRET,S1,F,\n", "its columns or their order differ"),
        ({}, "STUDYID,USUBJID,SEX,AGE,ZQ\nS1,SECRET,F,,\n", "its columns or their order differ"),
    ],
)
def test_stale_file_sets_no_length(changes, data, reason, tmp_path):
    file = write_project(tmp_path, changes, dm=data)

    (message,) = list_gaps(file)
    root = render_document(file)

    assert message.startswith(f"dm.csv is not the output of the current spec: {reason}")
    assert "SECRET" not in message and "ZQ" not in message
    assert (get_lengths(root, "DM.USUBJID"), root.get("Context")) == ([9], "Other")
    assert root.xpath("//@HasNoData") == []


def test_handler_of_nested_recode_is_not_stale(tmp_path):
    derivation = {"case": [{"when": "RAW.MONTHS > 1", "then": NESTED_RECODE}]}
    file = write_project(tmp_path, {"dm.columns.SEX.derivation": derivation}, dm=DM)

    assert get_lengths(render_document(file), "DM.USUBJID") == [6]


def test_empty_dataset_keeps_declared_lengths(tmp_path):
    file = write_project(tmp_path, lb="USUBJID,LBTESTCD,LBORRES\n")

    (message,) = list_gaps(file)

    assert message.startswith("LB has no rows in lb.csv") and "`has_no_data`" in message
    assert get_lengths(render_document(file), "LB.LBORRES", "LB.LBORRES.ALT") == [20, 10]


def test_empty_entry_is_reported_in_version_2_0(tmp_path):
    changes = {"project.sdtm.define_version": "2.0.0"}

    (message,) = list_gaps(write_project(tmp_path, changes, lb=LB.replace("S,ALT,né\n", "")))

    assert message.startswith("LB.LBORRES.ALT has no data")


def test_empty_generated_entry_has_no_data(tmp_path):
    changes = {
        "lb.rows": [
            {"id": code, "derivations": {"LBTESTCD": f"'{code}'", "LBORRES": f"RAW.{code}"}}
            for code in ("ALT", "AST")
        ],
        "lb.columns.LBORRES.submission.value_level": ABSENT,
    }

    root = render_document(write_project(tmp_path, changes, lb=LB.replace("S,ALT,né\n", "")))

    assert root.xpath("//ItemRef[@HasNoData]/@ItemOID") == ["IT.LB.LBORRES.ALT"]
    assert root.xpath("//ItemDef[@CommentOID]/@OID") == ["IT.LB.LBORRES.ALT"]


@pytest.mark.engine
@pytest.mark.slow
def test_engine_output_is_not_stale(tmp_path):
    file = shutil.copytree(EXAMPLE, tmp_path / "study") / "project.yaml"
    import_engine().project(file).run().save()

    (study,) = load_test_publication(file).studies

    assert [define.unmeasured_datasets for define in study.defines] == [(), ()]
    assert list_gaps(file) == []
