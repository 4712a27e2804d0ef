# Grouped row templates, ODM items, value-level metadata and reproduced dataset metadata.
yamaa: "1.0"
type: spec
domain: VS
keys: [USUBJID, VISIT, VSTESTCD]
input: {ODM: raw/odm.csv}
submission:
  mode: reproduced
  artifact: vs.xpt
  label: Vital Signs
  class: FINDINGS
  subclass: MEASUREMENTS
  repeating: true
  reference_data: true
  has_no_data: true
  domain: VS
  standard: SDTMIG
  non_standard: true
output:
  path: vs.csv
  columns: [USUBJID, VISIT, VSTESTCD, VSSTRESN, VSSTRESU, VSDT]
rows:
  - id: height
    group_by: [ODM.SubjectKey, ODM.StudyEventOID]
    derivations:
      VSTESTCD: "'HEIGHT'"
      VSSTRESN: {odm: ODM.IT.HEIGHT}
      VSSTRESU: "'cm'"
  - id: weight
    group_by: [ODM.SubjectKey, ODM.StudyEventOID]
    filter: VSSTRESN IS NOT NULL
    derivations:
      VSTESTCD: "'WEIGHT'"
      VSSTRESN:
        odm: {item: ODM.IT.WEIGHT, event: [SCR, WK1], form: [VS], item_group: [BODY], filter: ODM.ItemGroupRepeatKey = '1'}
      VSSTRESU: "'kg'"
columns:
  - {name: USUBJID, type: str, derivation: ODM.SubjectKey}
  - {name: VISIT, type: str, derivation: ODM.StudyEventOID}
  - {name: VSTESTCD, type: str}
  - {name: VSSTRESN, type: float}
  - name: VSSTRESU
    type: str
    submission:
      value_level:
        - {id: height, where: {VSTESTCD: [HEIGHT]}}
        - id: other
          label: Other units
          name: OTHER
          oid: IT.VS.OTHER
          where_oid: WC.VS.OTHER
          where: {VSTESTCD: {comparator: NOTIN, values: [HEIGHT, PULSE]}}
          codelist: UNIT
  - {name: VSDT, type: date, derivation: {odm: ODM.IT.VISDAT}}
