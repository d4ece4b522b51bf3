#include "driver/memory_timeline.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace hone {

MemoryTimeline memoryTimelineOf(const Model& model) {
  const Graph& graph = model.finalGraph();
  MemoryTimeline timeline;
  std::vector<ArenaBlock>& blocks = timeline.blocks;
  std::unordered_map<NodeId, size_t> blockOf;  // A Reshape shows its input's block.
  const auto keepAlive = [&](NodeId id) {
    if (const auto found = blockOf.find(id); found != blockOf.end()) {
      blocks[found->second].lastCall = static_cast<int>(blocks.size()) - 1;
    }
  };
  for (const NodePtr& node : graph.nodes()) {
    if (node->arenaOffset) {
      blockOf[node->id] = blocks.size();
      blocks.push_back({.node = node->id, .offset = *node->arenaOffset, .bytes = node->type.byteCount()});
      keepAlive(node->id);
      std::ranges::for_each(node->inputs, keepAlive);
    } else if (node->op == kReshapeOp && blockOf.contains(node->inputs[0])) {
      blockOf[node->id] = blockOf.at(node->inputs[0]);
    }
  }
  for (const GraphOutput& output : graph.outputs()) {
    keepAlive(output.node);
  }
  for (size_t task = 0; task < model.tasks.size(); ++task) {
    for (NodeId id : model.tasks[task].nodes) {
      blocks[blockOf.at(id)].task = static_cast<int>(task);
    }
  }

  std::vector<int64_t> changes(blocks.size() + 1);
  for (size_t call = 0; call < blocks.size(); ++call) {
    changes[call] += blocks[call].bytes;
    changes[blocks[call].lastCall + 1] -= blocks[call].bytes;
    timeline.arenaBytes = std::max(timeline.arenaBytes, blocks[call].offset + blocks[call].bytes);
  }
  std::partial_sum(changes.begin(), changes.end() - 1, std::back_inserter(timeline.liveBytes));
  return timeline;
}

}  // namespace hone
