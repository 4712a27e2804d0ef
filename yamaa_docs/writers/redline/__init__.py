"""One writer for each format of the redline, listed in `registry`."""
