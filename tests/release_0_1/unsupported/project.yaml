yamaa: "1.0"
type: project
study: {id: R02, name: R02}
sdtm: {specs: [ae.yaml, cm.yaml]}
