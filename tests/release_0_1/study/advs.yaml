# Windows, and a row template that reads the rows of an earlier one.
yamaa: "1.0"
type: spec
domain: ADVS
keys: [USUBJID, PARAMCD, ASEQ]
input:
  VS: {path: vs.csv, schema: vs.yaml}
  ADSL: {path: adsl.csv, schema: adsl.yaml, key: [USUBJID]}
windows:
  by_date: {group_by: [USUBJID, PARAMCD], order_by: [ADT]}
intermediates:
  - {id: HEIGHT, dataset: SELF, key: [USUBJID], filter: "PARAMCD = 'HEIGHT'", order_by: [ADT], keep: last}
output:
  path: advs.csv
  columns: [USUBJID, PARAMCD, ASEQ, ADT, AVAL, RANK1, RANK2, PREV, LOCF1, LOCF2, ABLFL, PREFL]
rows:
  - id: measured
    dataset: VS
    derivations: {USUBJID: VS.USUBJID, PARAMCD: VS.VSTESTCD, ADT: VS.VSDT, AVAL: VS.VSSTRESN}
  - id: bmi
    dataset: VS
    filter: VS.VSTESTCD = 'WEIGHT'
    derivations: {USUBJID: VS.USUBJID, PARAMCD: "'BMI'", ADT: VS.VSDT, AVAL: "VS.VSSTRESN / POWER(HEIGHT.AVAL / 100, 2)"}
columns:
  - {name: USUBJID, type: str}
  - {name: PARAMCD, type: str}
  - {name: ADT, type: date}
  - {name: AVAL, type: float}
  - {name: TRTSDT, type: date, derivation: ADSL.TRTSDT}
  - {name: ASEQ, type: int, derivation: {row_number: {window: by_date}}}
  - {name: RANK1, type: int, derivation: {rank: {window: {order_by: [AVAL], filter: AVAL > 0}}}}
  - {name: RANK2, type: int, derivation: {rank: {window: by_date, method: dense}}}
  - {name: PREV, type: float, derivation: {row_value: {window: by_date, source: AVAL, offset: -1}}}
  - {name: LOCF1, type: float, derivation: {locf: {window: by_date, source: AVAL}}}
  - {name: LOCF2, type: float, derivation: {locf: {window: by_date, source: AVAL, include_current: false}}}
  - {name: ABLFL, type: str, derivation: {baseline_flag: {window: by_date, source: AVAL, date: ADT, reference: TRTSDT}}}
  - name: PREFL
    type: str
    derivation: {baseline_flag: {window: {group_by: [USUBJID, PARAMCD]}, source: AVAL, date: ADT, reference: TRTSDT, inclusive: false}}
