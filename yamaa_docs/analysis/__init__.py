"""Facts derived from the model: dependencies, result types, origins and hints."""
