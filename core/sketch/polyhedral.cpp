#include "sketch/polyhedral.h"

#include <isl/schedule.h>

#include <algorithm>
#include <map>

#include "lower/lower.h"
#include "schedule/polyhedra/model.h"
#include "schedule/steps/fuse_loops.h"
#include "sketch/cpu/plain_nest.h"
#include "support/error.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("schedule");
constexpr int64_t kTileSize = 32;  // Pluto's.

// What isl's tree says of one statement.
struct Placement {
  std::vector<size_t> order;  // The axes of its rows, as far as each row is one axis.
  std::vector<int> rows;      // The band of each, to tell which statements share a loop.
  size_t permutable = 0;      // How many of them are in the outermost band, if that may be tiled.
  bool isSkewed = false;
};

class TreeReader {
 public:
  explicit TreeReader(const PolyhedralModel& model) : model_(model) {}

  void read(const isl::schedule_node& node) {
    if (node.isa<isl::schedule_node_band>()) {
      readBand(node.as<isl::schedule_node_band>());
    }
    for (int child = 0; child < static_cast<int>(node.n_children()); ++child) {
      read(node.child(child));
    }
  }

  std::map<const Stage*, Placement> placements;

 private:
  // Unset if the row is constant for the statement, and the number of axes if it is not one of them.
  std::optional<size_t> axisOfRow(const isl::union_map& row, const Stage& stage) const {
    const isl::set domain = model_.domainOf(stage);
    const isl::union_map own = row.intersect_domain(domain);
    if (own.is_empty() || own.range().as_set().is_singleton()) {
      return std::nullopt;
    }
    const isl::multi_aff axes = isl::multi_aff::identity_on_domain(domain.space());
    size_t axis = 0;
    while (axis < axes.size() &&
           !own.is_equal(isl::multi_aff(axes.at(static_cast<int>(axis))).as_map().intersect_domain(domain))) {
      ++axis;
    }
    return axis;
  }

  void readBand(const isl::schedule_node_band& band) {
    ++bands_;
    const isl::multi_union_pw_aff rows = band.partial_schedule();
    for (const Stage* stage : model_.statements()) {
      Placement& placement = placements[stage];
      const bool isOutermost = placement.order.empty();
      for (int row = 0; row < static_cast<int>(band.n_member()); ++row) {
        const auto axis = axisOfRow(isl::union_map::from(isl::multi_union_pw_aff(rows.at(row))), *stage);
        placement.isSkewed |= axis == stage->allAxes().size();
        if (axis && !placement.isSkewed && std::ranges::count(placement.order, *axis) == 0) {
          placement.order.push_back(*axis);
          placement.rows.push_back(bands_);
          placement.permutable += isOutermost && band.permutable() ? 1 : 0;
        }
      }
    }
  }

  const PolyhedralModel& model_;
  int bands_ = 0;
};

isl::schedule scheduleOf(const PolyhedralModel& model) {
  const std::vector<const Stage*>& statements = model.statements();
  isl::union_set domain = model.domainOf(*statements.front());
  isl::union_map dependences = isl::union_map::empty(domain.ctx());
  for (auto source = statements.begin(); source != statements.end(); ++source) {
    domain = domain.unite(model.domainOf(**source));
    for (auto sink = source; sink != statements.end(); ++sink) {
      for (const Dependence& dependence : model.dependences(**source, **sink)) {
        dependences = dependences.unite(dependence.pairs);
      }
    }
  }
  isl_options_set_schedule_outer_coincidence(domain.ctx().get(), 1);
  return isl::schedule_constraints::on_domain(domain)
      .set_validity(dependences)
      .set_coincidence(dependences)
      .set_proximity(dependences)
      .compute_schedule();
}

NestPlan planOf(const Stage& stage, const Placement& placement) {
  NestPlan plan = baselinePlan(stage);
  plan.isVectorized = true;
  plan.parallelLoops = 1;
  if (placement.isSkewed) {
    return plan;
  }
  std::erase_if(plan.order, [&](size_t axis) { return std::ranges::count(placement.order, axis) != 0; });
  plan.order.insert(plan.order.end(), placement.order.begin(), placement.order.end());
  for (size_t row = 0; row < placement.permutable && placement.permutable > 1; ++row) {
    plan.tiles[placement.order[row]] = kTileSize;
  }
  return plan;
}

struct Proposal {
  const Stage* stage = nullptr;
  NestPlan plan;
  const Stage* host = nullptr;  // With whose outermost loop isl fuses it.
};

Schedule stepsOf(const Kernel& kernel, const std::vector<Proposal>& proposals, const Target& target) {
  const auto write = [&](SketchWriter& writer) {
    std::map<const Stage*, Words> loops;
    for (auto proposal = proposals.rbegin(); proposal != proposals.rend(); ++proposal) {
      NestPlan plan = proposal->plan;
      plan.parallelLoops = proposal->host != nullptr ? 0 : plan.parallelLoops;
      loops[proposal->stage] = writeNest(writer, kernel, *proposal->stage, plan, target);
      if (proposal->host != nullptr && !loops[proposal->host].empty()) {
        writer.append(FuseLoopsStep{proposal->stage->name, {proposal->host->name, loops[proposal->host][0]}});
      }
    }
  };
  return SketchWriter::sketchOf("", {}, write).instantiate({});
}

}  // namespace

Schedule polyhedralSchedule(const Kernel& kernel, const Target& target) {
  const ScheduleState state(kernel);
  const PolyhedralModel model(state);
  TreeReader tree(model);
  try {
    tree.read(scheduleOf(model).root());
  } catch (const isl::exception_quota&) {
    kLog.info("isl's scheduler gave up, so the loops stay as written");
  }

  // Each of isl's choices is kept only if the steps that say it are legal together with the earlier ones.
  std::vector<Proposal> proposals;
  const auto attempt = [&](Proposal& proposal, Proposal changed) {
    std::swap(proposal, changed);
    try {
      lower(kernel, stepsOf(kernel, proposals, target));
      return true;
    } catch (const UserError& error) {
      kLog.debug("part of isl's schedule is left out: {}", error.what());
      proposal = changed;
      return false;
    }
  };
  for (const Stage* stage : model.statements()) {
    proposals.push_back({stage, baselinePlan(*stage)});
  }
  for (Proposal& proposal : proposals) {
    NestPlan plan = planOf(*proposal.stage, tree.placements[proposal.stage]);
    for (int fallback = 0; fallback < 4 && !attempt(proposal, {proposal.stage, plan}); ++fallback) {
      plan.isVectorized = fallback == 1;
      plan.parallelLoops = fallback == 0 ? 1 : 0;
    }
  }
  for (Proposal& proposal : proposals) {
    const std::vector<int>& rows = tree.placements[proposal.stage].rows;
    const auto last = std::find_if(proposals.rbegin(), proposals.rend(), [&](const Proposal& other) {
      const std::vector<int>& others = tree.placements[other.stage].rows;
      return !rows.empty() && !others.empty() && rows[0] == others[0];
    });
    if (last != proposals.rend() && last->stage != proposal.stage) {
      attempt(proposal, {proposal.stage, proposal.plan, last->stage});
    }
  }
  return stepsOf(kernel, proposals, target);
}

}  // namespace hone
