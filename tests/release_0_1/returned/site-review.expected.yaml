# Written by `yamaa-docs review import`. Keep it under version control.
format: yamaa-docs-reviews
version: 1
reviews:
- reviewer: Reviewer C
  date: '2027-01-08'
  project: project.yaml
  specs_version: '42010421'
  file_digest: e0209bc4f774e55d
  entries:
  - dataset: ADSL
    about: 'The task is right: the rules say what this dataset should hold.'
    action: agreed
    fingerprint: 25a6e6a268d96359-54e14798cd8aeee7
  - dataset: ADSL
    about: The inputs and the output are right for this task.
    action: disagreed
    text: |-
      VS needs a schema link.
      Also check BANDS (≥ 65).
    fingerprint: 25a6e6a268d96359-54e14798cd8aeee7
