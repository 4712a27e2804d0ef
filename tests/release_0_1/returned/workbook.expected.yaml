# Written by `yamaa-docs review import`. Keep it under version control.
format: yamaa-docs-reviews
version: 1
reviews:
- reviewer: Reviewer B
  date: '2027-01-08'
  project: project.yaml
  specs_version: '42010421'
  file_digest: cbcf486d853ecfdc
  entries:
  - about: 'Cover: Names'
    action: edited
    column: the text
    was: A bare name is a variable of this dataset, on the same row. DM.AGE is the field AGE of the input
      or lookup DM. A working variable is computed but not delivered. Text constants are in quotes. Records
      are read from inputs; rows are made for this dataset.
    text: Reviewer B
  - dataset: DM
    variable: USUBJID
    action: approved
    fingerprint: 77678bba934c931e
  - dataset: DM
    variable: SEX
    action: comment
    column: Sponsor notes
    text: Confirmed with the site.
    fingerprint: 8dfe659ac1ed0b0c
  - dataset: DM
    variable: RACE
    action: comment
    column: Variable Label
    text: The label is missing.
    fingerprint: 0fe434bbee170a8b
  - dataset: DM
    variable: AGE
    action: change requested
    fingerprint: 4f1eee0e714ccead
  - dataset: DM
    variable: AGE
    action: comment
    text: |-
      Use the age at consent.
      See section 4 (≥ 18).
    fingerprint: 4f1eee0e714ccead
  - dataset: EX
    variable: EXDOSE
    action: edited
    column: Sponsor derivation
    was: DOSES.DOSE * 1000.
    text: DOSES.DOSE in milligrams.
    fingerprint: 23c45ac6b2e50b8f
  - dataset: ADSL
    variable: TRTSDT
    action: approved
    fingerprint: 67b51042ca706d05-e598906e879d8423
  - dataset: ADVS
    template: bmi
    action: approved
    fingerprint: 73f496c57a7b68a3-d86df18384b41225
  - dataset: DM
    variable: GRADEN
    action: comment
    text: Deliver this variable.
    fingerprint: 707cacd312759036
  - dataset: DM
    template: ''
    action: approved
    fingerprint: 9bbb29b63129e54c
  - dataset: ADSL
    about: 'Sponsor lookups: FIRST'
    action: edited
    column: Choice
    was: Of several, take the one with the earliest EX.EXSTDT; on a tie, the first in the input. A record
      with no EX.EXSTDT counts as latest.
    text: Take the last record.
    fingerprint: 25a6e6a268d96359-54e14798cd8aeee7
  - dataset: ADSL
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer B
    fingerprint: 25a6e6a268d96359-54e14798cd8aeee7
