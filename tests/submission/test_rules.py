"""`check --submission`: each case violates one rule by changing a valid submission."""

# One case a line.
# ruff: noqa: E501

import json
import re
from copy import deepcopy
from itertools import dropwhile

import pytest

from tests.support.common import DM, ROOT, run_cli
from tests.support.define_xml import (
    ABSENT,
    list_gaps,
    load_test_publication,
    render_documents,
    write_submission,
)
from yamaa_docs.writers.registry import render_format

AGE = "dm.columns.AGE.submission"
SEX = "dm.columns.SEX.submission"
RESULT_VALUE = "lb.columns.LBORRES.submission"
ENTRY = f"{RESULT_VALUE}.value_level.0"
AVAL = "adlb.columns.AVAL.submission"
PUBLISHED = "project.codelists.0"
SEXES = f"{PUBLISHED}.codelists.0"
TESTS = "project.codelists.1.codelists.0"
SDTM = "project.sdtm"
DISPLAYS = "project.adam.analysis_results.0.displays"
RESULT = f"{DISPLAYS}.0.results.0"
ASSIGNED = [{"type": "Assigned", "source": "Sponsor"}]
PROTOCOL = [{"type": "Protocol", "source": "Sponsor"}]
PAGE = [{"document": "acrf", "pages": {"type": "PhysicalRef", "refs": "1"}}]
DEFINE_2_0 = {f"{SDTM}.define_version": "2.0.0"}
SPLIT_LB = {
    "xx": {"domain": "LBCH", "keys": ["USUBJID"], "columns": {"USUBJID": {"submission": {"length": 9, "origins": ASSIGNED}}}, "submission": {"label": "l", "class": "FINDINGS", "structure": "s", "repeating": False, "domain": "LB"}},
    f"{SDTM}.specs.2": "xx.yaml",
}  # fmt: skip


def add_column(name, dataset="dm", origins=ASSIGNED, **metadata):
    return {
        f"{dataset}.columns.{name}": {"submission": {"length": 5, "origins": origins, **metadata}}
    }


def build_display(identifier, name, *results):
    analysis = {"description": "d", "reason": "r", "purpose": "p"}
    datasets = {"ADLB": {"variables": ["AVAL"]}}
    result_entries = [{"id": result, **analysis, "datasets": datasets} for result in results]
    return {"id": identifier, "name": name, "description": "d", "results": result_entries}


def mark_reproduced(**keys):
    key_changes = {f"dm.columns.{name}.submission.key_sequence": key for name, key in keys.items()}
    return {"dm.submission.mode": "reproduced", "dm.submission.artifact": "dm.xpt", **key_changes}


DRAFT, FINAL = True, False
CASES = [
    ("[DD0012] the document acrf is declared twice", DRAFT, {f"{SDTM}.documents.1": {"id": "acrf", "kind": "other", "link": "a", "title": "t"}}),
    ("[DD0012] two definitions would have the identifier LF.DM", FINAL, {f"{SDTM}.documents.1": {"id": "DM", "kind": "supplemental", "link": "a", "title": "t"}}),
    ("[DD0013] two definitions would have the identifier MT.DM.AGE", FINAL, {f"{SEX}.method": {"description": "x", "oid": "MT.DM.AGE"}}),
    ("[DD0015] DM.AGE cites the document acfr, which is not declared; did you mean acrf?", DRAFT, {f"{AGE}.comment": {"text": "x", "documents": ["acfr"]}}),
    ('[DD0020] `define_version` cannot be "2.1"', DRAFT, {f"{SDTM}.define_version": "2.1"}),
    ('[DD0022] "3.9" is not a known version of SDTMIG', FINAL, {f"{SDTM}.standards.0.version": "3.9"}),
    ('[DD0025] "26" is not a version of MedDRA', FINAL, {"project.codelists.1.codelists.1.external.version": "26", **add_column("AEDECOD", codelist="MEDDRA")}),
    ('[DD0029] "X" in the codelist SEX is marked as an extension', FINAL, {f"{SEXES}.items.2": {"value": "X", "decode": "x", "extended": True}}),
    ('[DD0032] "F" in the codelist SEX has no NCI code', DRAFT, {f"{SEXES}.items.0.alias": ABSENT}),
    ("[DD0035] DM.SEX is collected on the CRF and cites no page", DRAFT, {f"{SEX}.origins.0.documents": ABSENT}),
    ("[DD0038] SUPPDM.QVAL has no value-level", FINAL, {"dm.domain": "SUPPDM", "dm.submission.domain": "DM", **add_column("QVAL")}),
    ("[DD0040] DM has no key variables", DRAFT, mark_reproduced()),
    ("[DD0041] DM.USUBJID and STUDYID are both key 1", DRAFT, mark_reproduced(STUDYID=1, USUBJID=1)),
    ("[DD0042] DM.AGE is derived and has no method", DRAFT, {**mark_reproduced(USUBJID=1), f"{AGE}.method": ABSENT}),
    ("[DD0042] the rule of DM.AGE is not described", DRAFT, {f"{AGE}.method": ABSENT, "dm.columns.AGE.derivation": {"guess": {}}}),
    ("[DD0045] SUPPDM is given as its own domain", FINAL, {"dm.domain": "SUPPDM"}),
    ("[DD0046] ADLB is ADaM, which has no domains", FINAL, {"adlb.submission.domain": "LB"}),
    ("[DD0047] D_M is not a name for a transport file", FINAL, {"dm.domain": "D_M"}),
    ("[DD0054] DM has no `class`", DRAFT, {"dm.submission.class": ABSENT}),
    ('[DD0055] the class of LB cannot be "Findings"; did you mean FINDINGS?', DRAFT, {"lb.submission.class": "Findings"}),
    ("[DD0056] DM links no file", DRAFT, {**mark_reproduced(USUBJID=1), "dm.submission.artifact": None}),
    ('[DD0056] `transport` cannot be "csv"', DRAFT, {f"{SDTM}.transport": "csv"}),
    ("[DD0057] DM has no `label`", DRAFT, {"dm.submission.label": ABSENT}),
    ("[DD0058] DM.AGE has no label", DRAFT, {"dm.columns.AGE.label": None}),
    ("[DD0061] ADLB.SEX does not name its predecessor", DRAFT, {"adlb.columns.SEX.submission.origins": [{"type": "Predecessor"}]}),
    ("[DD0068] DM.BRTHDTC is date, which has no length", FINAL, add_column("BRTHDTC", data_type="date")),
    ("[DD0069] DM.AGE is integer, which has no decimals", FINAL, {f"{AGE}.significant_digits": 0}),
    ("[DD0070] DM.Arm is not a name for a transport file", FINAL, add_column("Arm")),
    ("[DD0072] DM.AGE has no origin", DRAFT, {f"{AGE}.origins": ABSENT, "dm.columns.AGE.derivation": {"guess": {}}}),
    ("[DD0073] ADLB.AVAL has the origin Other, which ADaM does not allow", FINAL, {f"{AVAL}.origins": [{"type": "Other"}]}),
    ('[DD0073] the origin of DM.AGE cannot be "CRF"', DRAFT, {f"{AGE}.origins.0.type": "CRF"}),
    ("[DD0074] LB.LBORRES.ALT is Assigned while its variable is Collected", FINAL, {f"{ENTRY}.origins": ASSIGNED}),
    ('[DD0078] nothing cites the document "Plan"', FINAL, {f"{RESULT}.documentation": ABSENT}),
    ("[DD0083] two definitions would have the identifier COM.X", FINAL, {f"{AGE}.comment": {"text": "a", "oid": "COM.X"}, f"{SEX}.comment": {"text": "b", "oid": "COM.X"}}),
    ('[DD0084] "CRF" is outside the package', FINAL, {f"{SDTM}.documents.0.link": "C:\\docs\\crf [1].pdf"}),
    ("[DD0085] the stylesheet is outside the package", FINAL, {f"{SDTM}.stylesheet": "/a?>.xsl"}),
    ("[DD0086] DM has an attribute of more than 1,000", FINAL, {"dm.submission.structure": "x" * 1001}),
    ("[DD0087] analysis results are left out of the SDTM document", FINAL, {f"{SDTM}.analysis_results": [{"displays": [build_display("T", "T", "R")]}]}),
    ("[DD0088] two definitions would have the identifier RD.T1", FINAL, {f"{DISPLAYS}.1": build_display("T1", "Other", "R2")}),
    ('[DD0089] two displays are named "Table 1"', FINAL, {f"{DISPLAYS}.1": build_display("T2", "Table 1", "R1")}),
    ("[DD0091] two definitions would have the identifier AR.T2.R", FINAL, {f"{DISPLAYS}.1": build_display("T2", "Other", "R", "R")}),
    ("[DD0092] the result T1.R1 names no parameter of ADLB", DRAFT, {"adlb.columns.PARAMCD": ABSENT, "adlb.keys": ["USUBJID"], f"{RESULT}.datasets.ADLB.where": ABSENT}),
    ("[DD0094] the result T1.R1 does not say how", DRAFT, {"adsl": {"domain": "ADSL", "keys": ["USUBJID"], "columns": {"USUBJID": {"submission": {"length": 9}}}, "submission": {"label": "l", "class": "ADAM OTHER", "structure": "s", "repeating": False}}, "project.adam.specs.1": "adsl.yaml", f"{RESULT}.datasets.ADSL": {}}),
    ("[DD0096] the result T1.R1 analyses no variable", DRAFT, {f"{RESULT}.datasets.ADLB.variables": ABSENT}),
    ('[DD0104] the type of the method of DM.AGE cannot be "Guess"', DRAFT, {f"{AGE}.method": {"description": "x", "type": "Guess"}}),
    ("[DD0105] LB.LBDY is Assigned; declare its origin as Derived", FINAL, add_column("LBDY", "lb")),
    ("[DD0106] DM.DOMAIN is Protocol", FINAL, add_column("DOMAIN", origins=PROTOCOL)),
    ("[DD0107] DM.RDOMAIN is Protocol", FINAL, add_column("RDOMAIN", origins=PROTOCOL)),
    ("[DD0108] DM.STUDYID is inferred to be Assigned", FINAL, {"dm.columns.STUDYID.submission.origins": ABSENT}),
    ("[DD0109] LB.USUBJID is Protocol while DM.USUBJID is Assigned", FINAL, add_column("USUBJID", "lb", PROTOCOL)),
    ("[DD0110] LB.VISITNUM is Protocol while DM.VISITNUM", FINAL, {**add_column("VISITNUM"), **add_column("VISITNUM", "lb", PROTOCOL)}),
    ("[DD0111] DM.AGE cites CRF pages", FINAL, {f"{AGE}.origins.0.documents": PAGE}),
    ("[DD0113] DM.AEDECOD does not cite MedDRA", FINAL, add_column("AEDECOD")),
    ("[DD0117] the documentation of the result T1.R1 has no text", DRAFT, {f"{RESULT}.documentation.text": " "}),
    ('[DD0119] a `publishing_set` cannot be "sdtm"', DRAFT, {f"{PUBLISHED}.standard.publishing_set": "sdtm"}),
    ("[DD0122] DM follows the guide SDTMIG-MD, which is not declared", DRAFT, {"dm.submission.standard": "SDTMIG-MD"}),
    ("[DD0123] LB.LBORRES.ALT is longer than its variable", FINAL, {f"{ENTRY}.length": 21}),
    ("[DD0128] the codelist TESTS has an NCI code, and is marked", FINAL, {f"{TESTS}.alias": "C1", f"{TESTS}.items": [{"value": "ALT", "alias": "C2"}]}),
    ("[DD0129] the codelist SEX has no NCI code", DRAFT, {f"{SEXES}.alias": ABSENT}),
    ('[DD0131] the codelists SEX and TESTS are both named "Sex"', FINAL, {f"{TESTS}.name": "Sex"}),
    ("[DD0133] LB has no data", FINAL, {"lb.submission.has_no_data": True}),
    ("[DD0134] DM.AGE has no data", FINAL, {f"{AGE}.has_no_data": True}),
    ("[DD0063] LBCH is split from the domain LB", DRAFT, {"lb.domain": "LBCH", "lb.submission.domain": "LB"}),
    ("[DD0135] LB is reference data", FINAL, {"lb.submission.reference_data": True}),
    ("[DD0139] no dataset follows SDTMIG-MD", FINAL, {f"{SDTM}.standards.1": {"name": "SDTMIG-MD", "version": "1.1", "status": "Final"}}),
    ('[DD0148] the predecessor of ADLB.SEX, "DM.SEX where x"', FINAL, {"adlb.columns.SEX.submission.origins": [{"type": "Predecessor", "description": "DM.SEX where x"}]}),
    ("[DD0149] DM.DMDTC has the data type text", FINAL, add_column("DMDTC")),
    ("[DD0150] the SDTM document names no implementation guide", DRAFT, {f"{SDTM}.standards": ABSENT}),
    ("[DD0150] the SDTM document cites no controlled terminology", FINAL, {f"{SEX}.codelist": ABSENT}),
    ('[DD0151] "ALP" is not in the codelist of LB.LBTESTCD', FINAL, {f"{ENTRY}.where.LBTESTCD": ["ALP"]}),
    ('[DD0151] "ALP" is not in the codelist of ADLB.PARAMCD', FINAL, {f"{RESULT}.datasets.ADLB.where.PARAMCD": ["ALP"]}),
    ("[MD0002] DEMOGRAPH is not a name", FINAL, {"dm.domain": "DEMOGRAPH"}),
    ("[MD0006] the label of DM has 41 characters", FINAL, {"dm.submission.label": "x" * 41}),
    ("[MD0030] DM.TREATMENT is not a name", FINAL, add_column("TREATMENT")),
    ("[MD0033] the label of DM.AGE has 41 characters", FINAL, {"dm.columns.AGE.label": "x" * 41}),
    ("[OD0031] two definitions would have the identifier IT.LB.LBORRES.ALT", FINAL, {f"{RESULT_VALUE}.value_level.1": {"id": "ALT", "where": {"LBTESTCD": ["AST"]}}}),
    ("[OD0032] two definitions would have the identifier CL.SEX", FINAL, {"dm.columns.STUDYID.submission.comment": {"text": "x", "oid": "CL.SEX"}}),
    ("[OD0042] the order of the variables of DM is ambiguous", DRAFT, {f"{AGE}.order": 1}),
    ("[OD0046] the entry ALT of LB.LBORRES is left out, because the document has no LB.LBTESTC; did you mean LBTESTCD?", DRAFT, {f"{ENTRY}.where": {"LBTESTC": ["ALT"]}}),
    ("[OD0046] the result T1.R1 is left out, because the document has no ADLB.CHG", DRAFT, {f"{RESULT}.datasets.ADLB.variables": ["CHG"]}),
    ("[OD0048] DM.AGE is bound to the codelist AGES, which is not declared", DRAFT, {f"{AGE}.codelist": "AGES"}),
    ("[OD0070] DM.AGE has no length; add `length`", DRAFT, {f"{AGE}.length": ABSENT}),
    ("[OD0071] ADLB.AVAL has no number of decimals", DRAFT, {f"{AVAL}.significant_digits": ABSENT}),
    ("[OD0075] DM.LINK has the data type URI", FINAL, add_column("LINK", data_type="URI", length=None)),
    ('[OD0075] the data type of DM.AGE cannot be "number"', DRAFT, {f"{AGE}.data_type": "number"}),
    ('[OD0077] "ALT" in the codelist TESTS is not integer', FINAL, {f"{TESTS}.data_type": "integer"}),
    ("[OD0078] the format name of the codelist SEX does not fit", FINAL, {f"{SEXES}.format_name": "SEX"}),
    ('[OD0078] the format name of the codelist SEX cannot be "$S EX"', DRAFT, {f"{SEXES}.format_name": "$S EX"}),
    ('[OD0079] the codelist TESTS repeats the term "ALT"', DRAFT, {f"{TESTS}.items.1.value": "ALT"}),
    ("[OD0080] DM.AGE is integer and its codelist is text", FINAL, {f"{AGE}.codelist": "TESTS"}),
    ("[OD0081] the codelist TESTS is empty", DRAFT, {f"{TESTS}.items": []}),
    ('[OD0082] "F" in the codelist SEX has no decode', DRAFT, {f"{SEXES}.items.0.decode": ABSENT}),
    ("[DD0009] DM.SEX has several origins", FINAL, {**DEFINE_2_0, f"{SEX}.origins.1": {"type": "Collected", "source": "Vendor"}}),
    ('[DD0022] the terminology version "March 2024" is not a date', FINAL, {f"{PUBLISHED}.standard.version": "March 2024"}),
    ('[DD0033] the NCI code of the codelist SEX cannot be "66731"', FINAL, {f"{SEXES}.alias": "66731"}),
    ('[DD0034] the NCI code of "F" in the codelist SEX cannot be "c1"', FINAL, {f"{SEXES}.items.0.alias": "c1"}),
    ("[DD0050] XXCH is split from the domain LB, but", FINAL, {**SPLIT_LB, "xx.domain": "XXCH"}),
    ('[DD0076] "AST" in the codelist TESTS has no rank', FINAL, {f"{TESTS}.items.0.rank": 1}),
    ("[DD0058] DM.AGE has no label", DRAFT, {"dm.columns.AGE.label": " "}),
    ("[DD0085] the SDTM document names no stylesheet", FINAL, {f"{SDTM}.stylesheet": ABSENT}),
    ("[DD0098] the code of the result T1.R1 has no context", FINAL, {f"{RESULT}.programming_code.context": ABSENT}),
    ('[DD0099] the `reason` of the result T1.R1, "because"', FINAL, {f"{RESULT}.reason": "because"}),
    ('[DD0100] the `purpose` of the result T1.R1, "Primary"', FINAL, {f"{RESULT}.purpose": "Primary"}),
    ('[DD0102] the annotated CRF is "crf.docx"', FINAL, {f"{SDTM}.documents.0.link": "crf.docx"}),
    ("[DD0114] LBCH is split from LB, but its class is RELATIONSHIP", FINAL, {**SPLIT_LB, "xx.submission.class": "RELATIONSHIP"}),
    ("[DD0115] the document lists both LB and its split dataset LBCH", FINAL, SPLIT_LB),
    ('[DD0132] "ALT" in the codelist TESTS is marked as an extension, but the list is the sponsor', FINAL, {f"{TESTS}.items.0.extended": True}),
    ('[DD0146] DM.STUDYID is assigned "S1", which exceeds its length of 1', FINAL, {"dm.columns.STUDYID.submission.length": 1}),
    ('[DD0147] ADLB.PARAMCD is assigned "ALP", which the codelist TESTS lacks', FINAL, {"adlb.columns.PARAMCD.derivation": "'ALP'"}),
    ('[DD0151] "ALP" is not in the codelist of ADLB.PARAMCD', FINAL, {"adlb.rows": [{"id": code, "derivations": {"PARAMCD": f"'{code}'", "AVAL": value}} for code, value in (("ALT", "1"), ("ALP", "2"))], "adlb.columns.AVAL.derivation": ABSENT}),
    ("[MD0003] the name of the analysis dataset LAB does not start with AD", FINAL, {"adlb.domain": "LAB", "project.adam.analysis_results": ABSENT}),
    ("[MD0024] DM lacks the required variable USUBJID", FINAL, {"dm.columns.USUBJID": ABSENT, "dm.keys": ["STUDYID"]}),
    ("[MD0024] LB lacks the required variable USUBJID", FINAL, {"lb.columns.USUBJID": ABSENT, "lb.keys": ["LBTESTCD"]}),
    ("[MD0040] ADLB.RANDDT is named as a date or time, and has no format", FINAL, {"adlb.columns.RANDDT": {"type": "int", "submission": {"length": 8}}}),
    ('[MD0049] the `role` of DM.AGE cannot be "topic"; did you mean Topic?', FINAL, {f"{AGE}.role": "topic"}),
    ("[MD0049] ADLB.AVAL is ADaM, which has no roles", FINAL, {f"{AVAL}.role": "Topic"}),
    ("[OD0003] the `comment` of DM.AGE is blank", FINAL, {f"{AGE}.comment": ""}),
    ('[DEFINE-14] "t" is a second annotated CRF', FINAL, {f"{SDTM}.documents.1": {"id": "b", "kind": "annotated_crf", "link": "b.pdf", "title": "t"}}),
    ("[JSON-5] ADLB rounds its output", FINAL, {"adlb.output": {"decimals": 2}}),
    ("[SUB-1] DM._WORK has a `submission`, but is not delivered", FINAL, {**add_column("_WORK"), **add_column("COPY"), "dm.columns.COPY.derivation": "_WORK"}),
    ("[SUB-6] DM.AGE has the type int, which is not submitted as text", FINAL, {f"{AGE}.data_type": "text"}),
    ("[SUB-8] DM.SEX has the length 1, but a `max_length` of 2", FINAL, {"dm.columns.SEX.verifications": [{"max_length": {"max": 2}}]}),
    ('[SUB-10] the `core` of DM.AGE cannot be "Cond"', FINAL, {f"{AGE}.core": "Cond"}),
    ("[SUB-10] DM.AGE is required, but not `mandatory`", FINAL, {f"{AGE}.core": "Req", f"{AGE}.mandatory": False}),
    ("[SUB-12] LB.LBORRES.ALT and LB.LBORRES.B select the same records", FINAL, {f"{RESULT_VALUE}.value_level.1": {"id": "B", "where": {"LBTESTCD": {"comparator": "NE", "values": ["AST"]}}}}),
    ("[SUB-14] DM.AGE repeats an origin", FINAL, {f"{AGE}.origins": ASSIGNED * 2}),
    ("[SUB-14] DM.USUBJID is both Assigned and Predecessor", FINAL, add_column("USUBJID", origins=[*ASSIGNED, {"type": "Predecessor", "description": "RAW.USUBJID"}])),
    ("[SUB-16] the origin of DM.AGE is Other, and has no description", FINAL, {f"{AGE}.origins.0.type": "Other"}),
    ("[SUB-19] ADLB.AVAL is declared Predecessor, but its derivation is a", FINAL, {f"{AVAL}.origins": [{"type": "Predecessor", "description": "DM.AGE"}]}),
    ("[SUB-20] the predecessor of ADLB.SEX is DM.GENDER, but it copies", FINAL, {"adlb.columns.SEX.submission.origins": [{"type": "Predecessor", "description": "DM.GENDER"}]}),
    ("[XPT-5] the label of DM.AGE is not printable ASCII, and has 4 bytes", FINAL, {"dm.columns.AGE.label": "Âge"}),
    ("[XPT-7] LB.LBORRES has the length 201", FINAL, {f"{RESULT_VALUE}.length": 201}),
    ('[XPT-7] DM.STUDYID can be "É"', FINAL, {"dm.columns.STUDYID.derivation": "'É'"}),
    ('[XPT-9] the format of ADLB.AVAL, "$10.", is no numeric SAS format', FINAL, {f"{AVAL}.display_format": "$10."}),
    ("ADLB.AVAL has 9 decimals in a length of 8", FINAL, {f"{AVAL}.significant_digits": 9}),
    ("the study has no `protocol_name`", DRAFT, {"project.study.protocol_name": ABSENT}),
    ("the SDTM document links no transport files", FINAL, {f"{SDTM}.transport": ABSENT}),
    ('`context` cannot be "FDA"', DRAFT, {f"{SDTM}.context": "FDA"}),
    ('`xml_lang` cannot be "en US"', DRAFT, {f"{SDTM}.xml_lang": "en US"}),
    ('a guide cannot be "SDTM-IG"; did you mean SDTMIG?', DRAFT, {f"{SDTM}.standards.0.name": "SDTM-IG"}),
    ('the status of SDTMIG cannot be "Done"', DRAFT, {f"{SDTM}.standards.0.status": "Done"}),
    ('the name of a terminology cannot be "Ours"', DRAFT, {f"{PUBLISHED}.standard.name": "Ours"}),
    ("the codelist SEX is ADaM terminology, not SDTM", FINAL, {f"{SEXES}.alias": "C81224"}),
    ('the type of the codelist TESTS cannot be "date"', DRAFT, {f"{TESTS}.data_type": "date"}),
    ("the order of the terms of the codelist TESTS is ambiguous", DRAFT, {f"{TESTS}.items.0.order": 1}),
    ("the terms of the codelist TESTS are left out", DRAFT, {f"{TESTS}.external": {"dictionary": "LOINC", "version": "2"}}),
    ("DM has no `structure`", DRAFT, {"dm.submission.structure": ABSENT}),
    ("DM has no `repeating`", DRAFT, {"dm.submission.repeating": ABSENT}),
    ('the subclass of DM cannot be "PEOPLE"', DRAFT, {"dm.submission.subclass": "PEOPLE"}),
    ("the length of DM.AGE cannot be 0", DRAFT, {f"{AGE}.length": 0}),
    ("the digits of ADLB.AVAL cannot be -1", DRAFT, {f"{AVAL}.significant_digits": -1}),
    ("[SUB-15] the origin of DM.AGE has no source", DRAFT, {f"{AGE}.origins.0.source": ABSENT}),
    ('the source of the origin of DM.AGE cannot be "CRO"', DRAFT, {f"{AGE}.origins.0.source": "CRO"}),
    ("[SUB-15] the source of DM.AGE cannot be Subject if it is Derived", FINAL, {f"{AGE}.origins.0.source": "Subject"}),
    ("[SUB-15] DM.SEX is inferred to be collected, and the spec does not say by whom", DRAFT, {f"{SEX}.origins": ABSENT}),
    ('the type of the pages that DM.SEX cites cannot be "Page"', DRAFT, {f"{SEX}.origins.0.documents.0.pages.type": "Page"}),
    ("the entry ALT of LB.LBORRES is left out, because its `where` is incomplete", DRAFT, {f"{ENTRY}.where.LBTESTCD": []}),
    ("NE compares LB.LBTESTCD with several values", FINAL, {f"{ENTRY}.where.LBTESTCD": {"comparator": "NE", "values": ["ALT", "AST"]}}),
    ("the result T1.R1 is left out, because the document has no ADSL", DRAFT, {f"{RESULT}.datasets.ADSL": {}}),
    ("Define-XML 2.0 does not support `non_standard` of LB", DRAFT, {**DEFINE_2_0, "lb.submission.non_standard": True}),
]  # fmt: skip


@pytest.mark.parametrize("version", ["2.1.11", "2.0.0"])
def test_valid_submission_has_no_findings(version, tmp_path):
    versions = {f"project.{section}.define_version": version for section in ("sdtm", "adam")}
    project = write_submission(tmp_path, versions)

    result = run_cli("check", project, "--submission")

    assert (result.exit_code, list_gaps(project)) == (0, [])
    assert [root[0][1].get("DefineVersion") for root in render_documents(project).values()] == [
        version
    ] * 2


@pytest.mark.slow
@pytest.mark.parametrize(("message", "is_draft", "changes"), CASES, ids=[c[0][:45] for c in CASES])
def test_violation_is_reported_and_documents_stay_valid(message, is_draft, changes, tmp_path):
    project = write_submission(tmp_path, deepcopy(changes, {id(ABSENT): ABSENT}))

    messages = list_gaps(project)

    assert any(text.startswith(message) for text in messages), messages
    assert len(render_documents(project)) == 2
    xml_content = b"".join(render_format(load_test_publication(project), "define").values())
    assert (b"<!-- Draft" in xml_content) == is_draft


def list_mixed_template_gaps(directory, origins):
    """Return the gaps of LB.LBORRES, which one template copies and the other sets to a constant."""
    rows = [
        {"id": "alt", "dataset": "RAW", "derivations": {"LBTESTCD": "'ALT'", "LBORRES": "RAW.ALT"}},
        {"id": "ast", "dataset": "RAW", "derivations": {"LBTESTCD": "'AST'", "LBORRES": "'0'"}},
    ]
    changes = {"lb.rows": rows, RESULT_VALUE: {"length": 20} | origins}
    return [gap for gap in list_gaps(write_submission(directory, changes)) if "LBORRES" in gap]


def test_origin_refuted_by_one_template_is_reported_for_some_rows(tmp_path):
    origins = {"origins": [{"type": "Derived", "source": "Sponsor"}], "method": "By test."}
    (gap,) = list_mixed_template_gaps(tmp_path, origins)
    assert "LB.LBORRES is declared Derived, but its derivation is a constant on some rows" in gap


def test_origin_inferred_for_one_entry_is_not_stated_for_the_variable(tmp_path):
    (gap,) = list_mixed_template_gaps(tmp_path, {})
    assert gap.startswith("[SUB-15] a value-level entry of LB.LBORRES is inferred to be collected")


def test_every_rule_id_is_tested_and_documented():
    def extract_rule_ids(text):
        return set(re.findall(r"\b(?:DD|OD|MD)\d{4}\b", text))

    files = (ROOT / "yamaa_docs" / "submission").rglob("*.py")
    source_rule_ids = extract_rule_ids("".join(file.read_text(encoding="utf-8") for file in files))

    conformance_tests = (ROOT / "tests" / "standards" / "test_conformance.py").read_text("utf-8")
    pages = [
        (ROOT / "docs" / name).read_text("utf-8") for name in ("define-xml.md", "standards.md")
    ]

    expected_messages = " ".join(case[0] for case in CASES)
    assert source_rule_ids == extract_rule_ids(expected_messages + conformance_tests)
    assert source_rule_ids <= extract_rule_ids("".join(pages))


def test_finding_has_location_id_and_fix(tmp_path):
    (tmp_path / "dm.yaml").write_text(DM)
    line = DM.splitlines().index("  - name: AGE") + 1

    result = run_cli("check", tmp_path, "--submission")

    expected = f"dm.yaml:{line}:5: gap: [OD0070] DM.AGE has no length; add `length` to its"
    assert expected in result.stderr
    assert result.exit_code == 1
    assert run_cli("check", tmp_path).exit_code == 0


def test_build_reports_drafts_and_unmeasured_lengths(tmp_path):
    project = write_submission(tmp_path, {f"{AGE}.length": ABSENT})

    result = run_cli("build", project, "-o", tmp_path / "out", "--format", "define")

    assert result.stdout.splitlines()[1:] == [
        "Submission metadata has 1 gap; see `check --submission`.",
        "Still a draft, for lack of needed facts: define/sdtm/define.xml. "
        "Text lengths are as declared, with no data to measure: ADLB.",
    ]
    assert [root.get("Context") for root in render_documents(project).values()] == [
        "Other",
        "Submission",
    ]


def test_findings_are_grouped_by_rule_with_counts(tmp_path):
    changes = {f"{AGE}.length": ABSENT, f"{AVAL}.length": ABSENT, f"{SEX}.role": "x"}

    lines = run_cli(
        "check", write_submission(tmp_path, changes), "--submission"
    ).stderr.splitlines()

    lines = list(dropwhile(lambda line: "warning: yamaa refuses to build" in line, lines))
    assert (lines[0], lines[3]) == ("OD0070: 2 gaps", "MD0049: 1 gap")
    assert re.search(r"adlb.yaml:\d+:\d+: gap: \[OD0070\] ADLB.AVAL has no length", lines[1])
    assert re.search(r"dm.yaml:\d+:\d+: gap: \[OD0070\] DM.AGE has no length", lines[2])


def test_json_has_each_located_finding_and_the_counts(tmp_path):
    project = write_submission(tmp_path, {f"{AGE}.length": ABSENT})

    result = run_cli("check", project, "--submission", "--json")

    report = json.loads(result.stdout)
    assert (result.exit_code, result.stderr, report["passed"]) == (1, "", False)
    assert (report["counts"]["gap"], report["dataset_count"]) == (1, 3)
    assert report["rules"][0] == {"rule": "OD0070", "severity": "gap", "count": 1}
    problem = next(problem for problem in report["problems"] if problem["severity"] == "gap")
    assert (problem["rule"], problem["message"]) == ("OD0070", "DM.AGE has no length")
    source_line = (tmp_path / "dm.yaml").read_text().splitlines()[problem["line"] - 1]
    assert problem["file"].endswith("dm.yaml")
    assert source_line.strip() == "submission:"
    assert "was not checked" in report["notes"][0]


def test_json_reports_invalid_settings(tmp_path):
    write_submission(tmp_path)
    (tmp_path / "yamaa-docs.yaml").write_text("standards: [absent.txt]\n")

    result = run_cli("check", tmp_path, "--json")

    report = json.loads(result.stdout)
    assert (result.exit_code, report["passed"], report["counts"]) == (1, False, {"error": 1})


def test_advisories_are_hints_that_do_not_fail(tmp_path):
    project = write_submission(tmp_path, {f"{SDTM}.specs": ["lb.yaml", "dm.yaml"]})

    result = run_cli("check", project, "--submission")

    assert result.exit_code == 0
    assert (
        "hint: the SDTM datasets are not in class order; list the `specs` as DM, LB"
        in result.stderr
    )
    assert "refuses DM without `core` for STUDYID, USUBJID, SEX" in result.stderr


def test_example_study_has_no_finding():
    result = run_cli("check", ROOT / "specs", "--submission")

    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.startswith("Conformance to CDISC's guides and terminology was not checked")
