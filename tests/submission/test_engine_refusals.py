"""Differential test: `check --submission` reports each project that the engine refuses."""

import json
import os
import random

import pytest
import yaml

from tests.support.define_xml import ABSENT, SUBMISSION, write_submission
from yamaa_docs.common.problems import InputError
from yamaa_docs.services.build import load_publication
from yamaa_docs.services.submission_report import build_readiness_report

pytestmark = [pytest.mark.slow, pytest.mark.engine]

SAMPLE_SIZE = int(os.environ.get("SUBMISSION_MUTATIONS", "200"))
RAW_DATA = (
    "USUBJID,SEX,MONTHS,LBTESTCD,LBORRES,PARAMCD,DAY\n"
    "S1-1,F,240,ALT,12,ALT,2024-01-02\nS1-2,M,360,AST,13,ALT,2024-01-03\n"
)
DERIVED = {"origins": [{"type": "Derived"}], "method": "As collected."}
ADAM = {"core": "Perm", "mandatory": False}
BASELINE = {
    "dm.model": "SDTM",
    "lb.model": "SDTM",
    "adlb.model": "ADaM",
    "project.sdtm.define": "sdtm/define.xml",
    "project.adam.define": "adam/define.xml",
    **{
        f"{dataset}.columns.{name}.submission.core": "Perm"
        for dataset, names in (
            ("dm", "STUDYID USUBJID SEX AGE"),
            ("lb", "USUBJID LBTESTCD LBORRES"),
        )
        for name in names.split()
    },
    "adlb.input": {"DM": {"path": "dm.csv", "schema": "dm.yaml"}},
    "adlb.columns": {
        "USUBJID": {
            "derivation": "DM.USUBJID",
            "submission": {
                "core": "Req",
                "mandatory": True,
                "length": 9,
                "origins": [{"type": "Predecessor", "description": "DM.USUBJID"}],
            },
        },
        "SEX": {
            "derivation": "DM.SEX",
            "submission": {
                **ADAM,
                "length": 1,
                "codelist": "SEX",
                "origins": [{"type": "Predecessor", "description": "DM.SEX"}],
            },
        },
        "PARAMCD": {
            "derivation": "'ALT'",
            "submission": {
                "core": "Req",
                "mandatory": True,
                "length": 8,
                "codelist": "TESTS",
                "origins": [{"type": "Assigned"}],
            },
        },
        "AVAL": {
            "type": "float",
            "derivation": "DM.AGE",
            "submission": {**ADAM, **DERIVED, "length": 8, "significant_digits": 1},
        },
        "ADT": {
            "type": "date",
            "derivation": "'2024-01-02'",
            "submission": {**ADAM, "origins": [{"type": "Assigned"}]},
        },
    },
}
TEXTS = ["", " ", "Größe", "a\tb", "a\nb", "x" * 41, "Two words"]
ORIGIN_TYPES = ["Collected", "Derived", "Assigned", "Protocol", "Predecessor", "Other"]
ORIGINS = [
    *({"type": name} for name in (*ORIGIN_TYPES, "Not Available")),
    *({"type": name, "source": "Vendor"} for name in ORIGIN_TYPES),
    *({"type": name, "source": "Sponsor"} for name in ORIGIN_TYPES),
    *({"type": "Predecessor", "description": name} for name in ("DM.SEX", "RAW.SEX", "DM.GENDER")),
]
ITEM_VALUES = {
    "core": ["Req", "Exp", "Cond", "Sometimes"],
    "mandatory": [True, False],
    "role": ["Topic", "Nonsense"],
    "length": [0, 1, 30, 201],
    "significant_digits": [-1, 2],
    "data_type": ["text", "integer", "float", "date", "URI", "number"],
    "display_format": ["$10.", "8.2", "DATE9.", "two decimals", "8", "TOOLONGNAME9.", ""],
    "codelist": ["SEX", "TESTS", "NONE"],
    "comment": TEXTS,
    "method": TEXTS,
    "origins": [
        [],
        *([origin] for origin in ORIGINS),
        ORIGINS[8:10],
        [ORIGINS[7]] * 2,
        [ORIGINS[7], ORIGINS[-2]],
    ],
}
COLUMN_VALUES = {
    "label": TEXTS,
    "type": ["int", "float", "datetime"],
    "derivation": ["'F'", "1 + 1", {"str_case": {"source": "USUBJID", "to": "upper"}}],
    "verifications": [[{"max_length": 40}], [{"max_length": {"max": 40}}], ["not_missing"]],
    "metadata": [{"core": "Req"}],
}
DATASET_VALUES = {
    "submission.label": TEXTS,
    "submission.structure": TEXTS,
    "submission.comment": TEXTS,
    "submission.class": ["ADAM OTHER", "EVENTS", "Findings"],
    "submission.subclass": ["TIME-TO-EVENT", "PEOPLE"],
    "submission.reference_data": [True],
    "submission.has_no_data": [True],
    "submission.non_standard": [True],
    "submission.domain": ["LB", "lb", ""],
    "submission.standard": ["SDTMIG-MD", "ADaMIG"],
    "domain": ["DM", "LB", "DEMOGRAPH", "D_M"],
    "metadata": [{"label": "x"}],
    "columns._WORK": [{"derivation": "'x'", "submission": {"length": 1}}],
}
SECTION_VALUES = {
    "transport": ["dataset_json", "csv"],
    "context": ["Other", "FDA"],
    "define": ["/define.xml", "../define.xml", "define.xml"],
    "define_version": ["2.1", "2.1.0"],
    "source_system": ["Ours"],
    "stylesheet": ["/a.xsl", "a b.xsl", "", "a\\b.xsl"],
    "originator": TEXTS,
    "file_oid": TEXTS,
    "xml_lang": ["en US"],
    "standards.0.name": ["SDTMIG", "ADaMIG", "SENDIG"],
    "standards.0.version": TEXTS,
    "standards.1": [{"name": "SDTMIG", "version": "3.3", "status": "Final"}],
}
CODELIST_VALUES = {
    "name": TEXTS,
    "data_type": ["integer", "date"],
    "extensible": [True],
    "alias": ["C1", ""],
    "format_name": ["SEX", "$SEX", "$TOOLONGNAME"],
    "items.0.extended": [True],
    "items.0.rank": [1],
    "items.0.decode": TEXTS,
    "items.0.alias": ["C1", ""],
    "items.2": [{"value": value, "decode": "d", "alias": "C9"} for value in ("F", "ALT", "", 1)],
}
OTHER_VALUES = {
    **{f"project.study.{key}": TEXTS for key in ("id", "name", "description", "protocol_name")},
    **{f"project.sdtm.documents.0.{key}": TEXTS for key in ("id", "kind", "link", "title")},
    "project.sdtm.documents.1": [
        {"id": "crf2", "kind": "annotated_crf", "link": "acrf.pdf", "title": "t"}
    ],
    "project.codelists.0.standard.version": TEXTS,
    "adlb.output": [{"decimals": 2}],
    "dm.columns.SEX.submission.origins.0.documents.0.pages.refs": TEXTS,
    "lb.columns.LBORRES.submission.value_level.0.where": [{}, {"LBORRES": ["1"]}, {"X": ["1"]}],
    "lb.columns.LBORRES.submission.value_level.0.label": TEXTS,
    "lb.columns.LBORRES.submission.value_level.0.id": TEXTS,
    "lb.columns.LBORRES.submission.value_level.1": [
        {"id": "B", "where": {"LBTESTCD": values}} for values in (["ALT"], ["ALT", "AST"], [1])
    ],
}
DATA_CONDITIONS = ("_failed", "duplicate_key", "multiple_values", "producer_not_completed")
"""Parts of the names of the engine's conditions that only the records reveal."""


def list_key_paths(tree, prefix):
    """Return the dotted path of each mapping key in `tree`."""
    if not isinstance(tree, dict | list):
        return []
    children = tree.items() if isinstance(tree, dict) else enumerate(tree)
    paths = [f"{prefix}.{key}" for key in tree] if isinstance(tree, dict) else []
    return paths + [*list_key_paths(child, f"{prefix}.{key}") for key, child in children]


def list_mutations():
    """Return each mutation of the baseline, as a dotted path and its new value."""
    files = yaml.safe_load(SUBMISSION)
    files["adlb"]["columns"] = BASELINE["adlb.columns"]
    del files["project"]["codelists"][1]["codelists"][1]
    del files["project"]["adam"]["analysis_results"], files["project"]["adam"]["documents"]
    values_by_prefix = [
        *((f"project.{name}.", SECTION_VALUES) for name in ("sdtm", "adam")),
        *((f"project.codelists.{index}.codelists.0.", CODELIST_VALUES) for index in (0, 1)),
        ("lb.columns.LBORRES.submission.value_level.0.", ITEM_VALUES),
        ("", OTHER_VALUES),
    ]
    for dataset in ("dm", "lb", "adlb"):
        values_by_prefix.append((f"{dataset}.", DATASET_VALUES))
        for name in files[dataset]["columns"]:
            values_by_prefix.append((f"{dataset}.columns.{name}.", COLUMN_VALUES))
            values_by_prefix.append((f"{dataset}.columns.{name}.submission.", ITEM_VALUES))
    replacements = [
        (prefix + key, value)
        for prefix, values_by_key in values_by_prefix
        for key, values in values_by_key.items()
        for value in values
    ]
    paths = [*list_key_paths(tree, name) for name, tree in files.items()]
    paths += [path for path in BASELINE if path.endswith((".core", ".define", ".model"))]
    removable_paths = [path for path in paths if path.split(".")[1:] != ["columns"]]
    return replacements + [(path, ABSENT) for path in removable_paths]


def write_project(directory, mutation=()):
    for section in ("sdtm", "adam"):
        (directory / section).mkdir(parents=True)
    (directory / "raw.csv").write_text(RAW_DATA)
    changes = json.loads(json.dumps(BASELINE))
    changes |= {f"project.adam.{key}": ABSENT for key in ("analysis_results", "documents")}
    changes["project.codelists.1.codelists.1"] = ABSENT
    for path, value in mutation:
        if changes.pop(path, None) is None or value is not ABSENT:
            changes[path] = value
    return write_submission(directory, changes)


def list_engine_conditions(project):
    """Return the conditions for which the engine refuses to build or submit `project`."""
    yamaa = pytest.importorskip("yamaa")
    try:
        run = yamaa.project(str(project)).run()
        if not (issues := run.issues).num_rows:
            run.save()
            issues = yamaa.project(str(project)).submission().issues
    except yamaa.Error as error:
        issues = error.issues
    # NAME-3 and FILE-7 report a field or a file that the input data lack.
    spec_issues = [
        issue for issue in issues.to_pylist() if issue["rule"] not in ("NAME-3", "FILE-7")
    ]
    return [issue["condition"] for issue in spec_issues]


def list_problems(project):
    try:
        publication, load_result = load_publication(project)
    except InputError as error:
        return list(error.problems)
    return load_result.problems + build_readiness_report(publication).problems


def test_baseline_passes_both_checks(tmp_path):
    project = write_project(tmp_path / "study")

    assert (list_engine_conditions(project), list_problems(project)) == ([], [])


def test_every_refused_mutation_is_reported(tmp_path):
    mutations = list_mutations()
    sample = random.Random(1).sample(mutations, min(SAMPLE_SIZE, len(mutations)))
    refusal_count, unreported = 0, []

    for index, mutation in enumerate(sample):
        project = write_project(tmp_path / str(index), [mutation])
        conditions = [
            condition
            for condition in list_engine_conditions(project)
            if not any(part in condition for part in DATA_CONDITIONS)
        ]
        refusal_count += bool(conditions)
        if conditions and not list_problems(project):
            unreported.append(f"{conditions[0]}: {mutation}")

    print(f"{refusal_count} of {len(sample)} mutations are refused")
    assert not unreported, "\n".join(sorted(unreported))
    assert refusal_count > len(sample) / 3


@pytest.mark.parametrize(
    "derivation",
    [
        "'F'",
        "RAW.SEX",
        "SEX",
        "AGE + 1",
        {"mapping": {"source": "RAW.SEX", "dict": {"F": "f", "M": "m"}}},
        {"mapping": {"source": "SEX", "dict": {"F": "f", "M": "m"}}},
        {"case": [{"when": "RAW.SEX = 'F'", "then": "RAW.SEX"}]},
        {"case": [{"when": "SEX = 'F'", "then": "'Y'"}]},
        {"first_available": {"sources": ["RAW.SEX", "RAW.DAY"]}},
        {"flag": "RAW.SEX = 'F'"},
        {"str_case": {"source": "RAW.SEX", "to": "lower"}},
        {"str_pad": {"source": "RAW.MONTHS", "width": 4}},
        {"str_substr": {"source": "RAW.DAY", "start": 1, "length": 4}},
        {"str_length": {"source": "RAW.DAY"}},
        {"str_decimal": {"source": "RAW.MONTHS", "decimals": 1}},
        {"str_template": "{RAW.SEX}-{RAW.DAY}"},
        {"duration_text": {"source": "RAW.MONTHS", "unit": "minute"}},
        {"to_date": {"source": "RAW.DAY"}},
        {"round_half_away_from_zero": {"source": "RAW.MONTHS", "digits": 0}},
    ],
    ids=str,
)
@pytest.mark.parametrize("origin_type", ["Collected", "Protocol"])
def test_origin_is_refuted_exactly_when_the_engine_refutes_it(derivation, origin_type, tmp_path):
    source = "Vendor" if origin_type == "Collected" else "Sponsor"
    metadata = {"core": "Perm", "length": 20, "origins": [{"type": origin_type, "source": source}]}
    column = {"derivation": derivation, "submission": metadata}
    project = write_project(tmp_path, [("dm.columns.EXTRA", column)])

    conditions = set(list_engine_conditions(project)) - {"producer_not_completed"}

    is_refuted = any("[SUB-19]" in problem.message for problem in list_problems(project))
    assert conditions == ({"origin_contradicts_derivation"} if is_refuted else set())
