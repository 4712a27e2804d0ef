"""One submission model, for Define-XML, the Pinnacle 21 workbook and the readiness check."""
