"""The units of length that files may be in."""

MILLIMETRES = {"m": 1000.0, "cm": 10.0, "mm": 1.0}
"""How many make one of each unit."""
