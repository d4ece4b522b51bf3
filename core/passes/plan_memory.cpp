#include <map>
#include <ranges>
#include <set>
#include <unordered_map>

#include "expr/symbol.h"
#include "graph/storage.h"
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

// The others get their memory at run time.
bool liesInArena(const Node& owner) { return owner.subgraphs.empty() && !hasSymbols(owner.type.shape); }

Graph withNodes(const Graph& graph, const std::vector<NodePtr>& nodes) {
  Graph result;
  result.reserveIdsBelow(graph.nextId());
  for (const NodePtr& node : nodes) {
    result.add(node);
  }
  for (const GraphOutput& output : graph.outputs()) {
    result.addOutput(output);
  }
  return result;
}

// A kernel that only concatenates is not needed if its inputs can be written inside its result.
PassResult joinInPlace(const Graph& graph) {
  Parts parts(graph);
  std::vector<NodePtr> nodes = graph.nodes();
  std::vector<Rewrite> rewrites;
  for (NodePtr& node : std::views::reverse(nodes)) {
    if (node->op != kKernelOp || node->fusedOps.size() != 1 || node->fusedOps[0] != kConcatOp) {
      continue;
    }
    if (const std::optional<int> axis = parts.join(*node)) {
      rewrites.push_back({"concat-in-place", {node->id}, {node->id}});
      node = std::make_shared<const Node>(Node{.id = node->id,
                                               .op = std::string(kConcatOp),
                                               .name = node->name,
                                               .inputs = node->inputs,
                                               .attributes = {{"axis", int64_t{*axis}}},
                                               .type = node->type,
                                               .origins = node->origins});
    }
  }
  return {withNodes(graph, nodes), std::move(rewrites)};
}

}  // namespace

PassResult planMemory(const Graph& graph) {
  PassResult joined = joinInPlace(graph);
  const Storage storage(joined.graph);
  Arena arena;
  std::unordered_map<NodeId, int64_t> offsets;
  std::vector<NodePtr> nodes = joined.graph.nodes();
  for (NodePtr& node : nodes) {
    // The result is placed before the inputs are released, so it never overlaps them.
    if (const Node* owner = storage.firstWrittenBy(node->id); owner != nullptr && liesInArena(*owner)) {
      const int64_t sizeBefore = arena.size();
      offsets[owner->id] = arena.allocate(reservedBytes(*owner));
      joined.rewrites.push_back(
          {arena.size() > sizeBefore ? "grow-arena" : "reuse-memory", {owner->id}, {owner->id}});
    }
    for (const Node* finished : storage.lastUsedBy(node->id)) {
      if (liesInArena(*finished)) {
        arena.release(offsets.at(finished->id), reservedBytes(*finished));
      }
    }
    if (offsets.contains(node->id)) {
      Node placed = *node;
      placed.arenaOffset = offsets.at(node->id);
      node = std::make_shared<const Node>(std::move(placed));
    }
  }
  return {withNodes(graph, nodes), std::move(joined.rewrites)};
}

}  // namespace hone
