"""Other libraries' ways of doing headcore's jobs. Conversions to their dtypes are not timed."""

import fcpw
import igl
import napf
import numpy as np
import open3d
import point_cloud_utils as pcu
import pykdtree.kdtree
import pyminiply
import scipy.spatial
import trimesh


def fcpw_scene(vertices, faces, kind=fcpw.aggregate_type.bvh_surface_area):
    scene = fcpw.scene_3D()
    scene.set_object_count(1)
    scene.set_object_vertices(vertices, 0)
    scene.set_object_triangles(faces, 0)
    scene.build(kind, True)
    return scene


def surface(points, mesh):
    """Build an index of the mesh, and find each point's distance to it."""
    points = np.ascontiguousarray(points, np.float64)
    vertices32, points32 = (np.asfortranarray(a, np.float32) for a in (mesh.vertices, points))
    faces32, radii = np.asfortranarray(mesh.faces, np.int32), np.full(len(points), np.inf, "f4")
    tensors = [
        open3d.core.Tensor(np.ascontiguousarray(array, dtype))
        for array, dtype in ((mesh.vertices, "f4"), (mesh.faces, "u4"), (points, "f4"))
    ]

    def by_fcpw(kind):
        found = fcpw.interaction_3D_list()
        fcpw_scene(vertices32, faces32, kind).find_closest_points(points32, radii, found)

    def by_open3d():
        scene = open3d.t.geometry.RaycastingScene(nthreads=1)
        scene.add_triangles(*tensors[:2])
        scene.compute_distance(tensors[2], nthreads=1)

    return {
        "FCPW": lambda: by_fcpw(fcpw.aggregate_type.bvh_surface_area),
        "FCPW, centre splits": lambda: by_fcpw(fcpw.aggregate_type.bvh_longest_axis_center),
        "libigl": lambda: igl.point_mesh_squared_distance(points, mesh.vertices, mesh.faces),
        "Open3D": by_open3d,
        "point-cloud-utils": lambda: pcu.closest_points_on_mesh(points, mesh.vertices, mesh.faces),
    }


def scipy_tree(points):
    return scipy.spatial.cKDTree(points, balanced_tree=False, compact_nodes=False)  # its fastest


def neighbours(points, queries, k=1):
    """Build a tree of the points, and find each query's k nearest."""
    return {
        "pykdtree": lambda: pykdtree.kdtree.KDTree(points).query(queries, k),
        "SciPy": lambda: scipy_tree(points).query(queries, k),
        "napf": lambda: napf.KDT(points).knn_search(queries, k),
    }


def within(points, queries, radius):
    """Build a tree of the points, and list those near each query."""
    return {
        "SciPy": lambda: scipy_tree(points).query_ball_point(queries, radius),
        "napf": lambda: napf.KDT(points).query_ball_point(queries, radius**2, True),
    }


def umeyama_by_svd(source, target):
    """Fit a batch of similarities with numpy's batched SVD."""
    source_mean, target_mean = source.mean(1, keepdims=True), target.mean(1, keepdims=True)
    source, target = source - source_mean, target - target_mean
    u, sizes, vt = np.linalg.svd(target.swapaxes(1, 2) @ source)
    signs = np.sign(np.linalg.det(u @ vt))
    u[:, :, 2] *= signs[:, None]
    sizes[:, 2] *= signs
    rotation, scale = u @ vt, sizes.sum(1) / np.einsum("bij,bij->b", source, source)
    return (
        scale,
        rotation,
        target_mean - scale[:, None, None] * source_mean @ rotation.swapaxes(1, 2),
    )


def mesh_readers(path):
    """Read a mesh's vertices and faces."""
    name = str(path)
    readers = {
        "point-cloud-utils": lambda: pcu.load_mesh_vf(name),
        "libigl": lambda: igl.read_triangle_mesh(name),
        "trimesh": lambda: trimesh.load(name, process=False),
    }
    if name.endswith(".ply"):
        readers["pyminiply"] = lambda: pyminiply.read(name, False, False, False)
    return readers
