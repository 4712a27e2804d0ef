# The syntax of yamaa 0.5.0.
schema_version: "1.0"
domain: EX
keys: [USUBJID, EXSEQ]
input:
  DOSES: {path: raw/ex.csv, types: {SEQ: int, DOSE: float, START: date, END: date}}
  KITS: raw/kits.csv
  DM: {path: dm.csv, schema: dm.yaml}
base: DOSES
intermediates:
  - {id: SUBJECT, dataset: DM, no_match: {literal: null}}
output:
  path: ex.csv
  columns: [USUBJID, EXSEQ, DOMAIN, EXTRT, EXDOSE, EXDOSGR, EXSTDT, EXENDT, EXDUR, EXLOT, SITEID]
columns:
  - {name: USUBJID, type: str, derivation: DOSES.USUBJID}
  - {name: EXSEQ, type: int, derivation: DOSES.SEQ}
  - {name: DOMAIN, type: str, derivation: {literal: EX}}
  - {name: EXTRT, type: str, derivation: DOSES.DRUG, submission: {codelist: DRUG, origin: {type: Collected}}}
  - {name: EXDOSE, type: float, derivation: {compute: {expr: DOSES.DOSE * 1000}}}
  - {name: EXDOSGR, type: str, derivation: {cut: {source: EXDOSE, breaks: [50], labels: [Low, High], right: true}}}
  - {name: EXSTDT, type: date, derivation: DOSES.START}
  - {name: EXENDT, type: date, derivation: DOSES.END}
  - {name: EXDUR, type: int, derivation: {diff: {type: date, start: EXSTDT, end: EXENDT, unit: day, bounds: inclusive}}}
  - {name: EXLOT, type: str, derivation: {source: {variable: KITS.LOT, absent: Unknown}}}
  - {name: SITEID, type: str, derivation: SUBJECT.SITEID}
