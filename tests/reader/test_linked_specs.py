"""The reader's queries about the specs on both sides of a `schema` link."""

from tests.support.common import DM, write_files
from yamaa_docs.reader.linked_specs import has_copied_columns, read_linked_schema
from yamaa_docs.reader.yaml_loader import YamlLoader

ADSL = """\
yamaa: "1.0"
type: spec
domain: ADSL
keys: [USUBJID]
input: {DM: {path: dm.csv, schema: dm.yaml}}
output: {path: adsl.csv, columns: [USUBJID]}
columns:
  - copy: {dataset: DM, columns: [USUBJID, AGE]}
"""


def test_linked_schema_includes_copy_sources_and_only_output_columns(tmp_path):
    write_files(tmp_path, {"dm.yaml": DM, "adsl.yaml": ADSL})
    schema = read_linked_schema(YamlLoader(), tmp_path / "adsl.yaml")
    assert schema.files == [tmp_path / "dm.yaml", tmp_path / "adsl.yaml"]
    assert schema.column_types == {"USUBJID": "str"}


def test_copied_columns_are_detected_in_any_layer(tmp_path):
    write_files(tmp_path, {"dm.yaml": DM, "adsl.yaml": ADSL})
    assert not has_copied_columns(YamlLoader(), [tmp_path / "dm.yaml"])
    assert has_copied_columns(YamlLoader(), [tmp_path / "dm.yaml", tmp_path / "adsl.yaml"])
