"""A runnable study of two projects and a directory of unlisted specs, which read each other."""

from yamaa_docs.services.build import load_publication

SPEC_FILES = (
    "sdtm/dm.yaml",
    "sdtm/vs.yaml",
    "adam/adsl.yaml",
    "adam/advs.yaml",
    "efficacy/adeff.yaml",
)
"""In dependency order."""

_DEMOGRAPHICS = """\
SUBJECT,YEARS,GENDER,ARM,SITE
3,70,Male,{},20
1,33,Female,{},10
2,65,Male,{},10
4,25,Female,{},20
"""
_VITALS = """\
SUBJECT,DAY,SYS,DIA
1,1,120,80
1,8,{},85
2,8,150,95
2,1,110,70
3,1,135,90
3,8,125,75
4,1,100,60
"""

LINKED_STUDY = {
    "sdtm/blinded/demog.csv": _DEMOGRAPHICS.format(*"AAAB"),
    "sdtm/unblinded/demog.csv": _DEMOGRAPHICS.format(*"BABA"),
    "sdtm/blinded/vitals.csv": _VITALS.format(130),
    "sdtm/unblinded/vitals.csv": _VITALS.format(170),
    "sdtm/project.yaml": """\
yamaa: "1.0"
type: project
study: {id: S1, name: S1, description: A study, protocol_name: S1}
codelists:
  - codelists:
      - id: SEX
        name: Sex
        data_type: text
        items: [{value: F, decode: Female}, {value: M, decode: Male}]
sdtm: {specs: [dm.yaml, vs.yaml]}
""",
    "sdtm/dm.yaml": """\
yamaa: "1.0"
type: spec
domain: DM
keys: [USUBJID]
input:
  RAW: {path: blinded/demog.csv, types: {YEARS: int}}
output:
  path: dm.csv
  columns: [USUBJID, AGE, SEX, SEXL, ARM, SITEID]
  order_by: [AGE]
columns:
  - {name: USUBJID, type: str, label: Subject, derivation: RAW.SUBJECT}
  - {name: AGE, type: int, label: Age, derivation: RAW.YEARS}
  - name: SEX
    type: str
    label: Sex
    derivation: {mapping: {source: RAW.GENDER, dict: {Male: M, Female: F}}}
  - name: SEXL
    type: str
    label: Sex Text
    derivation: {mapping: {source: SEX, dict: {F: Woman, M: Man}}}
  - {name: ARM, type: str, label: Arm, derivation: RAW.ARM}
  - {name: SITEID, type: str, label: Site, derivation: RAW.SITE}
""",
    "sdtm/vs.yaml": """\
yamaa: "1.0"
type: spec
domain: VS
keys: [USUBJID, VSTESTCD, VSDY]
input:
  RAW: {path: blinded/vitals.csv, types: {DAY: int, SYS: float, DIA: float}}
output:
  path: vs.csv
  columns: [USUBJID, VSTESTCD, VSDY, VSSTRESN, VSSEQ]
rows:
  - {id: sys, dataset: RAW, derivations: {VSTESTCD: "'SYSBP'", VSSTRESN: RAW.SYS}}
  - {id: dia, dataset: RAW, derivations: {VSTESTCD: "'DIABP'", VSSTRESN: RAW.DIA}}
columns:
  - {name: USUBJID, type: str, label: Subject, derivation: RAW.SUBJECT}
  - {name: VSTESTCD, type: str, label: Test}
  - {name: VSDY, type: int, label: Day, derivation: RAW.DAY}
  - {name: VSSTRESN, type: float, label: Result}
  - name: VSSEQ
    type: int
    label: Sequence Number
    derivation: {row_number: {window: {group_by: [USUBJID], order_by: [VSDY]}}}
""",
    "adam/project.yaml": """\
yamaa: "1.0"
type: project
study: {id: S1, name: S1, description: A study, protocol_name: S1}
adam: {specs: [adsl.yaml, advs.yaml]}
""",
    "adam/adsl.yaml": """\
yamaa: "1.0"
type: spec
domain: ADSL
keys: [USUBJID]
input:
  DM: {path: ../sdtm/dm.csv, schema: ../sdtm/dm.yaml}
  VS: {path: ../sdtm/vs.csv, key: [USUBJID], types: {VSDY: int, VSSTRESN: float}}
base: DM
intermediates:
  - {id: FIRST, dataset: VS, key: [USUBJID], order_by: [VS.VSDY], keep: first}
output:
  path: adsl.csv
  columns: [USUBJID, AGE, OLDFL, SEXL, TRT, SITEID, SITESEQ, FIRSTVAL, MAXVAL]
columns:
  - {name: USUBJID, type: str, label: Subject, derivation: DM.USUBJID}
  - {name: AGE, type: int, label: Age, derivation: DM.AGE}
  - {name: OLDFL, type: str, label: Elderly, derivation: {flag: AGE >= 65}}
  - {name: SEXL, type: str, label: Sex Text, derivation: DM.SEXL}
  - {name: TRT, type: str, label: Treatment, derivation: DM.ARM}
  - {name: SITEID, type: str, label: Site, derivation: DM.SITEID}
  - name: SITESEQ
    type: int
    label: Number in Site
    derivation: {row_number: {window: {group_by: [SITEID], order_by: [SITEID]}}}
  - {name: FIRSTVAL, type: float, label: First Result, derivation: FIRST.VSSTRESN}
  - {name: MAXVAL, type: float, label: Highest Result, derivation: {aggregate: MAX(VS.VSSTRESN)}}
""",
    "adam/advs.yaml": """\
yamaa: "1.0"
type: spec
domain: ADVS
keys: [USUBJID, PARAMCD, ADY]
input:
  VS: {path: ../sdtm/vs.csv, schema: ../sdtm/vs.yaml}
  ADSL: {path: adsl.csv, schema: adsl.yaml, key: [USUBJID]}
output:
  path: advs.csv
  columns: [USUBJID, PARAMCD, ADY, AVAL, TRT, HIGHFL, ASEQ]
rows:
  - id: sys
    dataset: VS
    filter: VS.VSTESTCD IN ('SYSBP', 'SBP') AND VS.VSDY > 0
    derivations: {PARAMCD: "'SYS'", AVAL: VS.VSSTRESN}
  - id: dia
    dataset: VS
    filter: VS.VSTESTCD = 'DIABP'
    derivations: {PARAMCD: "'DIA'", AVAL: VS.VSSTRESN + 1}
columns:
  - {name: USUBJID, type: str, label: Subject, derivation: VS.USUBJID}
  - {name: PARAMCD, type: str, label: Parameter Code}
  - {name: ADY, type: int, label: Day, derivation: VS.VSDY}
  - {name: AVAL, type: float, label: Value}
  - {name: TRT, type: str, label: Treatment, derivation: ADSL.TRT}
  - {name: HIGHFL, type: str, label: High, derivation: {flag: AVAL > 120}}
  - name: ASEQ
    type: int
    label: Sequence Number
    derivation: {row_number: {window: {group_by: [USUBJID], order_by: [ADY]}}}
""",
    "efficacy/adeff.yaml": """\
yamaa: "1.0"
type: spec
domain: ADEFF
keys: [USUBJID]
input:
  ADSL: ../adam/adsl.csv
  ADVS: {path: ../adam/advs.csv, key: [USUBJID], types: {ADY: int, AVAL: float}}
base: ADSL
intermediates:
  - {id: LAST, dataset: ADVS, key: [USUBJID], order_by: [ADVS.ADY], keep: last}
output:
  path: adeff.csv
  columns: [USUBJID, TRT, OLDFL, SEXL, LASTVAL, TOTAL]
columns:
  - {name: USUBJID, type: str, label: Subject, derivation: ADSL.USUBJID}
  - {name: TRT, type: str, label: Treatment, derivation: ADSL.TRT}
  - {name: OLDFL, type: str, label: Elderly, derivation: ADSL.OLDFL}
  - {name: SEXL, type: str, label: Sex Text, derivation: ADSL.SEXL}
  - {name: LASTVAL, type: float, label: Last Value, derivation: LAST.AVAL}
  - {name: TOTAL, type: float, label: Total, derivation: {aggregate: SUM(ADVS.AVAL)}}
""",
}


def load_calculators(path):
    """Return each dataset at `path` with the fingerprint calculator of its study, by name."""
    publication, load_result = load_publication(path)
    assert len(load_result.studies) == len(load_result.locations), load_result.problems
    return {
        name: (dataset, document.fingerprints)
        for document in publication.studies
        for name, dataset in document.study.datasets.items()
    }
