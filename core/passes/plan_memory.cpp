#include <map>
#include <set>
#include <unordered_map>

#include "passes/passes.h"
#include "support/arithmetic.h"
#include "support/bytes.h"

namespace hone {
namespace {

// Best fit over a list of gaps. It grows when no gap is large enough.
class Arena {
 public:
  int64_t size() const { return size_; }

  int64_t allocate(int64_t bytes) {
    if (bytes == 0) {
      return 0;
    }
    if (const auto fit = gapsBySize_.lower_bound({bytes, 0}); fit != gapsBySize_.end()) {
      const auto [length, offset] = *fit;
      removeGap(offset);
      addGap(offset + bytes, length - bytes);
      return offset;
    }
    const int64_t offset = absorbGapEndingAt(size_);
    size_ = offset + bytes;
    return offset;
  }

  void release(int64_t offset, int64_t bytes) {
    if (bytes > 0) {
      const int64_t end = offset + bytes + (gaps_.contains(offset + bytes) ? removeGap(offset + bytes) : 0);
      const int64_t start = absorbGapEndingAt(offset);
      addGap(start, end - start);
    }
  }

 private:
  void addGap(int64_t offset, int64_t length) {
    if (length > 0) {
      gaps_[offset] = length;
      gapsBySize_.insert({length, offset});
    }
  }

  int64_t removeGap(int64_t offset) {
    const int64_t length = gaps_.extract(offset).mapped();
    gapsBySize_.erase({length, offset});
    return length;
  }

  // Returns where that gap began, or `end` if there is none.
  int64_t absorbGapEndingAt(int64_t end) {
    const auto next = gaps_.lower_bound(end);
    if (next == gaps_.begin()) {
      return end;
    }
    const auto [offset, length] = *std::prev(next);
    return offset + length == end ? end - removeGap(offset) : end;
  }

  int64_t size_ = 0;
  std::map<int64_t, int64_t> gaps_;                   // Offset to length.
  std::set<std::pair<int64_t, int64_t>> gapsBySize_;  // Length, offset.
};

int64_t reservedBytes(const Node& node) { return roundUp(node.type.byteCount(), kCacheLineBytes); }

// For each node, the Kernels whose results it is the last to read, directly or through Reshapes.
std::unordered_map<NodeId, std::vector<NodeId>> findLastReads(const Graph& graph) {
  std::unordered_map<NodeId, NodeId> owners;
  std::map<NodeId, NodeId> lastReaders;
  for (const NodePtr& node : graph.nodes()) {
    owners[node->id] = node->op == kReshapeOp ? owners.at(node->inputs[0]) : node->id;
    if (node->op == kKernelOp) {
      lastReaders[node->id] = node->id;
      for (NodeId input : node->inputs) {
        lastReaders[owners.at(input)] = node->id;
      }
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    lastReaders.erase(owners.at(output.node));
  }
  std::unordered_map<NodeId, std::vector<NodeId>> lastReads;
  for (const auto& [owner, reader] : lastReaders) {
    if (graph.node(owner).op == kKernelOp) {
      lastReads[reader].push_back(owner);
    }
  }
  return lastReads;
}

}  // namespace

PassResult planMemory(const Graph& graph) {
  auto lastReads = findLastReads(graph);
  Arena arena;
  PassResult result;
  result.graph.reserveIdsBelow(graph.nextId());
  for (const NodePtr& node : graph.nodes()) {
    if (node->op != kKernelOp) {
      result.graph.add(node);
      continue;
    }
    // The result is placed before the inputs are released, so it never overlaps them.
    const int64_t sizeBefore = arena.size();
    Node placed = *node;
    placed.arenaOffset = arena.allocate(reservedBytes(placed));
    result.graph.add(std::make_shared<const Node>(std::move(placed)));
    result.rewrites.push_back(
        {arena.size() > sizeBefore ? "grow-arena" : "reuse-memory", {node->id}, {node->id}});
    for (NodeId id : lastReads[node->id]) {
      const Node& finished = result.graph.node(id);
      arena.release(finished.arenaOffset.value(), reservedBytes(finished));
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    result.graph.addOutput(output);
  }
  return result;
}

}  // namespace hone
