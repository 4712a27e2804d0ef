# Written by `yamaa-docs review import`. Keep it under version control.
format: yamaa-docs-reviews
version: 1
reviews:
- reviewer: Reviewer A
  date: '2027-01-08'
  project: project.yaml
  specs_version: fed5312b
  file_digest: 420cc0318fedbb98
  entries:
  - dataset: AE
    variable: USUBJID
    action: approved
    fingerprint: 99482a388bdee068
  - dataset: AE
    variable: AETERM
    action: approved
    fingerprint: 8428685fd586ad33
  - dataset: AE
    variable: AEDECOD
    action: approved
    fingerprint: 1051c9fd33d2c999
  - dataset: AE
    template: events
    action: approved
    fingerprint: 8e71fd59bae60743
  - dataset: CM
    variable: CMSEQ
    action: approved
    fingerprint: fdd033cb7dc6f7bd
  - dataset: CM
    variable: CMTRT
    action: approved
    fingerprint: 8885d11b005f5bf1
  - dataset: CM
    variable: CMROUTE
    action: approved
    fingerprint: 2d0a43fb8df6ca21
  - dataset: CM
    template: ''
    action: approved
    fingerprint: bec413f0a4aa79bb
  - dataset: AE
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer A
    fingerprint: e3a1cc242f4cfad8
  - dataset: CM
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer A
    fingerprint: 8be086f73f67f2aa
