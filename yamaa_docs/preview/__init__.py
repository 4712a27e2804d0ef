"""The live preview: documents rendered in memory on request, and their HTTP server."""
