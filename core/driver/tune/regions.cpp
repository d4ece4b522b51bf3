#include "driver/tune/regions.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "graph/control.h"
#include "graph/storage.h"

namespace hone {
namespace {

using Sides = std::array<std::span<const ModelCall>, 2>;
using Twins =
    std::array<std::vector<std::optional<size_t>>, 2>;  // For each call, its equal on the other side.

Twins twinsOf(const Sides& sides) {
  std::multimap<std::pair<std::set<NodeId>, std::string>, size_t> unmatched;
  for (size_t call = 0; call < sides[0].size(); ++call) {
    unmatched.emplace(std::pair(sides[0][call].origins, sides[0][call].code), call);
  }
  Twins twins{Twins::value_type(sides[0].size()), Twins::value_type(sides[1].size())};
  for (size_t call = 0; call < sides[1].size(); ++call) {
    if (const auto [first, end] = unmatched.equal_range({sides[1][call].origins, sides[1][call].code});
        first != end) {
      twins[0][first->second] = call;
      twins[1][call] = first->second;
      unmatched.erase(first);
    }
  }
  return twins;
}

// Sets of the changes, which are numbered first, and of both sides' calls. The least member leads each.
class Groups {
 public:
  Groups(size_t changes, const Sides& sides)
      : starts_{changes, changes + sides[0].size()}, leaders_(starts_[1] + sides[1].size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  size_t memberOf(size_t side, size_t call) const { return starts_[side] + call; }
  bool hasChange(size_t member) { return leaderOf(member) < starts_[0]; }

  size_t leaderOf(size_t member) {
    while (leaders_[member] != member) {
      member = leaders_[member] = leaders_[leaders_[member]];
    }
    return member;
  }

  void join(size_t first, size_t second) {
    const auto [least, other] = std::minmax({leaderOf(first), leaderOf(second)});
    leaders_[other] = least;
  }

  void joinByOrigins(size_t member, const std::set<NodeId>& origins) {
    for (const NodeId origin : origins) {
      join(member, holders_.try_emplace(origin, member).first->second);
    }
  }

 private:
  std::array<size_t, 2> starts_;
  std::vector<size_t> leaders_;
  std::map<NodeId, size_t> holders_;
};

Groups groupsOf(const Sides& sides, const Twins& twins, std::span<const Change> changes) {
  Groups groups(changes.size(), sides);
  for (size_t change = 0; change < changes.size(); ++change) {
    groups.joinByOrigins(change, changes[change].origins);
  }
  for (const size_t side : {0, 1}) {
    for (size_t call = 0; call < sides[side].size(); ++call) {
      if (!twins[side][call]) {
        groups.joinByOrigins(groups.memberOf(side, call), sides[side][call].origins);
      }
    }
  }
  // A change may spread beyond its own nodes, as a layout does to the conversions around it.
  for (const size_t side : {0, 1}) {
    for (size_t call = 1; call < sides[side].size(); ++call) {
      const size_t member = groups.memberOf(side, call);
      if (!twins[side][call - 1] && !twins[side][call] &&
          !(groups.hasChange(member - 1) && groups.hasChange(member))) {
        groups.join(member - 1, member);
      }
    }
  }
  return groups;
}

}  // namespace

std::vector<ModelCall> callsOf(const Model& model, const KeyedSchedules& schedules) {
  std::map<NodeId, const Task*> taskOf;
  for (const Task& task : model.tasks) {
    std::ranges::for_each(task.nodes, [&](NodeId node) { taskOf[node] = &task; });
  }
  std::vector<ModelCall> calls;
  forEachNodeWithin(model.finalGraph(), [&](const Graph&, const NodePtr& node) {
    if (!isCall(*node)) {
      return;
    }
    ModelCall& call = calls.emplace_back(
        ModelCall{.origins = {node->origins.begin(), node->origins.end()},
                  .repeats = model.repeats.contains(node->id) ? model.repeats.at(node->id) : 1});
    if (taskOf.contains(node->id)) {
      call.task = taskOf.at(node->id);
      const auto own = schedules.find(call.task->name);
      call.code = call.task->contentHash + (own != schedules.end() ? toText(own->second) : "");
    }
  });
  return calls;
}

Regions regionsOf(std::span<const ModelCall> before, std::span<const ModelCall> after,
                  std::span<const Change> changes) {
  const Sides sides{before, after};
  const Twins twins = twinsOf(sides);
  Groups groups = groupsOf(sides, twins, changes);
  std::map<size_t, Region> byLeader;
  std::set<size_t> followers;  // Among the calls before.
  for (const size_t side : {0, 1}) {
    for (size_t call = 0; call < sides[side].size(); ++call) {
      const size_t member = groups.memberOf(side, call);
      if (twins[side][call] || !groups.hasChange(member)) {
        continue;
      }
      Region& region = byLeader[groups.leaderOf(member)];
      region.calls[side].push_back(call);
      const std::optional<size_t> twin = call + 1 < sides[side].size() ? twins[side][call + 1] : std::nullopt;
      if (twin && followers.insert(side == 0 ? call + 1 : *twin).second) {
        region.followers[side].push_back(call + 1);
        region.followers[1 - side].push_back(*twin);
      }
    }
  }
  for (size_t change = 0; change < changes.size(); ++change) {
    if (const auto region = byLeader.find(groups.leaderOf(change)); region != byLeader.end()) {
      region->second.changes.push_back(change);
    }
  }
  Regions regions;
  for (auto& [leader, region] : byLeader) {
    regions.changed.push_back(std::move(region));
  }
  for (size_t call = 0; const std::optional<size_t>& twin : twins[0]) {
    if (twin && !followers.contains(call)) {
      regions.same.push_back({call, *twin});
    }
    ++call;
  }
  return regions;
}

std::vector<size_t> callsReachedBy(const Change& change, std::span<const ModelCall> calls) {
  std::vector<size_t> reached;
  for (size_t call = 0; call < calls.size(); ++call) {
    if (std::ranges::any_of(calls[call].origins,
                            [&](NodeId origin) { return change.origins.contains(origin); })) {
      reached.push_back(call);
    }
  }
  return reached;
}

std::vector<Change> independentAmong(std::vector<Change> changes, std::span<const ModelCall> calls,
                                     Spacing spacing) {
  std::set<size_t> taken;
  std::vector<Change> chosen;
  for (Change& change : changes) {
    std::set<size_t> needed;
    for (const size_t call : callsReachedBy(change, calls)) {
      needed.insert({call, spacing == Spacing::WithFollowers ? call + 1 : call});
    }
    if (std::ranges::none_of(needed, [&](size_t call) { return taken.contains(call); })) {
      taken.merge(needed);
      chosen.push_back(std::move(change));
    }
  }
  return chosen;
}

}  // namespace hone
