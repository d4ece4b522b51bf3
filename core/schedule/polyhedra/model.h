#pragma once

#include <isl/cpp.h>

#include <memory>
#include <string>
#include <vector>

#include "schedule/state.h"

// Private to schedule/polyhedra/, which alone includes isl.
namespace hone {

// Pairs of points, of which the source's must run before the sink's.
struct Dependence {
  std::string_view kind;  // "flow", "anti", "output" or "reduction".
  std::string tensor;
  const Stage* source = nullptr;
  const Stage* sink = nullptr;
  isl::map pairs;

  bool isOrdered() const { return kind != "reduction"; }
};

// A kernel's stages and its update as isl sees them. An index that is not affine may be anything, and a read
// under a select always happens, so no dependence is missed. isl throws once its work passes a limit.
class PolyhedralModel {
 public:
  explicit PolyhedralModel(const ScheduleState& state);

  const std::vector<const Stage*>& statements() const { return statements_; }  // In the order written.
  std::string tupleOf(const Stage& stage) const;                               // isl's name for it.
  isl::set domainOf(const Stage& stage) const;

  // Those that end at `sink`, and start at `source`. None is empty.
  std::vector<Dependence> dependences(const Stage& source, const Stage& sink) const;

  // `condition` calls the source's axes s0, s1, ... and the sink's t0, t1, ...
  isl::map pairsWhere(const Stage& source, const Stage& sink, const std::string& condition) const;

  // Names the dependence by its first pair.
  static std::string describe(const Dependence& dependence);

 private:
  std::optional<std::string> affineText(const Expr& index, const Stage& stage, char side) const;
  std::string pointText(const Stage& stage, char side) const;
  std::string boundsText(const Stage& stage, char side) const;
  isl::map conflicts(const Stage& source, std::span<const Expr> earlier, const Stage& sink,
                     std::span<const Expr> later) const;

  // isl's objects do not own their context, so they must not outlive the model.
  std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context_;
  std::vector<const Stage*> statements_;
  std::vector<Expr> symbols_;
  std::string parameters_;
};

}  // namespace hone
