"""A spec with a detail, a join, a lookup, a working variable and an ODM item."""

DETAIL_TEXT = "has no digit"
DETAILED_SPEC = """\
yamaa: "1.0"
type: spec
domain: DM
keys: [USUBJID]
base: RAW
input:
  RAW: raw.csv
  SITES: {path: sites.csv, key: [USUBJID]}
  EX: ex.csv
  ODM: odm.xml
output:
  path: dm.csv
  columns: [DOMAIN, USUBJID, SITE, CODE, DOSE, DOUBLED, ADULT, RANK, SEX, COPY]
intermediates:
  - id: FIRST
    dataset: EX
    key: [USUBJID]
    filter: EX.GIVEN = 'Y'
    order_by: [EX.DAY]
    keep: first
columns:
  - {name: DOMAIN, type: str, derivation: "'DM'"}
  - {name: USUBJID, type: str, derivation: RAW.SUBJECT}
  - {name: SITE, type: str, derivation: SITES.NAME}
  - name: CODE
    type: str
    derivation: {str_extract: {source: SITES.CODE, pattern: "[0-9]+", no_match: null}}
  - {name: COPY, type: str, derivation: CODE}
  - {name: DOSE, type: int, derivation: FIRST.DOSE}
  - {name: DOUBLED, type: int, derivation: DOSE * 2}
  - {name: YEARS, type: int, derivation: RAW.AGE}
  - name: ADULT
    type: str
    derivation: {case: [{when: YEARS >= 18, then: "'Y'"}]}
  - name: RANK
    type: int
    derivation: {row_number: {window: {group_by: [SITE], order_by: [YEARS]}}}
  - {name: SEX, type: str, derivation: {odm: ODM.I_SEX}}
"""
