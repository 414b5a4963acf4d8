"""Typed wrappers over the compiled core."""
