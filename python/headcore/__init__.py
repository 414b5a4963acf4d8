from headcore._core import simd_target, simd_targets, set_simd_target
from headcore.io.meshes import read_mesh, write_mesh
from headcore.kernels.alignment import *
from headcore.kernels.depth_order import z_accuracy
from headcore.kernels.neighbours import KDTree
from headcore.kernels.surface import *
