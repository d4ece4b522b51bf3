#include "plan/memory.h"

#include <algorithm>
#include <utility>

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
    plan_.arenaBytes = place(graph, 0);
    std::erase_if(plan_.rewrites, [&](const Rewrite& rewrite) { return !graph.contains(rewrite.after[0]); });
    plan_.slotTable = pool_.finish(plan_.arenaBytes);
    return std::move(plan_);
  }

 private:
  // Each graph has a part of the arena, from `base` on, and the parts of its subgraphs begin where that ends.
  // Slots are shared by all graphs. Returns where the last of these parts ends.
  int64_t place(const Graph& graph, int64_t base) {
    const Storage storage(graph);
    // Whether the node at a position may run at the same time as the next.
    std::vector<bool> overlapsNext(graph.nodes().size());
    for (BranchGroup& group : findBranchGroups(graph)) {
      std::fill_n(overlapsNext.begin() + static_cast<ptrdiff_t>(group.begin), group.end - group.begin - 1,
                  true);
      plan_.groups[graph.nodes()[group.begin]->id] = std::move(group);
    }
    const int64_t end = placeInArena(graph, storage, overlapsNext, base);
    const bool isInBranch = keepsSlots_;
    int64_t top = end;
    int64_t nextBase = end;
    std::map<NodeId, std::vector<int64_t>> held;
    for (size_t position = 0; const NodePtr& node : graph.nodes()) {
      if (const Node* owner = storage.firstWrittenBy(node->id); owner != nullptr && !liesInArena(*owner)) {
        for (const TensorType& type :
             isControl(*owner) ? owner->control().resultTypes : std::vector{owner->type}) {
          held[owner->id].push_back(pool_.acquire(type));
        }
        plan_.slotsOf[owner->id] = held[owner->id];
      }
      keepsSlots_ |= overlapsNext[position];
      nextBase = placeSubgraphs(*node, nextBase);
      top = std::max(top, nextBase);
      nextBase = overlapsNext[position] ? nextBase : end;
      keepsSlots_ = isInBranch || overlapsNext[position++];
      for (const Node* finished : storage.lastUsedBy(node->id)) {
        release(held[finished->id]);
        held.erase(finished->id);
      }
      release({});
    }
    // These are the outputs, which the If or Loop around the graph has copied by now.
    for (const auto& [owner, positions] : held) {
      release(positions);
    }
    return top;
  }

  // Returns where the graph's part ends.
  int64_t placeInArena(const Graph& graph, const Storage& storage, const std::vector<bool>& overlapsNext,
                       int64_t base) {
    Arena arena;
    std::vector<const Node*> finished;
    for (size_t position = 0; const NodePtr& node : graph.nodes()) {
      // The result is placed before the inputs are released, so it never overlaps them.
      if (const Node* owner = storage.firstWrittenBy(node->id); owner != nullptr && liesInArena(*owner)) {
        const int64_t sizeBefore = arena.size();
        plan_.offsets[owner->id] = base + arena.allocate(reservedBytes(*owner));
        plan_.rewrites.push_back(
            {arena.size() > sizeBefore ? "grow-arena" : "reuse-memory", {owner->id}, {owner->id}});
      }
      std::ranges::copy_if(storage.lastUsedBy(node->id), std::back_inserter(finished),
                           [](const Node* owner) { return liesInArena(*owner); });
      if (!overlapsNext[position++]) {
        for (const Node* owner : std::exchange(finished, {})) {
          arena.release(plan_.offsets.at(owner->id) - base, reservedBytes(*owner));
        }
      }
    }
    return base + arena.size();
  }

  int64_t placeSubgraphs(const Node& node, int64_t base) {
    std::vector<int64_t> counter;
    if (node.op == kLoopOp) {
      counter.push_back(plan_.slotsOf[node.id].emplace_back(pool_.acquire({DType::Int64, {}})));
    }
    int64_t top = base;
    for (const auto& subgraph : node.subgraphs()) {
      top = std::max(top, place(*subgraph, base));
    }
    release(counter);
    return top;
  }

  void release(const std::vector<int64_t>& positions) {
    kept_.insert(kept_.end(), positions.begin(), positions.end());
    if (!keepsSlots_) {
      std::ranges::for_each(std::exchange(kept_, {}), [&](int64_t slot) { pool_.release(slot); });
    }
  }

  bool keepsSlots_ = false;    // Another branch may be running, so no slot is used again yet.
  std::vector<int64_t> kept_;  // Those that wait for that to end.
  MemoryPlan plan_;
  SlotPool pool_;
};

}  // namespace

MemoryPlan planMemory(const Graph& graph) { return MemoryPlanner().run(graph); }

}  // namespace hone
