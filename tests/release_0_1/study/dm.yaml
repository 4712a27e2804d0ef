# Input options, text operations, choices, conditions, verifications and submission metadata.
yamaa: "1.0"
type: spec
domain: DM
keys: [USUBJID]
input:
  RAW: {path: raw/dm.csv, types: {AGE: int, WEIGHT: float}, ordinal: LINE, empty_string: present, encoding: latin-1}
  SITES:
    path: raw/sites.csv
    key: [SITEID]
    require_match: true
    skip: 1
    fixed_width: [{name: SITEID, columns: 1-3}, {name: COUNTRY, columns: 5-7}]
base: RAW
filter: RAW.LINE > 0 AND NOT (RAW.SUBJECT IS NULL OR RAW.SUBJECT LIKE 'T%')
metadata: {owner: Data management}
submission:
  label: Demographics
  class: SPECIAL PURPOSE
  structure: One record per subject
  repeating: false
  comment: Screen failures are included.
output:
  path: dm.csv
  columns: [USUBJID, SITEID, COUNTRY, SEX, SEXL, SEXN, RACE, AGE, WEIGHT, AGEGR1, AGEGR2, OLDFL, TESTFL, COHORT,
    SCORE, GRADE, INITIAL, NUMBER, CODE, NOTE, UPPER, PROPER, PADDED, PREFIX, SUFFIX, PIECE, NCHAR, WTC, WTC2,
    BRTHDTC, RFSTDTC, DTHFL]
  order_by: [SITEID, {variable: USUBJID, direction: desc}]
  decimals: 2
  missing: "."
verifications:
  - unique: [SITEID, NUMBER]
  - all_or_none: {id: sex-pair, columns: [SEX, SEXL], severity: warning}
  - assert: {require: AGE >= 18}
  - assert: {when: "SEX = 'F'", require: WEIGHT > 30.5}
  - row_count: {min: 1, max: 500}
  - row_count: {id: share, group_by: [SITEID], filter: AGE > 65, when: "COUNTRY = 'PRT'", min_fraction: 0.0, max_fraction: 0.5}
columns:
  - name: USUBJID
    type: str
    label: Unique Subject Identifier
    derivation: {str_template: "R01-{RAW.SUBJECT}"}
    verifications: [not_missing, {max_length: {max: 12}}, {matches: {pattern: '^R01-\d+$'}}]
    metadata: {crf_page: "1"}
    submission:
      core: Req
      role: Identifier
      data_type: text
      length: 12
      mandatory: true
      key_sequence: 1
      order: 1
      origins: [{type: Derived}]
      method: Study and subject number.
  - {name: SITEID, type: str, derivation: RAW.SITE}
  - {name: COUNTRY, type: str, derivation: SITES.COUNTRY, submission: {codelist: COUNTRY, mandatory: false}}
  - name: SEX
    type: str
    label: Sex
    derivation: {mapping: {source: RAW.SEX, dict: {female: F, Outro: X}, case_sensitive: false, missing: X, unmapped: null}}
    verifications: [{allowed_values: {values: [F, X]}}]
    submission:
      codelist: SEX
      inventory_vocabulary: true
      comment: {text: As reported., oid: COM.SEX, documents: [acrf]}
      origins:
        - type: Collected
          source: Investigator
          description: Demographics form.
          documents:
            - {document: acrf, pages: {type: PhysicalRef, refs: "2", title: Demographics}}
            - {document: acrf, pages: {type: PhysicalRef, refs: "3"}}
  - {name: SEXL, type: str, derivation: {decode: {source: SEX, codelist: SEX}}}
  - {name: SEXN, type: int, derivation: {mapping: {source: SEX, dict: {F: 1, X: 0}}}}
  - {name: RACE, type: str, derivation: {first_available: {sources: [RAW.RACE, RAW.RACEOTH], missing: ""}}}
  - name: AGE
    type: int
    label: Age
    derivation: RAW.AGE
    verifications:
      - range: {min: 0}
      - range: {max: 120.0}
      - not_missing: {when: SEX IS NOT NULL}
      - not_missing: {max_fraction: 0.1}
  - name: WEIGHT
    type: float
    derivation: {round_half_away_from_zero: {source: RAW.WEIGHT, digits: 0}}
    submission:
      significant_digits: 0
      display_format: "5.0"
      method:
        description: Rounded to kilograms.
        name: Rounding
        type: Imputation
        oid: MT.WEIGHT
        documents: [acrf]
        expression: {context: R, code: round(weight)}
  - {name: AGEGR1, type: str, derivation: {cut: {source: AGE, breaks: [18.0, 64.5], labels: [Child, Adult, Senior]}}}
  - {name: AGEGR2, type: str, derivation: {cut: {source: AGE, breaks: [40], labels: [Low, High], closed: right, missing: Unknown}}}
  - {name: OLDFL, type: str, derivation: {flag: AGE BETWEEN 65 AND 120}}
  - name: TESTFL
    type: str
    derivation: {flag: {condition: "RAW.NOTE LIKE '%!_%' ESCAPE '!'", true_value: T, false_value: N, missing: U}}
  - name: COHORT
    type: str
    derivation:
      case:
        - {when: false, then: "'Never'"}
        - {when: "SITEID IN ('001', '002')", then: "'A'"}
        - {when: "str_contains(RAW.NOTE, 'b+')", then: {str_case: {source: RAW.NOTE, to: lower}}}
        - {when: true, then: null}
  - {name: SCORE, type: float, derivation: "-AGE + POWER(WEIGHT, 2.0) * 0.5 / 1e-7 - 0"}
  - {name: GRADEN, type: int, derivation: {value: RAW.GRADE, unconvertible: 0}}
  - {name: GRADE, type: str, derivation: {decode: {source: GRADEN, codelist: GRADE, missing: Not graded, unmapped: Other}}}
  - {name: INITIAL, type: str, derivation: {str_template: {template: "{{{RAW.INITIAL}}}", missing: "-"}}}
  - {name: NUMBER, type: str, derivation: {str_extract: {source: USUBJID, pattern: '\d+$'}}}
  - {name: CODE, type: str, derivation: {str_extract: {source: RAW.NOTE, pattern: '#(\w+)', group: 1, no_match: None}}}
  - {name: NOTE, type: str, derivation: {str_replace: {source: RAW.NOTE, pattern: '\s+', replacement: " "}}}
  - {name: UPPER, type: str, derivation: {str_case: {source: NOTE, to: upper}}}
  - {name: PROPER, type: str, derivation: {str_case: {source: NOTE, to: proper, delimiters: " -"}}}
  - {name: PADDED, type: str, derivation: {str_pad: {source: NUMBER, width: 6}}}
  - {name: PREFIX, type: str, derivation: {str_substr: {source: NOTE, start: 1, length: 3}}}
  - {name: SUFFIX, type: str, derivation: {str_substr: {source: NOTE, start: 4}}}
  - {name: PIECE, type: str, derivation: {str_substr: {source: NOTE, piece: 2, length: 200}}}
  - {name: NCHAR, type: int, derivation: {str_length: {source: NOTE, missing: 0}}}
  - {name: WTC, type: str, derivation: {str_decimal: {source: WEIGHT, decimals: 0}}}
  - {name: WTC2, type: str, derivation: {str_decimal: {source: WEIGHT, decimals: 1, width: 6}}}
  - {name: BRTHDTC, type: str, derivation: {dtc: {year: RAW.YEAR, month: RAW.MONTH, placeholders: true, invalid: null}}}
  - {name: RFSTDTC, type: str, derivation: {date_text: {source: RAW.START, forms: [iso, ddmonyyyy]}}}
  - {name: DTHFL, type: str, derivation: null, submission: {has_no_data: true, omitted: true}}
