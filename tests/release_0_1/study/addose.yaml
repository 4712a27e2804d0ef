# Row templates that are driven by intermediates: an inner join and repeated records.
yamaa: "1.0"
type: spec
domain: ADDOSE
keys: [USUBJID, KIND, ASEQ]
input:
  EX: {path: ex.csv, schema: ex.yaml}
  VS: {path: vs.csv, schema: vs.yaml}
intermediates:
  - {id: PAIRS, dataset: EX, inner_join: VS, key: [USUBJID], derivations: {SUBJECT: EX.USUBJID, DAY: VS.VSDT}}
  - {id: DAYS, dataset: EX, repeat: {count: EX.EXDUR, index: NTH}, derivations: {SUBJECT: EX.USUBJID, DAY: EX.EXSTDT}}
output:
  path: addose.csv
  columns: [USUBJID, KIND, ASEQ, ADT]
rows:
  - {id: pairs, dataset: PAIRS, derivations: {USUBJID: PAIRS.SUBJECT, KIND: "'PAIR'", ADT: PAIRS.DAY}}
  - {id: days, dataset: DAYS, derivations: {USUBJID: DAYS.SUBJECT, KIND: "'DAY'", ADT: DAYS.DAY}}
columns:
  - {name: USUBJID, type: str}
  - {name: KIND, type: str}
  - {name: ADT, type: date}
  - {name: ASEQ, type: int, derivation: {row_number: {window: {group_by: [USUBJID, KIND], order_by: [ADT]}}}}
