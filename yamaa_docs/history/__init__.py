"""The revision history of each dataset and the build date, read from git."""
