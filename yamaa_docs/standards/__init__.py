"""The controlled terminology and the implementation guides that the user supplies."""
