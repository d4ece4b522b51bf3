#include "schedule/polyhedra/model.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernel/symbols.h"

namespace hone {
namespace {

constexpr unsigned long kMaxOperations = 20'000'000;  // Some seconds.

std::string tensorOf(const Stage& stage) { return stage.name.substr(0, stage.name.find('.')); }

Expr writeOf(const Stage& stage) {
  return load(tensorOf(stage), stage.body->type,
              stage.scatter ? stage.scatter->indices : indicesOf(stage.axes));
}

std::vector<Expr> readsOf(const Stage& stage, const std::string& tensor) {
  std::vector<Expr> loads = loadsOf(stage.body);
  const Expr write = writeOf(stage);
  for (const Expr& index : write->args) {
    std::ranges::copy(loadsOf(index), std::back_inserter(loads));
  }
  std::vector<Expr> reads;
  for (const Expr& read : loads) {
    if (read->name == tensor && std::ranges::count(reads, read) == 0) {
      reads.push_back(read);
    }
  }
  return reads;
}

// The source's point comes first in the order written.
std::string earlierText(size_t axes) {
  std::string text = "false";
  for (size_t axis = axes; axis-- > 0;) {
    text = fmt::format("(s{0} < t{0} or (s{0} = t{0} and {1}))", axis, text);
  }
  return text;
}

}  // namespace

PolyhedralModel::PolyhedralModel(const ScheduleState& state)
    : context_(isl_ctx_alloc(), isl_ctx_free), symbols_(symbolsOf(state.kernel())) {
  isl_ctx_set_max_operations(context_.get(), kMaxOperations);
  const std::set<std::string> precomputed = compileTimeTensors(state.kernel());
  for (const Stage& stage : state.kernel().stages) {
    if (!precomputed.contains(stage.name)) {
      statements_.push_back(&stage);
    }
  }
  if (state.update() != nullptr) {
    statements_.push_back(state.update());
  }
  for (size_t i = 0; i < symbols_.size(); ++i) {
    parameters_ += fmt::format("{}p{}", i == 0 ? "" : ", ", i);
  }
}

// Users' names never reach isl's parser, to which some are keywords.
std::string PolyhedralModel::tupleOf(const Stage& stage) const {
  return fmt::format("S{}", std::ranges::find(statements_, &stage) - statements_.begin());
}

std::optional<std::string> PolyhedralModel::affineText(const Expr& index, const Stage& stage,
                                                       char side) const {
  if (!index->isIndex) {
    return std::nullopt;
  }
  if (const auto value = index.asInteger()) {
    return fmt::format("({})", *value);
  }
  if (isSymbol(index)) {
    return fmt::format("p{}", std::ranges::find(symbols_, index) - symbols_.begin());
  }
  if (index->op == Op::Var) {
    const std::vector<Axis> axes = stage.allAxes();
    return fmt::format("{}{}", side, std::ranges::find(axes, index->name, &Axis::name) - axes.begin());
  }
  if (!isBinary(index->op)) {
    return std::nullopt;
  }
  const auto a = affineText(index[0], stage, side);
  const auto b = affineText(index[1], stage, side);
  if (!a || !b) {
    return std::nullopt;
  }
  const int64_t divisor = index[1].asInteger().value_or(0);
  if (index->op == Op::Add || index->op == Op::Sub) {
    return fmt::format("({} {} {})", *a, spellingOf(index->op), *b);
  }
  if (index->op == Op::Min || index->op == Op::Max) {
    return fmt::format("({}({}, {}))", spellingOf(index->op), *a, *b);
  }
  if (index->op == Op::Mul && (index[0].asInteger() || index[1].asInteger())) {
    return index[1].asInteger() ? fmt::format("({} * {})", *a, divisor)
                                : fmt::format("({} * {})", *b, *index[0].asInteger());
  }
  if (index->op == Op::FloorDiv && divisor > 0) {
    return fmt::format("(floor({} / {}))", *a, divisor);
  }
  if (index->op == Op::FloorMod && divisor > 0) {
    return fmt::format("({} mod {})", *a, divisor);
  }
  return std::nullopt;
}

std::string PolyhedralModel::pointText(const Stage& stage, char side) const {
  std::vector<std::string> names(stage.allAxes().size());
  for (size_t axis = 0; axis < names.size(); ++axis) {
    names[axis] = fmt::format("{}{}", side, axis);
  }
  return fmt::format("{}[{}]", tupleOf(stage), fmt::join(names, ", "));
}

std::string PolyhedralModel::boundsText(const Stage& stage, char side) const {
  std::string text = "true";
  for (size_t position = 0; const Axis& axis : stage.allAxes()) {
    const auto extent = affineText(axis.extent, stage, side);
    text += fmt::format(" and 0 <= {}{}{}", side, position++, extent ? " < " + *extent : "");
  }
  return text;
}

isl::set PolyhedralModel::domainOf(const Stage& stage) const {
  return isl::set(context_.get(), fmt::format("[{}] -> {{ {} : {} }}", parameters_, pointText(stage, 's'),
                                              boundsText(stage, 's')));
}

isl::map PolyhedralModel::pairsWhere(const Stage& source, const Stage& sink,
                                     const std::string& condition) const {
  return isl::map(context_.get(), fmt::format("[{}] -> {{ {} -> {} : {} }}", parameters_,
                                              pointText(source, 's'), pointText(sink, 't'), condition));
}

isl::map PolyhedralModel::conflicts(const Stage& source, std::span<const Expr> earlier, const Stage& sink,
                                    std::span<const Expr> later) const {
  std::string anyMeet = "false";
  for (const Expr& first : earlier) {
    for (const Expr& second : later) {
      anyMeet += " or (true";
      for (size_t dimension = 0; dimension < first->args.size(); ++dimension) {
        const auto a = affineText(first[dimension], source, 's');
        const auto b = affineText(second[dimension], sink, 't');
        anyMeet += a && b ? fmt::format(" and {} = {}", *a, *b) : "";
      }
      anyMeet += ")";
    }
  }
  return pairsWhere(source, sink,
                    fmt::format("{} and {} and {} and ({})", boundsText(source, 's'), boundsText(sink, 't'),
                                &source == &sink ? earlierText(source.allAxes().size()) : "true", anyMeet));
}

std::vector<Dependence> PolyhedralModel::dependences(const Stage& source, const Stage& sink) const {
  std::vector<Dependence> found;
  const std::string tensor = tensorOf(source);
  const auto add = [&](std::string_view kind, const std::vector<Expr>& earlier,
                       const std::vector<Expr>& later) {
    if (earlier.empty() || later.empty()) {
      return;
    }
    if (const isl::map pairs = conflicts(source, earlier, sink, later); !pairs.is_empty()) {
      found.push_back({kind, tensor, &source, &sink, pairs});
    }
  };
  // A stage's own update is no part of its body.
  add("flow", {writeOf(source)}, readsOf(sink, tensor));
  if (tensorOf(sink) == tensor && (sink.isReduction() || sink.name != tensor)) {
    add("anti", readsOf(source, tensor), {writeOf(sink)});
    add(sink.isReduction() ? "reduction" : "output", {writeOf(source)}, {writeOf(sink)});
  }
  return found;
}

std::string PolyhedralModel::describe(const Dependence& dependence) {
  const isl::multi_val first =
      dependence.pairs.wrap().project_out_all_params().lexmin().sample_point().multi_val();
  int position = 0;
  const auto pointOf = [&](const Stage& stage) {
    std::vector<std::string> values;
    for (const Axis& axis : stage.allAxes()) {
      values.push_back(fmt::format("{}={}", axis.name, first.at(position++).num_si()));
    }
    return fmt::format("{}[{}]", stage.name, fmt::join(values, ", "));
  };
  const std::string from = pointOf(*dependence.source);
  return fmt::format("the {} dependence from {} to {}, through '{}'", dependence.kind, from,
                     pointOf(*dependence.sink), dependence.tensor);
}

}  // namespace hone
