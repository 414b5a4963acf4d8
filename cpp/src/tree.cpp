#include "tree.hpp"

#include <algorithm>
#include <tuple>

namespace headcore::detail {
namespace {

/// A node before it has boxes.
struct Branch {
  Range range;
  std::size_t depth;
  std::array<std::uint32_t, kLanes> first{};
  std::array<std::uint32_t, kLanes> count{};
};

/// Splits the largest part of `range` until there are eight parts or all fit in leaves.
std::array<Range, kLanes> split_eight_ways(MortonOrder& morton, Range range) {
  std::array<Range, kLanes> parts{range};
  for (std::size_t used = 1; used < kLanes;) {
    std::size_t largest = 0;
    for (std::size_t i = 1; i < kLanes; ++i) {
      largest = parts[i].size() > parts[largest].size() ? i : largest;
    }
    if (parts[largest].size() <= kLeaf) break;
    std::tie(parts[largest], parts[used]) = morton.split(parts[largest]);
    if (parts[used].size() != 0) ++used;
  }
  return parts;
}

}  // namespace

Axes::Axes(std::size_t size) {
  const std::size_t stride = size + kLeaf;
  values_ = Buffer<double>(3 * stride);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    axes_[axis] = values_.data() + axis * stride;
    std::fill(axes_[axis] + size, axes_[axis] + stride, 0.0);
  }
}

Tree::Tree(Points centres, const MortonOrder::Thin& thin)
    : size(centres.size), order(centres.size) {
  MortonOrder morton(centres, thin);
  // A work list, not recursion: geometrically spaced points make trees hundreds of levels deep.
  // It is taken depth first, so that a subtree is finished while its codes are in the cache.
  std::vector<Branch> branches{{{0, static_cast<std::uint32_t>(size)}, 1}};
  std::vector<std::uint32_t> pending;
  std::size_t i = 0;
  while (true) {
    depth = std::max(depth, branches[i].depth);
    const std::array<Range, kLanes> parts = split_eight_ways(morton, branches[i].range);
    for (std::size_t child = 0; child < kLanes && parts[child].size() != 0; ++child) {
      if (parts[child].size() <= kLeaf) {
        branches[i].first[child] = parts[child].begin;
        branches[i].count[child] = parts[child].size();
      } else {
        branches[i].first[child] = static_cast<std::uint32_t>(branches.size());
        pending.push_back(branches[i].first[child]);
        branches.push_back({parts[child], branches[i].depth + 1});
      }
    }
    if (pending.empty()) break;
    i = pending.back();
    pending.pop_back();
  }
  node_count = branches.size();
  nodes = Buffer<Node>(node_count);
  for (std::size_t n = 0; n < node_count; ++n) {
    std::copy(branches[n].first.begin(), branches[n].first.end(), nodes[n].first);
    std::copy(branches[n].count.begin(), branches[n].count.end(), nodes[n].count);
  }
  for (std::size_t slot = 0; slot < size; ++slot) order[slot] = morton[slot];
}

}  // namespace headcore::detail
