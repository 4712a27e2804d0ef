"""The format-independent tree that holds every generated sentence."""
