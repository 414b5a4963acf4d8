"""Protocols: what the items of a benchmark are, and how one is scored."""
