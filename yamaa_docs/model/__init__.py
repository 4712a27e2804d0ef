"""The typed, immutable model of a study. Node equality ignores source locations."""
