"""Model-to-model passes that shorten the description of a dataset and preserve its results."""
