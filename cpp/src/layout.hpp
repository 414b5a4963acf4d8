// The memory that baseline code and the vector kernels share. Kernels are compiled with wider
// instruction sets, so nothing here may have a member function, not even an implicit constructor:
// the linker could hand the wide copy to a CPU that cannot run it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace headcore::detail {

constexpr std::size_t kLanes = 8;          // queries per block, and children per node
constexpr std::size_t kPacketBlocks = 12;  // the most blocks that walk the tree together
constexpr std::size_t kRadiusBlocks = 8;   // the most in a radius search, which has a bit a query
constexpr std::size_t kFewQueries = 64;    // so few are not worth sorting into packets
constexpr std::size_t kLeaf = 24;          // the most points or triangles in a leaf
constexpr std::size_t kBatch = 32;         // triangles that are placed together
constexpr std::size_t kMaxPacketK = 8;     // the most neighbours that packets search for
constexpr std::size_t kMaxLoneK = 512;     // the most that a lone query does

static_assert(kLeaf % kLanes == 0 && kBatch % kLanes == 0);
static_assert(kLeaf < 32, "a leaf has a bit per primitive");
static_assert(kLeaf <= kBatch, "a leaf lies in at most two batches");

/// The tight boxes of up to eight children. An unused place has an inside-out box.
struct alignas(64) Node {
  double lo[3][kLanes];
  double hi[3][kLanes];
  std::uint32_t first[kLanes];  // a node, or a leaf's first slot
  std::uint32_t count[kLanes];  // the primitives in a leaf; 0 for a node
};

/// One side of a triangle in its frame: the edge from the apex to a base corner.
template <class T>
struct Side {
  T cos, sin, length;  // the angle is from the base
};

/// A triangle with corners a, b, c, named so that ab is the longest edge. The origin is the apex
/// c; u runs from a to b, v from the base towards the apex, and n is the normal.
template <class T>
struct Frame {
  T origin[3], u[3], v[3], n[3];
  T height;
  Side<T> left, right;  // towards a, towards b
};

/// Where a slot's box and frame lie. With few bits in the mask they overwrite others, and stay in
/// the cache; that serves only the distances of nearest_triangles().
struct Window {
  std::size_t mask;
  std::size_t patience;  // batches to place before the mask gets every bit
};

/// A tree of triangles, which lie in slots. A search places a batch of slots when it needs one of
/// them: that is, it makes their boxes and frames from the mesh.
struct Triangles {
  const Node* nodes;
  std::size_t size;
  const double* vertices;  // the mesh is not read once every batch is placed
  const std::int64_t* faces;
  const std::uint32_t* order;  // the face in each slot
  Window* window;
  std::size_t* placed;  // the batch in each place; they reach a whole leaf past the last slot
  double* lo[3];        // per axis
  double* hi[3];
  Frame<double>* frames;
  std::uint8_t* corner_a;  // which corner of the face is its frame's a
};

/// A tree of points, which lie in slots and are readable a whole leaf past the last.
struct Cloud {
  const Node* nodes;
  const double* xyz[3];
};

/// Eight vectors. A short block repeats its last one.
struct alignas(64) Block {
  double xyz[3][kLanes];
};

/// What a block's queries found. Slots are doubles so that they blend like the distances.
struct alignas(64) Hit {
  double squared[kLanes];
  double slot[kLanes];  // -1 for nothing
};

/// One level of a traversal's stack.
struct alignas(64) Level {
  double gaps[kLanes];  // squared; infinity once a child has been visited
  const Node* node;
};

/// A run of packets to search for, with the memory to do it in.
struct Job {
  const Block* blocks;
  const std::uint8_t* counts;   // the real queries in each block
  const std::uint32_t* starts;  // each packet's first block, then the end
  std::size_t packets;
  bool alone;    // walk the tree once per query: better when queries are sparse
  Level* stack;  // as deep as the tree
  Hit* hits;     // per block from starts[0] on; k per block for neighbours
};

/// The map x -> matrix * x + shift.
struct Affine {
  double matrix[3][3];
  double shift[3];
};

/// One pass of the refinement. Its arrays have a place for every block of the scan.
struct Sweep {
  Affine move;
  Hit* hits;
  Block* offsets;  // from each closest point to its query
};

/// With y the closest point and n the unit vector from the query to y, each query has the row
/// f = (n . y, y x n, n). These are the sums of f f' and of f times the distance.
struct Moments {
  double ff[7][7];
  double fd[7];
};

/// Receives, for each of `count` slots from `first`, a bit per query that it is near.
struct Sink {
  void (*take)(void* context, std::size_t first, std::size_t count, const std::uint64_t* queries);
  void* context;
};

/// One vector target's build of the kernels.
struct Kernels {
  /// Writes the middle of each face's box.
  void (*centre_triangles)(const double* vertices, const std::int64_t* faces, std::size_t count,
                           double* centres);
  /// These two set the boxes of all `count` nodes.
  void (*fit_points)(const Cloud& cloud, Node* nodes, std::size_t count);
  void (*fit_triangles)(const Triangles& mesh, Node* nodes, std::size_t count);
  void (*place_triangles)(const Triangles& mesh, std::size_t batch, std::size_t place);
  void (*nearest_triangles)(const Triangles& mesh, const Job& job);
  /// Fills `now`, starting from the closest points of `before` if there is one.
  void (*sweep)(const Triangles& mesh, const Job& job, const Sweep& now, const Sweep* before);
  /// Writes the closest points and their weights on the corners a, b and c.
  void (*locate)(const Triangles& mesh, const Block& queries, const Hit& hit, Block& points,
                 Block& weights);
  /// Sums over the job's hits whose squared distance is at most `limit`.
  void (*sum_moments)(const Job& job, const Sweep& found, double limit, Moments& sums);
  void (*nearest_points)(const Cloud& cloud, const Job& job, std::size_t k, double squared_bound);
  /// Finds the points nearer to some blocks' queries than their squared `bounds`, a Hit a block.
  void (*points_within)(const Cloud& cloud, Level* stack, const Block* blocks, const Hit* bounds,
                        std::size_t count, Sink sink);
};

extern const Kernels kernels_baseline;
extern const Kernels kernels_avx2;
extern const Kernels kernels_avx512;

/// The kernels of the target in use.
const Kernels& kernels();

}  // namespace headcore::detail
