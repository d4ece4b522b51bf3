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

constexpr NodeId kNoBranch = -1;

// A result's slots, and the branch that writes them.
struct Held {
  std::vector<int64_t> positions;
  NodeId branch = kNoBranch;
};

// A slot that is free for this branch alone.
struct Kept {
  int64_t slot = 0;
  NodeId branch = kNoBranch;
};

class MemoryPlanner {
 public:
  MemoryPlan run(const Graph& graph, Branching branching) && {
    for (const NodePtr& input : graph.inputs()) {
      plan_.slotsOf[input->id] = {pool_.acquire(input->type)};
    }
    plan_.arenaBytes = place(graph, 0, branching);
    std::erase_if(plan_.rewrites, [&](const Rewrite& rewrite) { return !graph.contains(rewrite.after[0]); });
    plan_.slotTable = pool_.finish(plan_.arenaBytes);
    return std::move(plan_);
  }

 private:
  // Each graph has a part of the arena, from `base` on, and the parts of its subgraphs begin where that ends.
  // Slots are shared by all graphs. Returns where the last of these parts ends.
  int64_t place(const Graph& graph, int64_t base, Branching branching = Branching::Small) {
    const Storage storage(graph);
    // Whether the node at a position may run at the same time as the next.
    std::vector<bool> overlapsNext(graph.nodes().size());
    std::map<NodeId, NodeId> branchOf;  // A branch goes by its first node.
    for (BranchGroup& group : findBranchGroups(graph, branching)) {
      std::fill_n(overlapsNext.begin() + static_cast<ptrdiff_t>(group.begin), group.end - group.begin - 1,
                  true);
      for (const std::vector<NodeId>& branch : group.branches) {
        std::ranges::for_each(branch, [&](NodeId id) { branchOf[id] = branch[0]; });
      }
      plan_.groups[graph.nodes()[group.begin]->id] = std::move(group);
    }
    const int64_t end = placeInArena(graph, storage, overlapsNext, base);
    const bool isInBranch = keepsSlots_;
    int64_t top = end;
    int64_t nextBase = end;
    std::map<NodeId, Held> held;
    for (size_t position = 0; const NodePtr& node : graph.nodes()) {
      const NodeId branch = branchOf.contains(node->id) ? branchOf.at(node->id) : kNoBranch;
      if (const Node* owner = storage.firstWrittenBy(node->id); owner != nullptr && !liesInArena(*owner)) {
        // Other branches may write their parts of a Concat at any time.
        plan_.slotsOf[owner->id] = acquireFor(*owner, owner == node.get() ? branch : kNoBranch);
        held[owner->id] = {plan_.slotsOf[owner->id], branch};
      }
      keepsSlots_ |= overlapsNext[position];
      nextBase = placeSubgraphs(*node, nextBase);
      top = std::max(top, nextBase);
      nextBase = overlapsNext[position] ? nextBase : end;
      keepsSlots_ = isInBranch || overlapsNext[position++];
      for (const Node* finished : storage.lastUsedBy(node->id)) {
        release(held[finished->id].positions, held[finished->id].branch == branch ? branch : kNoBranch);
        held.erase(finished->id);
      }
      release({});
    }
    // These are the outputs, which the If or Loop around the graph has copied by now.
    for (const auto& [owner, outputs] : held) {
      release(outputs.positions);
    }
    return top;
  }

  // A branch may use again what it has itself written and finished with, since it runs in order.
  std::vector<int64_t> acquireFor(const Node& owner, NodeId branch) {
    std::vector<int64_t> positions;
    for (const TensorType& type : isControl(owner) ? owner.control().resultTypes : std::vector{owner.type}) {
      const auto own = std::ranges::find(kept_, branch, &Kept::branch);
      const bool isKept = branch != kNoBranch && own != kept_.end() && hasSymbols(type.shape);
      positions.push_back(isKept ? pool_.reuse(own->slot, type) : pool_.acquire(type));
      if (isKept) {
        kept_.erase(own);
      }
    }
    return positions;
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

  void release(const std::vector<int64_t>& positions, NodeId branch = kNoBranch) {
    std::ranges::for_each(
        positions, [&](int64_t slot) { kept_.push_back({slot, pool_.grows(slot) ? branch : kNoBranch}); });
    if (!keepsSlots_) {
      std::ranges::for_each(std::exchange(kept_, {}), [&](const Kept& kept) { pool_.release(kept.slot); });
    }
  }

  bool keepsSlots_ = false;  // Another branch may be running, so no slot goes back to the pool yet.
  std::vector<Kept> kept_;
  MemoryPlan plan_;
  SlotPool pool_;
};

}  // namespace

MemoryPlan planMemory(const Graph& graph, Branching branching) {
  return MemoryPlanner().run(graph, branching);
}

}  // namespace hone
