"""Files that are published with a spec: its README, data previews, prompts and code."""
