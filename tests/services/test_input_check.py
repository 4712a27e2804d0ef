"""`check --inputs`: missing and unused fields, and no record in any message."""

import pytest
from pyarrow import parquet, table

from tests.support.common import DM, EXAMPLE, run_cli, write_files


def check_inputs(tmp_path, content, spec=DM, file_name="raw.csv"):
    write_files(tmp_path, {"dm.yaml": spec.replace("raw.csv", file_name), file_name: content})
    return run_cli("check", "--inputs", tmp_path)


def test_unused_fields_are_hints(tmp_path):
    result = check_inputs(tmp_path, b'\xef\xbb\xbfSUBJECT,AGE,"Weight, kg",SEX\r\n\xff,"')
    assert result.exit_code == 0
    assert "hint: raw.csv has 2 fields that nothing uses: Weight, kg, SEX\n" in result.stderr


def test_missing_field_is_an_error_at_its_rule(tmp_path):
    result = check_inputs(tmp_path, "SUBJECT,Age\n")
    assert result.exit_code == 1
    assert "dm.yaml:15:5: raw.csv has no field AGE; did you mean Age?" in result.stderr


def test_files_are_not_read_without_the_option(tmp_path):
    assert run_cli("check", write_files(tmp_path, {"dm.yaml": DM})).exit_code == 0
    result = run_cli("check", "--inputs", tmp_path)
    assert result.exit_code == 1 and "the file was not found" in result.stderr


@pytest.mark.parametrize(
    "content",
    [
        "S001,SECRET\nS002,SECRET\n",
        "SECRET,AGE,AGES\n",
        "SECRET,SUBJECT,AGE,63\n",
        "SUBJECT;AGE\nSECRET;63\n",
        "SECRET\t63\n",
        "SUBJECT;AGE\rSECRET;63\r",
        'SUBJECT,AGE,"NOTE\nSECRET,63,x"\n',
        "\nSECRET,63\n",
        "SECRET,63\n".encode("utf-16"),
        b"SECRET" * 400_000,
    ],
    ids=range(10),
)
def test_no_record_is_printed(content, tmp_path):
    result = check_inputs(tmp_path, content)
    assert "raw.csv" in result.stderr
    assert "SECRET" not in result.output and "AGES" not in result.output


def test_parquet_schema_is_compared(tmp_path):
    parquet.write_table(table({"SUBJECT": ["SECRET"], "SEX": ["F"]}), tmp_path / "source")
    result = check_inputs(tmp_path, (tmp_path / "source").read_bytes(), file_name="raw.parquet")
    assert "raw.parquet has no field AGE" in result.stderr
    assert "1 field that nothing uses: SEX" in result.stderr and "SECRET" not in result.output


def test_damaged_parquet_file_is_an_error(tmp_path):
    result = check_inputs(tmp_path, "SECRET,63\n", file_name="raw.parquet")
    assert result.exit_code == 1 and "not a valid Parquet file" in result.stderr


def test_record_number_is_not_required_in_the_file(tmp_path):
    spec = DM.replace("RAW: raw.csv", "RAW: {path: raw.csv, ordinal: AGE}")
    result = check_inputs(tmp_path, "SUBJECT\n", spec)
    assert result.exit_code == 0 and "raw.csv" not in result.stderr


def test_example_study_has_every_field():
    result = run_cli("check", "--inputs", EXAMPLE)
    assert result.exit_code == 0 and "nothing uses: RANDNO\n" in result.stderr
