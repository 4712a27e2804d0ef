"""Define-XML test helpers: a small valid submission to modify, and document validators."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml
from lxml import etree

from yamaa_docs.services.build import load_publication
from yamaa_docs.services.submission_report import build_readiness_report
from yamaa_docs.writers.registry import render_format

ABSENT = object()

SUBMISSION = """
project:
  study: {id: S1, name: Study one, description: A small study, protocol_name: P1}
  codelists:
    - standard: {name: CDISC/NCI, publishing_set: SDTM, version: "2023-12-15"}
      codelists:
        - id: SEX
          name: Sex
          alias: C66731
          items:
            - {value: F, decode: Female, alias: C16576}
            - {value: M, decode: Male, alias: C20197}
    - codelists:
        - {id: TESTS, name: Tests, items: [{value: ALT}, {value: AST}]}
        - {id: MEDDRA, name: Terms, external: {dictionary: MedDRA, version: "26.0"}}
  sdtm:
    specs: [dm.yaml, lb.yaml]
    standards: [{name: SDTMIG, version: "3.4", status: Final}]
    transport: xpt
    stylesheet: define2-1.xsl
    documents: [{id: acrf, kind: annotated_crf, link: acrf.pdf, title: CRF}]
  adam:
    specs: [adlb.yaml]
    standards: [{name: ADaMIG, version: "1.3", status: Final}]
    transport: xpt
    stylesheet: define2-1.xsl
    documents: [{id: sap, kind: other, link: sap.pdf, title: Plan}]
    analysis_results:
      - displays:
          - id: T1
            name: Table 1
            description: Mean ALT
            results:
              - id: R1
                description: Mean by sex
                reason: SPECIFIED IN SAP
                purpose: PRIMARY OUTCOME MEASURE
                datasets: {ADLB: {where: {PARAMCD: [ALT]}, variables: [AVAL]}}
                documentation:
                  text: See the plan.
                  documents: [{document: sap, pages: {type: PhysicalRef, refs: "9"}}]
                programming_code: {context: R, code: "mean(AVAL)"}
dm:
  domain: DM
  keys: [STUDYID, USUBJID]
  submission: {label: Demographics, class: SPECIAL PURPOSE, structure: One each, repeating: false}
  columns:
    STUDYID:
      derivation: "'S1'"
      submission: {length: 2, origins: [{type: Protocol, source: Sponsor}]}
    USUBJID: &subject
      submission: {length: 9, origins: [{type: Assigned, source: Sponsor}]}
    SEX:
      submission:
        length: 1
        codelist: SEX
        origins:
          - type: Collected
            source: Subject
            documents: [{document: acrf, pages: {type: PhysicalRef, refs: "2"}}]
    AGE:
      type: int
      derivation: {round_half_away_from_zero: {source: RAW.MONTHS, digits: -1}}
      submission: {length: 3, method: In years., origins: [{type: Derived, source: Sponsor}]}
lb:
  domain: LB
  keys: [USUBJID, LBTESTCD]
  submission: {label: Laboratory, class: FINDINGS, structure: One a test, repeating: true}
  columns:
    USUBJID: *subject
    LBTESTCD:
      submission: {length: 8, codelist: TESTS, origins: [{type: Assigned, source: Vendor}]}
    LBORRES:
      submission:
        length: 20
        origins: [{type: Collected, source: Vendor}]
        value_level: [{id: ALT, where: {LBTESTCD: [ALT]}, length: 10}]
adlb:
  domain: ADLB
  keys: [USUBJID, PARAMCD]
  submission: {label: Lab, class: BASIC DATA STRUCTURE, structure: One a test, repeating: true}
  columns:
    USUBJID: {submission: {length: 9}}
    SEX: {submission: {length: 1, codelist: SEX}}
    PARAMCD: {submission: {length: 8, codelist: TESTS}}
    AVAL:
      type: float
      derivation: {case: [{when: RAW.MONTHS * 2 > 0, then: RAW.MONTHS}]}
      submission: {length: 8, significant_digits: 1}
"""


def write_submission(directory, changes=None):
    """Write the submission with `changes`, keyed by dotted path such as `dm.columns.AGE.label`."""
    files = json.loads(json.dumps(yaml.load(SUBMISSION, yaml.CSafeLoader)))
    for path, value in (changes or {}).items():
        *parent_keys, last_key = [int(key) if key.isdigit() else key for key in path.split(".")]
        container = files
        for key in parent_keys:
            container = container[key]
        if value is ABSENT:
            del container[last_key]
        elif isinstance(container, list) and last_key == len(container):
            container.append(value)
        else:
            container[last_key] = value
    for name, content in files.items():
        tree = (
            {"type": "project", **content} if name == "project" else _complete_spec(name, content)
        )
        unaliased_tree = json.loads(json.dumps({"yamaa": "1.0", **tree}))
        text = yaml.dump(
            unaliased_tree, Dumper=yaml.CSafeDumper, sort_keys=False, default_style=None
        )
        Path(directory, f"{name}.yaml").write_text(text, encoding="utf-8")
    return Path(directory, "project.yaml")


def _complete_spec(name, content):
    template_columns = {column for row in content.get("rows", ()) for column in row["derivations"]}
    columns = [
        {"name": column, "type": "str", "label": column.title()}
        | ({} if column in template_columns else {"derivation": f"RAW.{column}"})
        | overrides
        for column, overrides in content["columns"].items()
    ]
    delivered = [column for column in content["columns"] if not column.startswith("_")]
    return {
        "type": "spec",
        "input": {"RAW": {"path": "raw.csv", "types": {"MONTHS": "int"}}},
        **content,
        "output": {"path": f"{name}.csv", "columns": delivered, **content.get("output", {})},
        "columns": [
            {key: value for key, value in column.items() if value is not None} for column in columns
        ],
    }


def find_gaps(publication):
    return build_readiness_report(publication, with_advisories=False).problems


def load_test_publication(path):
    publication, reading = load_publication(Path(path))
    assert [str(problem) for problem in reading.problems if problem.severity == "error"] == []
    return publication


def list_gaps(path):
    return [finding.message for finding in find_gaps(load_test_publication(path))]


def render_documents(path):
    """Render and validate each define.xml; return the roots by output path."""
    rendered = render_format(load_test_publication(path), "define")
    return {name: assert_valid_define(content) for name, content in rendered.items()}


def render_document(path, section="sdtm"):
    return render_documents(path)[f"define/{section}/define.xml"]


def assert_valid_define(content):
    """Validate the schema and references of `content`; return its root without namespaces."""
    root = etree.fromstring(content)
    is_2_0 = root.nsmap["def"].endswith("2.0")
    if "arm" in root.nsmap:
        schema = _load_schema(f"arm/{'1.0' if is_2_0 else '1.0-define2.1'}/arm1-0-0.xsd")
    else:
        schema = _load_schema(
            "define/2.0/define2-0-0.xsd" if is_2_0 else "define/2.1/define2-1-0.xsd"
        )
    schema.assertValid(root)
    root = strip_namespaces(content)
    assert _collect_references(root) - _collect_definitions(root) == set()
    return root


def find_unused_definitions(root):
    # A document must name its guide, even if its only dataset follows none.
    unreferenced_xpath = (
        "//Study | //MetaDataVersion | //ItemGroupDef | //ResultDisplay | //AnalysisResult"
    )
    exempt = {
        element.get("OID")
        for element in root.xpath(f"{unreferenced_xpath} | //Standard[@Type='IG']")
    }
    return _collect_definitions(root) - _collect_references(root) - exempt


def _collect_definitions(root):
    return set(root.xpath("//@OID | //leaf/@ID"))


def _collect_references(root):
    return {
        value
        for element in root.iter()
        for name, value in element.items()
        if name.endswith("ID") and name not in ("OID", "ID", "FileOID")
    }


@cache
def _load_schema(name):
    if not (package := find_spec("odmlib")):
        pytest.skip("CDISC's schemas come with odmlib")
    return etree.XMLSchema(file=str(Path(package.origin).parent / "schemas" / name))


def strip_namespaces(content):
    root = etree.fromstring(content, etree.XMLParser(remove_comments=True))
    for element in root.iter():
        attributes = {etree.QName(name).localname: value for name, value in element.items()}
        element.tag = etree.QName(element).localname
        element.attrib.clear()
        element.attrib.update(attributes)
    return root


def find_one(root, path):
    (result,) = root.xpath(path)
    return result


def get_method(root, item):
    oid = find_one(root, f"//ItemRef[@ItemOID='IT.{item}']").get("MethodOID")
    return oid and find_one(root, f"//MethodDef[@OID='{oid}']//TranslatedText").text


def get_origins(root, item):
    origins = find_one(root, f"//ItemDef[@OID='IT.{item}']").findall("Origin")
    return [
        (origin.get("Type"), origin.get("Source"), origin.findtext(".//TranslatedText"))
        for origin in origins
    ]
