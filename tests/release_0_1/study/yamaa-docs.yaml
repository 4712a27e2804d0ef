out: ../documents
formats: [define, html, md, xlsx, p21, define-html]
strict: true
with_data: true
title: R01 mapping specifications
version_tags: "draft-*"
layout:
  mapping: {title: Analysis variables}
  sdtm_mapping:
    title: Tabulation variables
    rename: {rule: Sponsor derivation}
    hide: [kind, order]
    add:
      - {title: Sponsor role, field: role}
      - {title: CRF page, annotation: crf_page}
      - {title: Owner, text: Sponsor team}
      - Sponsor notes
    order: [name, Sponsor role, rule]
  adam_mapping: {title: Sponsor analysis variables}
  dataset: {title: Sponsor dataset}
  working: {title: Sponsor working}
  rows: {title: Sponsor rows}
  lookups: {title: Sponsor lookups}
  value_level: {title: Sponsor value level}
  codelists: {title: Sponsor codelists}
  recodes: {title: Sponsor recodes}
  checks: {title: Sponsor checks}
  history: {title: Sponsor history}
site:
  logo: logo.svg
  templates: theme
  repository: https://example.org/sponsor/r01
  branch: review
  repository_folder: specs/r01
  discussion_category: sponsor-reviews
  giscus: {repo: sponsor/r01, repo_id: R_1, category: Comments, category_id: DIC_1}
  lifecycle: {DM: reviewed}
  tabs: [{title: Quality control, files: qc/*.sas}]
  preview_rows: 1
