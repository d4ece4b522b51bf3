#pragma once

#include <array>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "driver/model/kernel_key.h"

// Two libraries of one model may differ in many places at once. The kernels of each place are found through
// their origins, so that one timing of the two judges every change by itself.
namespace hone {

// A kernel or a routine, at one place in a library's program.
struct ModelCall {
  std::set<NodeId> origins;
  std::string code;            // Equal for calls that run the same loops.
  const Task* task = nullptr;  // Null for a routine.
  int64_t repeats = 1;
};

std::vector<ModelCall> callsOf(const Model& model,
                               const KeyedSchedules& schedules);  // In the program's order.

// Another answer at a site, or another schedule for a task.
struct Change {
  std::string name;
  std::set<NodeId> origins;
  size_t alternative = 0;  // Which one, as its maker counts them.
};

// The calls that stand for the same nodes of the file, and differ. Each pair is before and after the changes.
struct Region {
  std::vector<size_t> changes;  // Several, if they reach the same calls. Never none.
  std::array<std::vector<size_t>, 2> calls;
  // Those that come next, and are the same in both. They find other things in each core's caches.
  std::array<std::vector<size_t>, 2> followers;
};

struct Regions {
  std::vector<Region> changed;
  std::vector<std::array<size_t, 2>> same;  // Pairs of equal calls that are in no region.
};

Regions regionsOf(std::span<const ModelCall> before, std::span<const ModelCall> after,
                  std::span<const Change> changes);

std::vector<size_t> callsReachedBy(const Change& change, std::span<const ModelCall> calls);

enum class Spacing : uint8_t { Adjacent, WithFollowers };

// Takes each of the changes, in order, that reaches no call which an earlier one does.
std::vector<Change> independentAmong(std::vector<Change> changes, std::span<const ModelCall> calls,
                                     Spacing spacing);

}  // namespace hone
