proc compare base=dm compare=qc_dm; run;
