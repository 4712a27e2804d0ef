# Cross-dataset dependencies, lookups, aggregates, functions, dates and times.
yamaa: "1.0"
type: spec
domain: ADSL
keys: [USUBJID]
input:
  DM: {path: dm.csv, schema: dm.yaml}
  EX: {path: ex.csv, schema: ex.yaml, key: [USUBJID]}
  VS: {path: vs.csv, types: {VSSTRESN: float, VSDT: date}}
  BANDS: {path: raw/bands.csv, types: {LOW: int, HIGH: int}}
  EVENTS: {path: raw/events.csv, key: {SUBJECT: USUBJID}, types: {START: datetime, END: datetime}}
base: DM
intermediates:
  - id: FIRST
    dataset: EX
    key: [USUBJID]
    filter: EX.EXDOSE > 0
    order_by: [{variable: EX.EXSTDT, nulls: last}]
    keep: first
    derivations:
      GRAMS: EX.EXDOSE / 1000
      DAYS: {type: int, derivation: EX.EXDUR, unconvertible: null}
    verifications: [{unique: [USUBJID, EXSEQ]}]
  - {id: BAND, dataset: BANDS, key: none, between: {value: AGE, lower: LOW, upper: HIGH}, require_match: true}
  - {id: ABOVE, dataset: BANDS, key: none, between: {value: AGE, lower: LOW, closed: neither}, order_by: [LOW], keep: last}
  - {id: NEAREST, dataset: VS, key: [USUBJID], nearest: {source: VSDT, to: TRTSDT, unit: day}}
  - {id: BODY, dataset: VS, key: [USUBJID], pivot: {name: VSTESTCD, value: VSSTRESN, fields: [HEIGHT, WEIGHT]}, absent: 0}
output:
  path: adsl.csv
  columns: [USUBJID, AGE, WEIGHT, TRTSDT, TRTEDT, DOSE1, DAYS1, BAND1, BAND2, VISIT1, BSA, CUTDT, NDOSE, DOSEQ, DRUGS,
    NSITE, MINDT, MAXDT, BRTHDT, BRTHDTF, BRTHPREC, STARTDT, STARTDTM, STARTTMF, STARTPRC, AGEY, HOURS, ENDDY, NEXTDT,
    LATERDTM, EVDT, EVTM, EVSEC, EVDAY, YEARDTC, EVDTC, DURC, DURN, DURN2, PERIOD]
columns:
  - {name: USUBJID, type: str, derivation: DM.USUBJID}
  - {name: AGE, type: int, derivation: DM.AGE}
  - {name: WEIGHT, type: float, derivation: DM.WEIGHT}
  - {name: TRTSDT, type: date, derivation: FIRST.EXSTDT}
  - {name: TRTEDT, type: date, derivation: {source: {variable: EX.EXENDT, order_by: [EX.EXSEQ], keep: last}}}
  - {name: DOSE1, type: float, derivation: FIRST.GRAMS}
  - {name: DAYS1, type: int, derivation: FIRST.DAYS}
  - {name: BAND1, type: str, derivation: BAND.NAME}
  - {name: BAND2, type: str, derivation: ABOVE.NAME}
  - {name: VISIT1, type: str, derivation: NEAREST.VISIT}
  - {name: BSA, type: float, derivation: {function: {name: body_surface, args: {weight: BODY.WEIGHT, height: BODY.HEIGHT}}}}
  - {name: CUTDT, type: date, derivation: {function: {name: cutoff}}}
  - {name: NDOSE, type: int, derivation: {aggregate: COUNT(EX.*)}}
  - name: DOSEQ
    type: float
    derivation:
      aggregate:
        expr: QUANTILE(DAILY)
        quantile: 0.9
        filter: EX.EXENDT >= DATE '2025-01-01'
        between: {value: CUTDT, upper: EX.EXENDT, closed: right}
        derivations: {DAILY: {type: float, derivation: EX.EXDOSE / EX.EXDUR}}
  - {name: DRUGS, type: str, derivation: {aggregate: {expr: STR_JOIN(EX.EXTRT), separator: ", ", distinct: true, order_by: [EX.EXTRT]}}}
  - {name: SITEID, type: str, derivation: DM.SITEID}
  - {name: NSITE, type: int, derivation: {aggregate: {expr: COUNT(USUBJID), group_by: [SITEID]}}}
  - {name: MINDT, type: date, derivation: {least: {sources: [TRTEDT, CUTDT]}}}
  - {name: MAXDT, type: date, derivation: {greatest: {sources: [TRTEDT, CUTDT]}}}
  - name: BRTHDT
    type: date
    derivation:
      impute: {type: date, source: DM.BRTHDTC, month: 6, day: 15, not_before: EPOCHDT, not_after: TRTSDT, fallback: EPOCHDT, invalid: null}
  - {name: EPOCHDT, type: date, derivation: DATE '1900-01-01'}
  - {name: BRTHDTF, type: str, derivation: {imputation_flag: {source: DM.BRTHDTC, part: date}}}
  - {name: BRTHPREC, type: str, derivation: {precision: {type: date, source: DM.BRTHDTC}}}
  - {name: STARTDT, type: date, derivation: {impute: {type: date, source: DM.RFSTDTC, day: last}}}
  - {name: STARTDTM, type: datetime, derivation: {impute: {type: datetime, source: DM.RFSTDTC, time: first}}}
  - {name: STARTTMF, type: str, derivation: {imputation_flag: {source: DM.RFSTDTC, part: time, seconds_collected: false}}}
  - {name: STARTPRC, type: str, derivation: {precision: {type: datetime, source: DM.RFSTDTC, invalid: null}}}
  - {name: AGEY, type: int, derivation: {diff: {type: date, start: BRTHDT, end: TRTSDT, unit: year}}}
  - {name: HOURS, type: float, derivation: {diff: {type: datetime, start: EVENTS.START, end: EVENTS.END, unit: hour}}}
  - {name: ENDDY, type: int, derivation: {study_day: {source: TRTEDT, reference: TRTSDT}}}
  - {name: NEXTDT, type: date, derivation: {shift: {type: date, source: TRTEDT, days: 1}}}
  - {name: LATERDTM, type: datetime, derivation: {shift: {type: datetime, source: STARTDTM, amount: NDOSE, unit: hour}}}
  - {name: EVDT, type: date, derivation: {to_date: {source: EVENTS.START}}}
  - {name: EVTM, type: time, derivation: {to_time: {source: EVENTS.START}}}
  - {name: EVSEC, type: int, derivation: {time_of_day: {source: EVENTS.START}}}
  - {name: EVDAY, type: int, derivation: {to_epoch_day: {source: EVDT}}}
  - {name: YEARDTC, type: str, derivation: {dtc: {year: EVENTS.YEAR}}}
  - {name: EVDTC, type: str, derivation: {date_text: {source: EVENTS.DATE, forms: [yyyymmdd], invalid: null}}}
  - {name: DURC, type: str, derivation: {duration_text: {source: HOURS, unit: hour}}}
  - {name: DURN, type: float, derivation: {duration_value: {source: DURC, unit: minute}}}
  - {name: DURN2, type: float, derivation: {duration_value: {source: EVENTS.DURATION, unit: day, invalid: null}}}
  - {name: PERIOD, type: str, derivation: {calendar_duration: {start: TRTSDT, end: TRTEDT}}}
