#include "plan/memory.h"

#include <algorithm>

#include "expr/symbol.h"
#include "graph/control.h"
#include "graph/storage.h"
#include "plan/arena.h"
#include "support/arithmetic.h"
#include "support/bytes.h"

namespace hone {
namespace {

int64_t reservedBytes(const Node& node) { return roundUp(node.type.byteCount(), kCacheLineBytes); }

bool liesInArena(const Node& owner) { return !isControl(owner) && !hasSymbols(owner.type.shape); }

class MemoryPlanner {
 public:
  MemoryPlan run(const Graph& graph) && {
    for (const NodePtr& input : graph.inputs()) {
      plan_.slotsOf[input->id] = {pool_.acquire(input->type)};
    }
    place(graph, 0);
    std::erase_if(plan_.rewrites, [&](const Rewrite& rewrite) { return !graph.contains(rewrite.after[0]); });
    plan_.slotTable = pool_.finish(plan_.arenaBytes);
    return std::move(plan_);
  }

 private:
  // Each graph has a part of the arena, from `base` on, and the parts of its subgraphs all begin where that
  // ends. Slots are shared by all graphs.
  void place(const Graph& graph, int64_t base) {
    const Storage storage(graph);
    const int64_t end = placeInArena(graph, storage, base);
    plan_.arenaBytes = std::max(plan_.arenaBytes, end);
    std::map<NodeId, std::vector<int64_t>> held;
    for (const NodePtr& node : graph.nodes()) {
      if (const Node* owner = storage.firstWrittenBy(node->id); owner != nullptr && !liesInArena(*owner)) {
        for (const TensorType& type :
             isControl(*owner) ? owner->control().resultTypes : std::vector{owner->type}) {
          held[owner->id].push_back(pool_.acquire(type));
        }
        plan_.slotsOf[owner->id] = held[owner->id];
      }
      placeSubgraphs(*node, end);
      for (const Node* finished : storage.lastUsedBy(node->id)) {
        release(held[finished->id]);
        held.erase(finished->id);
      }
    }
    // These are the outputs, which the If or Loop around the graph has copied by now.
    for (const auto& [owner, positions] : held) {
      release(positions);
    }
  }

  // Returns where the graph's part ends.
  int64_t placeInArena(const Graph& graph, const Storage& storage, int64_t base) {
    Arena arena;
    for (const NodePtr& node : graph.nodes()) {
      // The result is placed before the inputs are released, so it never overlaps them.
      if (const Node* owner = storage.firstWrittenBy(node->id); owner != nullptr && liesInArena(*owner)) {
        const int64_t sizeBefore = arena.size();
        plan_.offsets[owner->id] = base + arena.allocate(reservedBytes(*owner));
        plan_.rewrites.push_back(
            {arena.size() > sizeBefore ? "grow-arena" : "reuse-memory", {owner->id}, {owner->id}});
      }
      for (const Node* finished : storage.lastUsedBy(node->id)) {
        if (liesInArena(*finished)) {
          arena.release(plan_.offsets.at(finished->id) - base, reservedBytes(*finished));
        }
      }
    }
    return base + arena.size();
  }

  void placeSubgraphs(const Node& node, int64_t base) {
    std::vector<int64_t> counter;
    if (node.op == kLoopOp) {
      counter.push_back(plan_.slotsOf[node.id].emplace_back(pool_.acquire({DType::Int64, {}})));
    }
    for (const auto& subgraph : node.subgraphs()) {
      place(*subgraph, base);
    }
    release(counter);
  }

  void release(const std::vector<int64_t>& positions) {
    for (int64_t slot : positions) {
      pool_.release(slot);
    }
  }

  MemoryPlan plan_;
  SlotPool pool_;
};

}  // namespace

MemoryPlan planMemory(const Graph& graph) { return MemoryPlanner().run(graph); }

}  // namespace hone
