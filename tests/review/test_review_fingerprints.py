"""A fingerprint changes if and only if the meaning of a rule or of a dependency changes."""

import json
from collections import defaultdict
from dataclasses import dataclass, fields, is_dataclass, make_dataclass
from typing import Literal, TypeAliasType, Union, get_args, get_origin, get_type_hints

import pytest

from tests.support.common import BENCHMARKS, DM, ROOT, needs_shared, write_files
from tests.support.review_scenarios import STUDY, ReviewScenario
from yamaa_docs import load
from yamaa_docs.model import operations as op
from yamaa_docs.model.dataset import DataFile, Dataset, Lookup, RowTemplate, Variable
from yamaa_docs.model.formulas import Column
from yamaa_docs.model.project import Function
from yamaa_docs.model.terminology import Codelist
from yamaa_docs.reader.producers import ProducerFinder
from yamaa_docs.reader.yaml_loader import YamlLoader
from yamaa_docs.review.fingerprint import serializer
from yamaa_docs.review.fingerprint.calculator import FingerprintCalculator
from yamaa_docs.review.fingerprint.calculator_v1 import FingerprintCalculatorV1
from yamaa_docs.review.fingerprint.scc import find_components
from yamaa_docs.review.fingerprint.schema_v1 import SCHEMA_V1, NodeSchema
from yamaa_docs.review.fingerprint.transitive_hash import HashNode, TransitiveHasher

PERSISTED_FORMAT_MESSAGE = (
    "Stored approvals depend on this. Do not change the expected value: follow the instructions "
    "in yamaa_docs/review/fingerprint/schema_v1.py."
)
SCALAR_TYPES = (str, int, float, bool, type(None))
CONTAINER_TYPES = (tuple, dict, frozendict)

MANUALLY_HASHED_FIELDS = {
    DataFile: "display_path",
    Dataset: "name model keys inputs lookups variables templates base filter output checks "
    "metadata annotations unknown",
    RowTemplate: "id driver group_by filter derivations unknown",
    Variable: "name type label derivation checks metadata value_level annotations",
}
"""The classes without a schema entry, whose fields `graph.py` or `serializer.py` reads by name."""

NEVER_OMITTED_KEYS = """
AllOf.conditions AllOrNone.variables AllowedValues.values AnyOf.conditions Arithmetic.operands
Arithmetic.operators Call.arguments Case.branches Cut.breaks Cut.labels DateText.forms
Extreme.sources FirstAvailable.sources IsoText.parts OneOf.values Output.columns Pivot.fields
Recode.pairs TextTemplate.parts Unique.variables Unknown.written ValueLevelEntry.where
WhereCondition.values
"""
"""The collections and texts that are empty in no meaningful spec."""


def compute_fingerprints(path, calculator_class=FingerprintCalculator):
    (study,) = load(path)
    calculator = calculator_class(study, ProducerFinder(YamlLoader(), study.directory, [study]))
    fingerprints = {}
    for name, dataset in study.datasets.items():
        fingerprints[name] = calculator.get_fingerprint((name, "dataset", ""))
        for variable_name in dataset.variables:
            fingerprints[f"{name}.{variable_name}"] = calculator.get_fingerprint(
                (name, "variable", variable_name)
            )
        for template_id in [template.id for template in dataset.templates] or [""]:
            fingerprints[f"{name}:{template_id}"] = calculator.get_fingerprint(
                (name, "template", template_id)
            )
    return fingerprints


def find_changed_fingerprints(tmp_path, *changes, files=STUDY):
    scenario = ReviewScenario(tmp_path, files)
    before = compute_fingerprints(scenario.specs)
    for change in changes:
        scenario.edit_spec(*change)
    after = compute_fingerprints(scenario.specs)
    return {name for name in before if before[name] != after.get(name)}


def split_union(annotation):
    if isinstance(annotation, TypeAliasType):
        return split_union(annotation.__value__)
    if get_origin(annotation) is Union:
        return [*split_union(member) for member in get_args(annotation)]
    return [annotation]


def get_compared_annotations(node_class):
    annotations = get_type_hints(node_class)
    return {field.name: annotations[field.name] for field in fields(node_class) if field.compare}


def find_reachable_types(*roots):
    """Return the types, other than scalars and containers, in the compared fields of `roots`."""
    reachable, pending = set(), list(roots)
    while pending:
        for annotation in split_union(pending.pop()):
            if annotation in (*SCALAR_TYPES, ...) or annotation in reachable:
                continue
            if annotation is op.Operation:
                pending += op.OPERATION_CLASSES
            elif get_origin(annotation) is Literal:
                pending += map(type, get_args(annotation))
            elif get_origin(annotation) in CONTAINER_TYPES:
                pending += get_args(annotation)
            else:
                reachable.add(annotation)
                if is_dataclass(annotation):
                    pending += get_compared_annotations(annotation).values()
    return reachable


def find_omittable_keys():
    """Return each `Tag.key` of the schema whose type allows an omitted value."""
    keys = set()
    for node_class, schema in SCHEMA_V1.items():
        annotations = get_compared_annotations(node_class)
        for attribute, key in schema.keys.items():
            types = {get_origin(member) or member for member in split_union(annotations[attribute])}
            if attribute in schema.omitted_values or types & {type(None), bool, *CONTAINER_TYPES}:
                keys.add(f"{schema.tag}.{key}")
    return keys


@pytest.fixture
def hash_values(tmp_path):
    (study,) = load(write_files(tmp_path, {"dm.yaml": DM}))
    return serializer.CanonicalSerializer(study.project, study.datasets["DM"]).hash_values


def test_version_1_fingerprints_are_pinned(tmp_path):
    actual = compute_fingerprints(ReviewScenario(tmp_path).specs, FingerprintCalculatorV1)
    expected = {
        "DM": "b5eb6ab95227b37c",
        "DM.AGE": "aba56193a2110979",
        "DM.SEX": "c225e1560ab13cdb",
        "DM:": "c7f82c77806c94c8",
        "ADSL": "d2def9b488bf192e-eb25a3f745c4fa09",
        "ADSL.OLDFL": "b6f511e42858df0d-87af94730f0d4bdc",
        "ADSL.SEXL": "ae29b8b6db5cdba7-aff45dea9badab16",
        "ADSL.TRTSDT": "865764e650c6c2bf-b87151bd24df5250",
        "ADVS": "b64a81f6ddaa6194",
        "ADVS.AVAL": "35bbae96f91e998b",
        "ADVS:height": "808b1f0181ceb2eb",
    }
    assert {name: actual[name] for name in expected} == expected, PERSISTED_FORMAT_MESSAGE


def test_version_2_fingerprints_are_pinned():
    """The release fixtures use every key of the schema."""
    fingerprints = [
        compute_fingerprints(ROOT / "tests" / "release_0_1" / name)
        for name in ("study", "unsupported")
    ]
    actual = serializer.hash_text(json.dumps(fingerprints, sort_keys=True))
    assert actual == "a4b571e880066e60", PERSISTED_FORMAT_MESSAGE


def test_schema_lists_every_reachable_class_and_field():
    reachable = find_reachable_types(Dataset, Codelist, Function)
    for node_class in reachable - MANUALLY_HASHED_FIELDS.keys():
        assert is_dataclass(node_class), (
            f"{node_class} is the type of a compared model field but not a model class. Declare it "
            "as one and add it to SCHEMA_V1: JSON would serialize a NamedTuple by position and an "
            "enum by value, without consulting the schema."
        )
        serializer.compile_schema(node_class)  # raises TypeError, with instructions
    assert SCHEMA_V1.keys() <= reachable


@pytest.mark.parametrize("node_class", MANUALLY_HASHED_FIELDS)
def test_manually_hashed_classes_have_no_unlisted_field(node_class):
    expected = set(MANUALLY_HASHED_FIELDS[node_class].split())
    assert get_compared_annotations(node_class).keys() == expected, (
        "Hash a new field in yamaa_docs/review/fingerprint/graph.py, but only where it is set, so "
        "that stored fingerprints do not change. Then update MANUALLY_HASHED_FIELDS."
    )


def test_schema_tags_and_keys_are_unique():
    assert len({schema.tag for schema in SCHEMA_V1.values()}) == len(SCHEMA_V1)
    for schema in SCHEMA_V1.values():
        assert len(set(schema.keys.values()) - {""}) == len(schema.keys), schema.tag


def test_release_fixtures_cover_every_key_both_present_and_omitted(monkeypatch):
    """Show that the stored approvals of the fixtures pin the whole serialized format."""
    nodes_by_tag = defaultdict(list)
    hash_text = serializer.hash_text

    def record_node(json_object):
        nodes_by_tag[json_object.get("")].append(json_object)

    def record_and_hash_text(text):
        json.loads(text, object_hook=record_node)
        return hash_text(text)

    monkeypatch.setattr(serializer, "hash_text", record_and_hash_text)
    for study_name in ("study", "unsupported"):
        compute_fingerprints(ROOT / "tests" / "release_0_1" / study_name, FingerprintCalculatorV1)

    never_present, never_omitted = set(), set()
    for entry in RELEASE_KEYS.split(";"):
        tag, keys = entry.strip().split(":")
        for key in keys.split():
            if not any(key in node for node in nodes_by_tag[tag]):
                never_present.add(f"{tag}.{key}")
            elif all(key in node for node in nodes_by_tag[tag]):
                never_omitted.add(f"{tag}.{key}")
    assert never_present == set(), PERSISTED_FORMAT_MESSAGE
    assert never_omitted & find_omittable_keys() == set(NEVER_OMITTED_KEYS.split())


def test_python_names_order_and_defaults_do_not_affect_digest(hash_values, monkeypatch):
    @dataclass
    class Rounding:
        digit_count: int = 2
        operand: str = "X"
        mode: str = "half up"
        limit: int | None = None

    keys = {"digit_count": "digits", "operand": "source", "mode": "mode", "limit": "limit"}
    monkeypatch.setitem(SCHEMA_V1, Rounding, NodeSchema("Round", keys, {"mode": "half up"}))
    assert hash_values(Rounding()) == hash_values(op.Round("X", 2))
    assert hash_values(Rounding(mode="even")) != hash_values(op.Round("X", 2))
    assert hash_values(Rounding(limit=0)) != hash_values(op.Round("X", 2))
    assert hash_values(op.Round("X", 0)) != hash_values(op.Round("X", None))


def test_renamed_class_keeps_excluded_fields(hash_values, monkeypatch):
    renamed_class = make_dataclass("VariableReference", ["name", "type"])
    monkeypatch.setitem(SCHEMA_V1, renamed_class, SCHEMA_V1[Column])
    assert hash_values(renamed_class("AGE", "int")) == hash_values(Column("AGE", None))


def test_empty_selection_of_lookup_is_omitted(hash_values):
    expected = hash_values({"": "Lookup", "id": "FIRST", "source": "EX"})
    assert hash_values(Lookup("FIRST", "EX", selection=op.Selection(), at=None)) == expected


def test_frozendict_serializes_like_dict(hash_values):
    assert hash_values(frozendict(b=1, a=2)) == hash_values({"a": 2, "b": 1})


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (None, "does not list the class Trial"),
        (NodeSchema("Trial", {"source": "source"}), r"does not list \['width'\] of Trial"),
        (
            NodeSchema("Trial", {"source": "source", "width": "width"}, {"size": 0}),
            r"lists \['size'\], which are not compared fields of Trial",
        ),
    ],
)
def test_serialization_fails_if_schema_does_not_match(hash_values, monkeypatch, schema, message):
    node_class = make_dataclass("Trial", ["source", "width"])
    if schema:
        monkeypatch.setitem(SCHEMA_V1, node_class, schema)
    with pytest.raises(TypeError, match=message):
        hash_values(node_class("X", None))


ADSL = {"ADSL", "ADSL:", *(f"ADSL.{n}" for n in ("USUBJID", "AGE", "OLDFL", "SEXL", "TRTSDT"))}
ALL_DM = {"DM", "DM:", *(f"DM.{n}" for n in ("USUBJID", "MONTHS", "AGE", "SEX", "COUNTRY"))}
ADVS = {"ADVS", "ADVS.USUBJID", "ADVS.PARAMCD", "ADVS.AVAL"}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("dm.yaml", "'USA'", "'CAN'"), {"DM", "DM.COUNTRY"}),
        (("dm.yaml", "label: Age,", "label: Years,"), {"DM", "DM.AGE"}),
        (
            ("dm.yaml", "RAW.MONTHS", "RAW.AGEM"),
            {"DM", "DM.MONTHS", "DM.AGE", "ADSL", "ADSL.AGE", "ADSL.OLDFL"},
        ),
        (("dm.yaml", "AGE, SEX,", "SEX, AGE,"), {"DM"}),
        (("dm.yaml", "keys:", "filter: RAW.SEX = 'F'\nkeys:"), ALL_DM | ADSL),
        (("dm.yaml", "RAW.SUBJECT", "RAW.PATIENT"), ALL_DM | ADSL),
        (("dm.yaml", "raw.csv", "other.csv"), ALL_DM | ADSL),
        (("adsl.yaml", "keep: first", "keep: last"), {"ADSL", "ADSL.TRTSDT"}),
        (("project.yaml", "Female", "Woman"), {"DM", "DM.SEX", "ADSL", "ADSL.SEXL"}),
        (("project.yaml", "name: Sex", "name: Gender"), {"DM", "DM.SEX", "ADSL"}),
        (("advs.yaml", "VS.HEIGHT > 0", "VS.HEIGHT > 1"), ADVS | {"ADVS:height"}),
        (
            ("advs.yaml", "AVAL: VS.WEIGHT", "AVAL: VS.WEIGHT * 2"),
            {"ADVS", "ADVS.AVAL", "ADVS:weight"},
        ),
        (("advs.yaml", "'WEIGHT'", "'BMI'"), {"ADVS", "ADVS.PARAMCD", "ADVS.AVAL", "ADVS:weight"}),
        (("advs.yaml", "WEIGHT: float", "WEIGHT: int"), {"ADVS", "ADVS.AVAL", "ADVS:weight"}),
        (("advs.yaml", "path: advs.csv", "path: advs.csv\n  decimals: 1"), {"ADVS", "ADVS.AVAL"}),
        (("dm.yaml", "RAW.SEX", "{source: RAW.SEX}  # as collected"), set()),
        (("dm.yaml", "\"'USA'\"", "\"'USA' \""), set()),
        (("dm.yaml", "RAW: raw.csv", "RAW: {path: ./raw.csv}"), set()),
        (("dm.yaml", "RAW: raw.csv", "RAW: {path: data/raw.csv}"), ALL_DM | ADSL),
        (("dm.yaml", "FLOOR(MONTHS / 12)", "FLOOR((MONTHS)/12)"), set()),
    ],
)
def test_change_affects_only_dependent_fingerprints(tmp_path, change, expected):
    assert find_changed_fingerprints(tmp_path, change) == expected


def test_moving_variable_to_parent_spec_changes_no_fingerprint(tmp_path):
    line = "  - {name: COUNTRY, type: str, label: Country, derivation: \"'USA'\"}\n"
    files = STUDY | {"shared/base.yaml": f'yamaa: "1.0"\ntype: spec\ncolumns:\n{line}'}
    changes = [("dm.yaml", line, ""), ("dm.yaml", "keys:", "parent: shared/base.yaml\nkeys:")]
    assert find_changed_fingerprints(tmp_path, *changes, files=files) == set()


def test_row_number_key_does_not_affect_other_variables(tmp_path):
    row_number = "{row_number: {window: {group_by: [USUBJID], order_by: [AGE]}}}"
    spec = DM.replace("keys: [USUBJID]", "keys: [USUBJID, SEQ]").replace("AGE]", "AGE, SEQ]")
    files = {"dm.yaml": f"{spec}  - {{name: SEQ, type: int, derivation: {row_number}}}\n"}
    changed = find_changed_fingerprints(tmp_path, ("dm.yaml", "RAW.AGE", "RAW.YEARS"), files=files)
    assert changed == {"DM", "DM.AGE", "DM.SEQ"}


def test_template_reading_self_depends_on_earlier_templates(tmp_path):
    files = STUDY | {
        "advs.yaml": STUDY["advs.yaml"]
        .replace("AVAL: VS.WEIGHT", "AVAL: VS.WEIGHT / H.AVAL")
        .replace(
            "output:", "intermediates: [{id: H, dataset: SELF, key: [USUBJID]}]\n        output:"
        )
    }
    assert "ADVS:weight" in find_changed_fingerprints(
        tmp_path, ("advs.yaml", "AVAL: VS.HEIGHT", "AVAL: VS.HEIGHT * 2"), files=files
    )


def test_declared_step_type_affects_fingerprint(tmp_path):
    step = "keep: first, derivations: {N: {type: int, derivation: EX.EXDOSE}}"
    files = STUDY | {"adsl.yaml": STUDY["adsl.yaml"].replace("keep: first", step)}
    change = ("adsl.yaml", "N: {type: int", "N: {type: float")
    assert find_changed_fingerprints(tmp_path, change, files=files) == {"ADSL", "ADSL.TRTSDT"}


def test_function_definition_affects_its_callers(tmp_path):
    files = {
        "dm.yaml": DM.replace("RAW.AGE", "{function: {name: years, args: {s: RAW.AGE}}}"),
        "project.yaml": 'yamaa: "1.0"\ntype: project\nfunctions: [f.yaml]\n'
        "sdtm: {specs: [dm.yaml]}",
        "f.yaml": """\
            yamaa: "1.0"
            type: function
            name: years
            description: Reads an age.
            implementations: {python: ages.first}
            params: [{name: s, type: str}]
            returns: int
            """,
    }
    assert find_changed_fingerprints(tmp_path, ("f.yaml", "first", "second"), files=files) == {
        "DM",
        "DM.AGE",
    }


@pytest.mark.slow
def test_change_propagates_through_2000_variables(tmp_path):
    chain = [f"  - {{name: V{n + 1}, type: int, derivation: V{n} + 1}}\n" for n in range(2000)]
    spec = DM.replace("AGE]", "V2000]").replace("name: AGE", "name: V0") + "".join(chain)
    assert "DM.V2000" in find_changed_fingerprints(
        tmp_path, ("dm.yaml", "RAW.AGE", "RAW.X"), files={"dm.yaml": spec}
    )


EDGES = {"a": "b", "b": "cd", "c": "ab", "d": "", "e": "c"}


def test_components_are_in_reverse_topological_order():
    finished, components = set(), []
    for component in find_components("e", EDGES.get, finished):
        finished.update(component)
        components.append(sorted(component))
    assert components == [["d"], ["a", "b", "c"], ["e"]]


def test_cycle_digest_is_independent_of_entry_node():
    def compute_digests(order, leaf_digest="d"):
        hasher = TransitiveHasher(lambda key: HashNode(key.replace("d", leaf_digest), EDGES[key]))
        return {key: hasher.get_digest(key) for key in order}

    digests = compute_digests("abcde")
    assert digests == compute_digests("edcba") == compute_digests("cadbe")
    changed_digests = compute_digests("abcde", "x")
    assert all(changed_digests[key] != digest for key, digest in digests.items())


@needs_shared
@pytest.mark.parametrize("name", ["sdtm-lb-compartments", "sdtm-dm-xpt"])
def test_v0_5_syntax_has_same_fingerprints(name):
    new, old = (compute_fingerprints(BENCHMARKS / directory) for directory in (name, f"{name}-v1"))
    rules = [name for name in new if "." in name or ":" in name]
    assert rules
    assert [old[name] for name in rules] == [new[name] for name in rules]


# The tags and keys of release 0.1.0. Never change or extend this list.
RELEASE_KEYS = """
Aggregate: formula source match group_by range filter steps order distinct quantile separator;
AllOf: conditions; AllOrNone: variables; AllowedValues: values; AnyOf: conditions; Arithmetic:
operands operators; Assertion: when require; BaselineFlag: window source date reference inclusive;
Branch: when then; CalendarDuration: start end; Call: function arguments; CarryForward: window
source include_current; Case: branches otherwise; Check: test id stops; Codelist: id name data_type
code extensible format_name terms dictionary terminology; Column: name; Comment: text documents
oid; Comparison: operator left right; Constant: value type; Cut: source breaks labels closed
missing; DatasetMetadata: label observation_class subclass structure repeating reference_data
has_no_data domain standard non_standard comment reproduced artifact; DatePart: source; DateText:
source forms invalid; DecimalText: source decimals width missing; Decode: source codelist missing
unmapped; Derivation: expression unconvertible; Dictionary: name version href; Difference: type
start end unit closed; DocumentReference: document pages; DurationText: source unit decimals;
DurationValue: source unit invalid; EpochDay: source; Extract: source regex group missing no_match;
Extreme: sources greatest; Field: source name; FirstAvailable: sources missing; FixedField: name
columns; Flag: condition if_true if_false if_undecided; FormalExpression: context code; Function:
name description parameters returns may_return_missing implementations; FunctionCall: name
arguments; ImputationFlag: source part seconds_collected; Impute: type source month day time
not_before not_after fallback invalid; InRange: operand low high; Input: name file require_match
ordinal keeps_empty_text encoding fixed_width skip unknown; IsMissing: operand; IsoText: parts
placeholders invalid; ItemMetadata: codelist comment core data_type display_format length mandatory
method origins role significant_digits inventory_vocabulary key_sequence has_no_data omitted order;
KeyPair: field value; LetterCase: source to delimiters missing; Like: operand pattern escape;
Lookup: id source match selection steps paired_with pivot repeat unknown; Match: pairs only_shared;
Matches: operand regex; MatchesPattern: regex; MaxLength: length; Method: description name type
documents expression oid; Nearest: source to unit; Negative: operand; Not: condition; NotMissing:
when max_fraction; OdmItem: source item events forms item_groups filter; OneOf: operand values;
OrderTerm: variable descending missing_first; Origin: type source description documents; Output:
file columns order decimals missing_text; Pad: source width; Pages: type refs title; Parameter:
name default accepts_missing; Pivot: name value fields; Precision: type source invalid; Range:
value lower upper includes_lower includes_upper; Rank: window dense; Read: variable selection;
Recode: source pairs case_sensitive missing unmapped; Reduction: function operand; Repeat: count
index; Replace: source regex replacement missing; Round: source digits; RowCount: group_by filter
when minimum maximum min_fraction max_fraction; RowNumber: window; RowValue: window source offset;
SecondsOfDay: source; Selection: range filter order keep nearest absent require_match
if_no_such_field; Shift: type source amount unit; Step: name type derivation; StepValue: name;
StudyDay: source reference; Substring: source start length piece missing; Term: value decode code
extended rank order; Terminology: name publishing_set version; TextLength: source missing;
TextTemplate: parts missing; TimePart: source; Truth: value; Unique: variables; Unknown: written
mentions; ValueLevelEntry: id label where metadata oid name where_oid; ValueRange: minimum maximum;
WhereCondition: variable comparator values; Window: group_by order filter
"""
