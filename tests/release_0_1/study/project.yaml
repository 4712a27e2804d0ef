yamaa: "1.0"
type: project
study: {id: R01, name: R01}
codelists:
  - standard: {name: CDISC/NCI, publishing_set: SDTM, version: "2025-03-28"}
    codelists:
      - id: SEX
        name: Sex
        alias: C66731
        extensible: true
        format_name: $SEX
        items:
          - {value: F, decode: Female, alias: C16576, rank: 1, order: 1}
          - {value: X, decode: Não declarado, extended: true, rank: 2, order: 2}
  - codelists:
      - {id: UNIT, name: Unit, items: [{value: cm}, {value: kg}]}
      - {id: GRADE, name: Grade, data_type: integer, items: [{value: 0, decode: None}, {value: 1, decode: Mild}]}
      - {id: COUNTRY, name: Country, external: {dictionary: ISO 3166, version: "2020", href: "https://example.org/3166"}}
      - {id: DRUG, name: Drug, external: {dictionary: Drug names, version: "1"}}
functions:
  - name: body_surface
    description: Computes the body surface area.
    implementations: {python: study.body_surface, r: "study::body_surface"}
    params:
      - {name: weight, type: float, accepts_missing: true}
      - {name: height, type: float, default: 170.0}
    returns: float
    may_return_missing: true
  - {name: cutoff, description: Returns the data cutoff date., returns: date}
sdtm:
  specs: [dm.yaml, ex.yaml, vs.yaml]
  documents:
    - {id: acrf, kind: annotated_crf, link: acrf.pdf, title: Annotated Case Report Form}
adam:
  specs: [adsl.yaml, advs.yaml, addose.yaml]
