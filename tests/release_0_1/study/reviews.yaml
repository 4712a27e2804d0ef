# Written by `yamaa-docs review import`. Keep it under version control.
format: yamaa-docs-reviews
version: 1
reviews:
- reviewer: Reviewer A
  date: '2027-01-08'
  project: project.yaml
  specs_version: '42010421'
  file_digest: 17a9bfd9c9ee8fbc
  entries:
  - dataset: DM
    variable: USUBJID
    action: approved
    fingerprint: 77678bba934c931e
  - dataset: DM
    variable: SITEID
    action: approved
    fingerprint: 07cf7d3a0e18f14c
  - dataset: DM
    variable: COUNTRY
    action: approved
    fingerprint: 255b42207f1c4b25
  - dataset: DM
    variable: SEX
    action: approved
    fingerprint: 8dfe659ac1ed0b0c
  - dataset: DM
    variable: SEXL
    action: approved
    fingerprint: 51ad9b7cd84f560f
  - dataset: DM
    variable: SEXN
    action: approved
    fingerprint: 7e3a6cca745c5298
  - dataset: DM
    variable: RACE
    action: approved
    fingerprint: 0fe434bbee170a8b
  - dataset: DM
    variable: AGE
    action: approved
    fingerprint: 4f1eee0e714ccead
  - dataset: DM
    variable: WEIGHT
    action: approved
    fingerprint: c9e6f825c2396896
  - dataset: DM
    variable: AGEGR1
    action: approved
    fingerprint: a286372468963a5a
  - dataset: DM
    variable: AGEGR2
    action: approved
    fingerprint: 3ba0d93aec5227e2
  - dataset: DM
    variable: OLDFL
    action: approved
    fingerprint: 8a2ad0c6f7875586
  - dataset: DM
    variable: TESTFL
    action: approved
    fingerprint: 23fa5fa81ca0559f
  - dataset: DM
    variable: COHORT
    action: approved
    fingerprint: 0470ad80f39cd204
  - dataset: DM
    variable: SCORE
    action: approved
    fingerprint: bd465f998c13e8af
  - dataset: DM
    variable: GRADE
    action: approved
    fingerprint: b05b0b658c2c6efd
  - dataset: DM
    variable: INITIAL
    action: approved
    fingerprint: 8afa30222367762f
  - dataset: DM
    variable: NUMBER
    action: approved
    fingerprint: 2d859ea13cb43a15
  - dataset: DM
    variable: CODE
    action: approved
    fingerprint: 4c8350d3bc95716d
  - dataset: DM
    variable: NOTE
    action: approved
    fingerprint: 4311a7b468f5e9f4
  - dataset: DM
    variable: UPPER
    action: approved
    fingerprint: ad3e3d1a87498d7a
  - dataset: DM
    variable: PROPER
    action: approved
    fingerprint: 6f8b6ebc99e56db7
  - dataset: DM
    variable: PADDED
    action: approved
    fingerprint: a98a7fbd682edb1f
  - dataset: DM
    variable: PREFIX
    action: approved
    fingerprint: 0137f7f64ef4d669
  - dataset: DM
    variable: SUFFIX
    action: approved
    fingerprint: e1b9c9fa4340d5c1
  - dataset: DM
    variable: PIECE
    action: approved
    fingerprint: 5d7eb64a6e9bd7d9
  - dataset: DM
    variable: NCHAR
    action: approved
    fingerprint: ef2b4f5b67654c2b
  - dataset: DM
    variable: WTC
    action: approved
    fingerprint: eeb4b0f3214fc1e6
  - dataset: DM
    variable: WTC2
    action: approved
    fingerprint: 41e5cccfd04d0011
  - dataset: DM
    variable: BRTHDTC
    action: approved
    fingerprint: 1eb75453b47569ef
  - dataset: DM
    variable: RFSTDTC
    action: approved
    fingerprint: 62e2e50e1a1a55ed
  - dataset: DM
    variable: DTHFL
    action: approved
    fingerprint: 99e9dd3fda430c34
  - dataset: EX
    variable: USUBJID
    action: approved
    fingerprint: 3c9588e74cae2b5e
  - dataset: EX
    variable: EXSEQ
    action: approved
    fingerprint: 818969563bae8991
  - dataset: EX
    variable: DOMAIN
    action: approved
    fingerprint: 2768de886fa41cdc
  - dataset: EX
    variable: EXTRT
    action: approved
    fingerprint: 0d7a72799db956ca
  - dataset: EX
    variable: EXDOSE
    action: approved
    fingerprint: 23c45ac6b2e50b8f
  - dataset: EX
    variable: EXDOSGR
    action: approved
    fingerprint: 36aef6825aad244e
  - dataset: EX
    variable: EXSTDT
    action: approved
    fingerprint: 1838f04e5bcc2268
  - dataset: EX
    variable: EXENDT
    action: approved
    fingerprint: a0f18bb6408f7106
  - dataset: EX
    variable: EXDUR
    action: approved
    fingerprint: 7d6dadfca29dccc5
  - dataset: EX
    variable: EXLOT
    action: approved
    fingerprint: 908dd05074aa29a7
  - dataset: EX
    variable: SITEID
    action: approved
    fingerprint: 2a76ec2cc08affe8-2db19928a95dcda3
  - dataset: VS
    variable: USUBJID
    action: approved
    fingerprint: 11aa07fd7de74c1f
  - dataset: VS
    variable: VISIT
    action: approved
    fingerprint: cca05aa9e910eab2
  - dataset: VS
    variable: VSTESTCD
    action: approved
    fingerprint: 4be805f9eab6c7a5
  - dataset: VS
    variable: VSSTRESN
    action: approved
    fingerprint: 744e6f58c80db83d
  - dataset: VS
    variable: VSSTRESU
    action: approved
    fingerprint: a7254f9c9ddfadfd
  - dataset: VS
    variable: VSDT
    action: approved
    fingerprint: 40ac770c25af620b
  - dataset: VS
    template: height
    action: approved
    fingerprint: a5d9891763d479ab
  - dataset: VS
    template: weight
    action: approved
    fingerprint: 030686f049585803
  - dataset: ADSL
    variable: USUBJID
    action: approved
    fingerprint: c2fc60fa3d7161ab-c1a949a99347b93b
  - dataset: ADSL
    variable: AGE
    action: approved
    fingerprint: ed88b4801c33856a-67955136b33904eb
  - dataset: ADSL
    variable: WEIGHT
    action: approved
    fingerprint: 3f1e73872635cc28-d3b76abf1046f729
  - dataset: ADSL
    variable: TRTSDT
    action: approved
    fingerprint: 67b51042ca706d05-e598906e879d8423
  - dataset: ADSL
    variable: TRTEDT
    action: approved
    fingerprint: c2751220e31c5b7a-c95593d5d046b204
  - dataset: ADSL
    variable: DOSE1
    action: approved
    fingerprint: 4ea32eeb4ef4c13f-0d0803a625bd3e55
  - dataset: ADSL
    variable: DAYS1
    action: approved
    fingerprint: bf71395f007dc129-4e241ab313095c46
  - dataset: ADSL
    variable: BAND1
    action: approved
    fingerprint: e0cf64e990a02de4-0ac3563f481eda90
  - dataset: ADSL
    variable: BAND2
    action: approved
    fingerprint: be0e402c19831a12-219e7491326f1fb8
  - dataset: ADSL
    variable: VISIT1
    action: approved
    fingerprint: bf40f0844c7ae95e-363dce0f3a8dbc3a
  - dataset: ADSL
    variable: BSA
    action: approved
    fingerprint: c079e8312b3b8909-dc470c685d324116
  - dataset: ADSL
    variable: CUTDT
    action: approved
    fingerprint: 89380e8571c2e393-4392acf0406a15ae
  - dataset: ADSL
    variable: NDOSE
    action: approved
    fingerprint: f59a608be73ac58c-3453050c7d49725c
  - dataset: ADSL
    variable: DOSEQ
    action: approved
    fingerprint: 2bd291cce497691d-9cf369cb42e3e335
  - dataset: ADSL
    variable: DRUGS
    action: approved
    fingerprint: 1e7ef096b2fe53ca-a5cb5763cd96ae93
  - dataset: ADSL
    variable: NSITE
    action: approved
    fingerprint: 33f5241cad886a42-cb17da8cebae009d
  - dataset: ADSL
    variable: MINDT
    action: approved
    fingerprint: a2277474383ffb66-5754f6aaff97bad3
  - dataset: ADSL
    variable: MAXDT
    action: approved
    fingerprint: a6980a470e1606bd-fe10fb860b4dcfe8
  - dataset: ADSL
    variable: BRTHDT
    action: approved
    fingerprint: 4caa9a09537643d5-b3dd765f00ce9af7
  - dataset: ADSL
    variable: BRTHDTF
    action: approved
    fingerprint: 2dc362c79bfac8bd-3ede35c3d176666d
  - dataset: ADSL
    variable: BRTHPREC
    action: approved
    fingerprint: 87d01af680e64c19-a0af2664a0d49b02
  - dataset: ADSL
    variable: STARTDT
    action: approved
    fingerprint: 138ae5e33a0682e1-679ee7ce47785d10
  - dataset: ADSL
    variable: STARTDTM
    action: approved
    fingerprint: 02ac0867247a19a3-e363f8f6b2de1848
  - dataset: ADSL
    variable: STARTTMF
    action: approved
    fingerprint: 282aa6107b07139d-3f4250880046297d
  - dataset: ADSL
    variable: STARTPRC
    action: approved
    fingerprint: c5bdd8175a195326-7278784499fd7906
  - dataset: ADSL
    variable: AGEY
    action: approved
    fingerprint: d1a5d4c54f2146a3-6862462fc40ba5fa
  - dataset: ADSL
    variable: HOURS
    action: approved
    fingerprint: 983b3a6f9e12cd60-b1bd61972ff9a4e6
  - dataset: ADSL
    variable: ENDDY
    action: approved
    fingerprint: 8aa1495dd0b9c67f-165c7b74be026ca8
  - dataset: ADSL
    variable: NEXTDT
    action: approved
    fingerprint: 157dffc2eb3a6d8d-f6dc862097b70e39
  - dataset: ADSL
    variable: LATERDTM
    action: approved
    fingerprint: 5fcbe624bc6947ba-1311300c46b3e10e
  - dataset: ADSL
    variable: EVDT
    action: approved
    fingerprint: 93ebe93dfd3c5b18-e0fd2b3c8b8756f8
  - dataset: ADSL
    variable: EVTM
    action: approved
    fingerprint: 01141df8a6d1cf16-7b17b3503e909461
  - dataset: ADSL
    variable: EVSEC
    action: approved
    fingerprint: baf0c8b5b8e5e41a-141d71043db8a664
  - dataset: ADSL
    variable: EVDAY
    action: approved
    fingerprint: a9061ace20f1b088-547a98eb10ff0efa
  - dataset: ADSL
    variable: YEARDTC
    action: approved
    fingerprint: d72b06f95bcb006e-76af07cd8aa1e803
  - dataset: ADSL
    variable: EVDTC
    action: approved
    fingerprint: c71f86c95716f4f4-d6be04c5163735e2
  - dataset: ADSL
    variable: DURC
    action: approved
    fingerprint: 852342f5754fa37c-f151e1a9bf87f8bd
  - dataset: ADSL
    variable: DURN
    action: approved
    fingerprint: 9ab784e8a9168cf4-90c87db70d80f2df
  - dataset: ADSL
    variable: DURN2
    action: approved
    fingerprint: 21c9e780badf0a83-842b45f969eda2f1
  - dataset: ADSL
    variable: PERIOD
    action: approved
    fingerprint: f291f37a8fe825cb-8210553773f2867f
  - dataset: ADVS
    variable: USUBJID
    action: approved
    fingerprint: c9c417474e1d421f-8830eab1fccc5e1b
  - dataset: ADVS
    variable: PARAMCD
    action: approved
    fingerprint: d35312d96e06fa90-aed9d4d0f94c4d83
  - dataset: ADVS
    variable: ASEQ
    action: approved
    fingerprint: 1de28bb404b2d8a0-844b73bd17a017ef
  - dataset: ADVS
    variable: ADT
    action: approved
    fingerprint: b2faeda0b5428ed5-ac2641cc70cce5b0
  - dataset: ADVS
    variable: AVAL
    action: approved
    fingerprint: 225acff7ac7e7d25-e300d7b853ad4cfd
  - dataset: ADVS
    variable: RANK1
    action: approved
    fingerprint: b877f0abf9e91a6c-5b004ac66ef9be1a
  - dataset: ADVS
    variable: RANK2
    action: approved
    fingerprint: afa28c410e1edb24-7de0fd30c5b40069
  - dataset: ADVS
    variable: PREV
    action: approved
    fingerprint: 0efce8e7a3ceafc7-53ff079eba13800f
  - dataset: ADVS
    variable: LOCF1
    action: approved
    fingerprint: d43d52bf029d4582-710d9cffd244401a
  - dataset: ADVS
    variable: LOCF2
    action: approved
    fingerprint: b515a90ea9636194-19702078453c8fc2
  - dataset: ADVS
    variable: ABLFL
    action: approved
    fingerprint: 4e3a7412bd73a1be-10b08a8ed2283c26
  - dataset: ADVS
    variable: PREFL
    action: approved
    fingerprint: 786f13f187cf3438-d009021d7ce53c62
  - dataset: ADVS
    template: measured
    action: approved
    fingerprint: da5c745a841f58a4-2f507bed8ace70c6
  - dataset: ADVS
    template: bmi
    action: approved
    fingerprint: 73f496c57a7b68a3-d86df18384b41225
  - dataset: ADDOSE
    variable: USUBJID
    action: approved
    fingerprint: 2747390042d6dcd9-b1a8c28fc8418d3e
  - dataset: ADDOSE
    variable: KIND
    action: approved
    fingerprint: 692d94d87f045393-f444e60f71ff4987
  - dataset: ADDOSE
    variable: ASEQ
    action: approved
    fingerprint: 9555caf8ef0bb559-200d216b7a9f04ba
  - dataset: ADDOSE
    variable: ADT
    action: approved
    fingerprint: 56e4ca2630bae81b-d6265dc824917998
  - dataset: ADDOSE
    template: pairs
    action: approved
    fingerprint: 97f9e9e1ab148575-8a164d1cbe8c12d0
  - dataset: ADDOSE
    template: days
    action: approved
    fingerprint: e5bea959df1a16dc-f22b7a3946b9cf58
  - dataset: DM
    variable: GRADEN
    action: approved
    fingerprint: 707cacd312759036
  - dataset: ADSL
    variable: SITEID
    action: approved
    fingerprint: 9e8015fc4e764896-a13b3fce205bc6c6
  - dataset: ADSL
    variable: EPOCHDT
    action: approved
    fingerprint: 27f5bb857260557b-62af1ebaf7a5b79b
  - dataset: ADVS
    variable: TRTSDT
    action: approved
    fingerprint: 73b61e1ddeb9c10c-9b249ef31109ef20
  - dataset: DM
    template: ''
    action: approved
    fingerprint: 9bbb29b63129e54c
  - dataset: EX
    template: ''
    action: approved
    fingerprint: d883aafe977f0127
  - dataset: ADSL
    template: ''
    action: approved
    fingerprint: 1e9197b5348ff487-17fee89f1313c9bf
  - dataset: DM
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer A
    fingerprint: 92517faf45fc584e
  - dataset: EX
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer A
    fingerprint: e0e6303b127e1670-968d262d6ac8636b
  - dataset: VS
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer A
    fingerprint: 47d7399d6aa2512a
  - dataset: ADSL
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer A
    fingerprint: 25a6e6a268d96359-54e14798cd8aeee7
  - dataset: ADVS
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer A
    fingerprint: a9e65a93fe32a564-98767ba410626c64
  - dataset: ADDOSE
    revision: 1.0 of 2027-01-08
    action: signed
    text: Signed
    signer: Reviewer A
    fingerprint: a37dad0dd5e5f798-a19bcad82830999e
