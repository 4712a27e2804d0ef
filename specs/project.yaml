yamaa: "1.0"
type: project

study:
  id: KVX417-101
  name: KVX417-101
  protocol_name: KVX417-101
  description: >-
    A Phase 1b, randomized, double-blind, placebo-controlled study of intravenous
    KVX-417 in adults with atopic dermatitis and in healthy volunteers

codelists:
  - codelists-sdtm.yaml
  - codelists-adam.yaml
  - codelists-sponsor.yaml

sdtm:
  specs:
    - sdtm/dm/spec.yaml
    - sdtm/ex/spec.yaml
    - sdtm/ae/spec.yaml
    - sdtm/lb/spec.yaml
    - sdtm/vs/spec.yaml
    - sdtm/suppdm/spec.yaml
  standards:
    - {name: SDTMIG, version: "3.4", status: Final}
  context: Submission
  transport: xpt
  define: submission/sdtm/define.xml
  stylesheet: define2-1.xsl
  documents:
    - id: acrf
      kind: annotated_crf
      link: acrf.pdf
      title: Annotated Case Report Form
    - id: csdrg
      kind: supplemental
      link: csdrg.pdf
      title: Clinical Study Data Reviewer's Guide

adam:
  specs:
    - adam/adsl/spec.yaml
    - adam/adae/spec.yaml
    - adam/adex/spec.yaml
    - adam/advs/spec.yaml
  standards:
    - {name: ADaMIG, version: "1.3", status: Final}
  context: Submission
  transport: xpt
  define: submission/adam/define.xml
  stylesheet: define2-1.xsl
  documents:
    - id: adrg
      kind: supplemental
      link: adrg.pdf
      title: Analysis Data Reviewer's Guide
