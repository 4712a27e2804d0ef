"""Compare Define-XML with CDISC's schemas, the engine's output and a real submission."""

import re
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.common import (
    BENCHMARKS,
    CORPUS,
    DM,
    EXAMPLE,
    PILOT3,
    SHARED,
    import_engine,
    needs_shared,
)
from tests.support.define_xml import (
    find_unused_definitions,
    list_gaps,
    render_documents,
    strip_namespaces,
)
from tests.support.wording_fixtures import load_fixtures
from yamaa_docs import build

WRITER_SPECIFIC_ATTRIBUTES = {"CreationDateTime", "SourceSystem", "SourceSystemVersion"}
ENGINE_TERM_PATTERN = re.compile(r"\btemplates?\b|\bthe run\b", re.IGNORECASE)
ENGINE_SUPPORTED_PROJECTS = [
    "schema-column-origins",
    "sdtm-suppdm-metadata",
    "sdtm-ta-sponsor-epoch",
]


def find_differences(expected, actual, ignored=WRITER_SPECIFIC_ATTRIBUTES, path=""):
    """Yield each element, attribute and text of `expected` that `actual` lacks or misorders."""
    path = f"{path}/{expected.tag}[{get_identity(expected)[1] or ''}]"
    for name, value in expected.items():
        if name not in ignored and actual.get(name) != value:
            yield f"{path}@{name}: {value!r}, not {actual.get(name)!r}"
    if not len(expected) and expected.text != actual.text:
        yield f"{path}: {expected.text!r}, not {actual.text!r}"
    remaining = iter(actual)
    for child in expected:
        counterpart = next(
            (
                candidate
                for candidate in remaining
                if get_identity(candidate) == get_identity(child)
            ),
            None,
        )
        if counterpart is None:
            yield f"{path}: no {get_identity(child)}"
            return
        yield from find_differences(child, counterpart, ignored, path)


def get_identity(element):
    return element.tag, element.get("OID") or element.get("ItemOID")


def test_comparison_detects_differences():
    expected = strip_namespaces('<a><b OID="1" x="1">text</b><b OID="2"/></a>')
    actual = strip_namespaces('<a><b OID="1" x="2">other</b></a>')

    assert len(list(find_differences(expected, actual))) == 3


@pytest.mark.parametrize(
    "path",
    [EXAMPLE, pytest.param(CORPUS, marks=[needs_shared, pytest.mark.slow])],
    ids=["example", "corpus"],
)
def test_documents_are_valid_without_unused_definitions(path):
    roots = render_documents(path)

    assert len(roots) >= (50 if path == CORPUS else 2)
    assert {
        name: find_unused_definitions(root)
        for name, root in roots.items()
        if find_unused_definitions(root)
    } == {}


@pytest.mark.slow
def test_every_operation_yields_valid_standalone_document(tmp_path):
    for number, fixture in enumerate(load_fixtures()):
        for root in render_documents(fixture.write(tmp_path / str(number))).values():
            methods = " ".join(root.xpath("//MethodDef//TranslatedText/text()"))
            assert find_unused_definitions(root) == set(), fixture.id
            assert " sheet" not in methods, fixture.id
            assert not ENGINE_TERM_PATTERN.search(methods), fixture.id


def test_minimal_spec_yields_valid_draft(tmp_path):
    (tmp_path / "dm.yaml").write_text(DM)

    (root,) = render_documents(tmp_path).values()

    assert find_unused_definitions(root) == set()
    assert root.get("Context") == "Other"
    assert root.xpath("//ItemDef/@Name") == ["USUBJID", "AGE"]
    assert root.xpath("//@Length | //Standard | //PDFPageRef | //Class | //Origin/@Source") == []


def test_odmlib_loads_example(tmp_path):
    loaders = pytest.importorskip("odmlib.define_loader")
    odm_loaders = pytest.importorskip("odmlib.loader")

    item_counts = {}
    for file in build(EXAMPLE, tmp_path, ["define"]).files:
        namespace = "http://www.cdisc.org/ns/def/v2.1"
        loader = odm_loaders.ODMLoader(loaders.XMLDefineLoader("define_2_1", ns_uri=namespace))
        loader.open_odm_document(str(file))
        item_counts[file.parent.name] = len(loader.MetaDataVersion().ItemDef)
        assert item_counts[file.parent.name] == file.read_bytes().count(b"<ItemDef ")

    assert item_counts == {"sdtm": 118, "adam": 135}


def test_example_has_no_findings():
    assert list_gaps(EXAMPLE) == []


def assert_contains_engine_output(directory):
    file = directory / "project.yaml"
    project = import_engine().project(file)
    project_fields = yaml.safe_load(file.read_text(encoding="utf-8"))
    project.run().save()
    actual = render_documents(file)
    for section in project_fields.keys() & {"sdtm", "adam", "send"}:
        project.submission(section).save()
        expected = strip_namespaces((directory / project_fields[section]["define"]).read_bytes())
        assert list(find_differences(expected, actual.pop(f"define/{section}/define.xml"))) == []
    assert actual == {}


@pytest.mark.engine
@pytest.mark.slow
def test_example_contains_engine_output(tmp_path):
    assert_contains_engine_output(shutil.copytree(EXAMPLE, tmp_path / "specs"))


@needs_shared
@pytest.mark.parametrize("name", ENGINE_SUPPORTED_PROJECTS)
@pytest.mark.engine
def test_public_project_contains_engine_output(name, tmp_path):
    assert_contains_engine_output(shutil.copytree(BENCHMARKS / name, tmp_path / name))


@needs_shared
@pytest.mark.engine
@pytest.mark.slow
def test_synthetic_study_contains_engine_output(tmp_path):
    generator_script = SHARED / "tools" / "make_study.py"
    subprocess.run([sys.executable, generator_script, tmp_path, "--datasets", "4"], check=True)

    assert_contains_engine_output(tmp_path)


@needs_shared
@pytest.mark.parametrize("name", ["schema-define-2-0", "schema-analysis-results"])
def test_newer_release_matches_except_measured_lengths(name):
    expected = strip_namespaces((BENCHMARKS / name / "expected" / "define.xml").read_bytes())
    for item in expected.xpath("//ItemDef[@DataType='text']"):
        del item.attrib["Length"]

    (actual,) = render_documents(BENCHMARKS / name / "project.yaml").values()

    assert list(find_differences(expected, actual)) == []
    assert len(list(actual.iter())) == len(list(expected.iter()))


def summarize_variables(root):
    """Return the order, type, key and terms of each variable, by dataset and variable name."""
    items = {item.get("OID"): item for item in root.iter("ItemDef")}
    codelists = {codelist.get("OID"): codelist for codelist in root.iter("CodeList")}
    summaries = {}
    for group in root.iter("ItemGroupDef"):
        for position, reference in enumerate(group.iter("ItemRef"), 1):
            item = items[reference.get("ItemOID")]
            bound_codelists = [codelists[oid] for oid in item.xpath("CodeListRef/@CodeListOID")]
            terms = (
                "*/@CodedValue | */Decode/*/text() | */@Dictionary | */@Version | .//Alias/@Name"
            )
            summaries[group.get("Name"), item.get("Name")] = {
                "order": position,
                "type": item.get("DataType"),
                "key": reference.get("KeySequence"),
                "terms": [codelist.xpath(terms) for codelist in bound_codelists],
            }
    return summaries


def read_pilot_spec(name):
    return yaml.safe_load((PILOT3 / f"{name.lower()}.yaml").read_text(encoding="utf-8"))


@needs_shared
def test_pilot_3_matches_submission_except_spec_differences():
    submitted = (SHARED / "reference" / "adam-pilot-3-define.xml").read_bytes()
    expected = summarize_variables(strip_namespaces(submitted))
    (actual,) = map(
        summarize_variables, render_documents(PILOT3 / "submission" / "project.yaml").values()
    )

    assert actual.keys() == expected.keys()
    assert len(actual) == 216
    differing = {
        attribute: [
            variable
            for variable in actual
            if actual[variable][attribute] != expected[variable][attribute]
        ]
        for attribute in ("order", "terms", "type", "key")
    }
    assert differing["order"] == differing["terms"] == []
    assert differing["type"] == [("ADADAS", name) for name in ("BASE", "CHG", "PCHG")]
    types = {column["name"]: column["type"] for column in read_pilot_spec("ADADAS")["columns"]}
    for dataset, name in differing["type"]:
        assert actual[dataset, name]["type"] == types[name] == "float"
    # Every spec has other `keys` than were submitted, if only by starting with STUDYID.
    for dataset in {dataset for dataset, _ in differing["key"]}:
        names_by_key = {
            summary["key"]: name
            for (owner, name), summary in actual.items()
            if owner == dataset and summary["key"]
        }
        assert [names_by_key[key] for key in sorted(names_by_key)] == read_pilot_spec(dataset)[
            "keys"
        ]
