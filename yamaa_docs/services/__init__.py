"""The use cases that the command line and the Python API call."""
