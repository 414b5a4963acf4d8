"""Brute-force numpy twins of the kernels, with the same signatures.

The tests hold the kernels to these. They are slow, check little, and are never a fallback.
"""

from headcore.reference.alignment import umeyama
from headcore.reference.depth_order import z_accuracy
from headcore.reference.neighbours import KDTree
from headcore.reference.surface import MeshIndex, surface_distance

__all__ = ["KDTree", "MeshIndex", "surface_distance", "umeyama", "z_accuracy"]
