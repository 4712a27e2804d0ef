# No yamaa release has the keys that start with `made_up`, so each is reported as not described.
yamaa: "1.0"
type: spec
domain: AE
keys: [USUBJID]
made_up_field: 1
input:
  RAW: {path: ae.csv, made_up_option: true}
  CODES: codes.csv
intermediates:
  - {id: CODE, dataset: CODES, key: [USUBJID], made_up_clause: [b, a]}
output: {path: ae_out.csv, columns: [USUBJID, AETERM, AEDECOD]}
verifications: [{made_up_check: {limit: 1.0}}]
rows:
  - {id: events, dataset: RAW, made_up_clause: é, derivations: {USUBJID: RAW.SUBJECT}}
columns:
  - {name: USUBJID, type: str}
  - {name: AETERM, type: str, derivation: {made_up_operation: {source: RAW.TERM, by: USUBJID}}}
  - {name: AEDECOD, type: str, derivation: CODE.DECOD}
