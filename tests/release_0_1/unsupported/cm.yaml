# A key that depends on a window, a function and a codelist that the project lacks, and no templates.
yamaa: "1.0"
type: spec
domain: CM
keys: [CMSEQ]
made_up_field: 2
input: {RAW: cm.csv}
output: {path: cm_out.csv, columns: [CMSEQ, CMTRT, CMROUTE]}
columns:
  - {name: CMSEQ, type: int, derivation: {row_number: {window: {order_by: [CMTRT]}}}}
  - {name: CMTRT, type: str, derivation: {function: {name: undeclared, args: {text: RAW.DRUG}}}}
  - {name: CMROUTE, type: str, derivation: {decode: {source: RAW.ROUTE, codelist: UNDECLARED}}}
