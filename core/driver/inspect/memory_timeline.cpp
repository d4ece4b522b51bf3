#include "driver/inspect/memory_timeline.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "graph/control.h"
#include "graph/storage.h"
#include "plan/slots.h"

namespace hone {
namespace {

// By owner. The slots of results whose size is open follow the arena, at their typical sizes.
ArenaOffsets offsetsOf(const Graph& graph, const MemoryPlan& memory) {
  ArenaOffsets offsets;
  std::map<int64_t, std::vector<NodeId>> ownersOfSlot;
  int64_t end = 0;
  for (const NodePtr& node : graph.nodes()) {
    if (memory.offsets.contains(node->id)) {
      offsets[node->id] = memory.offsets.at(node->id);
      end = std::max(end, offsets[node->id] + node->type.byteCount());
    } else if (memory.slotsOf.contains(node->id) && node->op != kInputOp && !isControl(*node)) {
      ownersOfSlot[memory.slotsOf.at(node->id)[0]].push_back(node->id);
    }
  }
  for (const auto& [slot, owners] : ownersOfSlot) {
    std::ranges::for_each(owners, [&](NodeId owner) { offsets[owner] = end; });
    end += memory.slotTable[slot].typicalBytes;
  }
  return offsets;
}

}  // namespace

MemoryTimeline memoryTimelineOf(const Model& model) {
  const Graph& graph = model.finalGraph();
  const Storage storage(graph);
  std::unordered_map<NodeId, int> taskOf;
  for (size_t task = 0; task < model.tasks.size(); ++task) {
    for (NodeId id : model.tasks[task].nodes) {
      taskOf[id] = static_cast<int>(task);
    }
  }
  MemoryTimeline timeline;
  std::vector<ArenaBlock>& blocks = timeline.blocks;
  ArenaOffsets offsets = offsetsOf(graph, model.memory);
  std::unordered_map<NodeId, int> lastCalls;  // By owner.
  for (const NodePtr& node : graph.nodes()) {
    if (node->op == kKernelOp) {
      // The parts of a Concat are drawn one above the other, even where they are interleaved.
      const int64_t bytes = typicalByteCount(node->type);
      int64_t& offset = offsets.at(storage.ownerOf(node->id).id);
      blocks.push_back({.node = node->id, .task = taskOf.at(node->id), .offset = offset, .bytes = bytes});
      offset += bytes;
    }
    for (const Node* finished : storage.lastUsedBy(node->id)) {
      lastCalls[finished->id] = static_cast<int>(blocks.size()) - 1;
    }
  }

  std::vector<int64_t> changes(blocks.size() + 1);
  for (size_t call = 0; call < blocks.size(); ++call) {
    ArenaBlock& block = blocks[call];
    block.lastCall =
        lastCalls.try_emplace(storage.ownerOf(block.node).id, static_cast<int>(blocks.size()) - 1)
            .first->second;
    changes[call] += block.bytes;
    changes[block.lastCall + 1] -= block.bytes;
    timeline.arenaBytes = std::max(timeline.arenaBytes, block.offset + block.bytes);
  }
  std::partial_sum(changes.begin(), changes.end() - 1, std::back_inserter(timeline.liveBytes));
  return timeline;
}

}  // namespace hone
