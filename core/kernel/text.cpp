#include "kernel/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "expr/parser.h"
#include "expr/text.h"
#include "expr/traverse.h"
#include "kernel/symbols.h"
#include "kernel/text_migration.h"
#include "support/error.h"
#include "support/text.h"

namespace hone {
namespace {

constexpr int kNewestFormat = 4;
constexpr size_t kMaxTensors = 2000;
constexpr size_t kMaxAxes = 32;
constexpr int64_t kMaxEstimate = int64_t{1} << 31;
constexpr double kMaxPoints = 0x1p36;

constexpr std::array<std::pair<Reducer, std::string_view>, 4> kReducers{
    {{Reducer::Sum, "sum"}, {Reducer::Max, "max"}, {Reducer::Min, "min"}, {Reducer::Product, "product"}}};

std::string axesText(const std::vector<Axis>& axes) {
  std::string text;
  for (const Axis& axis : axes) {
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", axis.name, toText(axis.extent));
  }
  return text;
}

std::string stageText(const Stage& stage) {
  std::string text = fmt::format("{}[{}] ", stage.name, axesText(stage.axes));
  if (stage.scatter) {
    text += fmt::format("at {} of {} if {} ", toText(stage.scatter->indices), toText(stage.scatter->shape),
                        toText(stage.scatter->guard));
  }
  if (stage.precision != Precision::Float32) {
    text += fmt::format("in {} ", nameOf(stage.precision));
  }
  text += "= ";
  for (const auto& [reducer, word] : kReducers) {
    text += reducer == stage.reducer ? fmt::format("{}({}) ", word, axesText(stage.reduceAxes)) : "";
  }
  text += toText(stage.body);
  if (stage.update) {
    text += fmt::format("\nupdate({}) {} = {}", axesText(stage.update->axes),
                        toText(stage(stage.update->indices)), toText(stage.update->value));
  }
  return text;
}

bool fitsFirstFormat(const Kernel& kernel) {
  const auto isNewType = [](DType type) { return isHalfFloat(type) || type == DType::UInt64; };
  const auto isNew = [&](const Expr& node) {
    return isNewType(node->type) || isBitwise(node->op) || node->op == Op::Join ||
           node->op == Op::WidenBytes || isDot(node->op) || node->op == Op::ToBits ||
           node->op == Op::FromBits || (node->op >= Op::Erf && node->op <= Op::Atanh);
  };
  bool fits =
      std::ranges::none_of(
          kernel.stages,
          [](const Stage& stage) { return stage.update || stage.reducer == Reducer::Product; }) &&
      std::ranges::none_of(kernel.parameters, [&](const Parameter& p) { return isNewType(p.type.dtype); });
  mapExpressions(kernel, [&](const Expr& expr) {
    fits = fits && !anyNode(expr, isNew);
    return expr;
  });
  return fits;
}

// The oldest that can hold it, so that its text stays the key of the records that it has.
int formatOf(const Kernel& kernel) {
  const auto needsFourth = [](const Stage& stage) {
    return stage.precision != Precision::Float32 ||
           anyNode(stage.body, [](const Expr& node) { return node->op == Op::DotBFloats; });
  };
  if (std::ranges::any_of(kernel.stages, needsFourth)) {
    return 4;
  }
  return !symbolsOf(kernel).empty() ? 3 : fitsFirstFormat(kernel) ? 1 : 2;
}

Shape checkedShape(Shape shape) {
  double points = 1;
  for (const Expr& dimension : shape) {
    const int64_t extent =
        dimension->type == DType::Int64 ? bindSymbols(dimension).asInteger().value_or(-1) : -1;
    if (extent < 0) {
      throw UserError("the extent '{}' must be a whole number, 0 or more", toText(dimension));
    }
    points *= static_cast<double>(std::max<int64_t>(extent, 1));
  }
  if (points > kMaxPoints || shape.size() > kMaxAxes) {
    throw UserError("the shape {} is over the limit of {} axes and 2^36 elements", toText(shape), kMaxAxes);
  }
  return shape;
}

std::vector<Axis> parseAxes(Parser& parser, std::string_view closing) {
  std::vector<Axis> axes;
  Shape extents;
  parser.list(closing, [&] {
    std::string name = parser.identifier();
    parser.require(":");
    extents.push_back(parser.expression());
    axes.push_back({std::move(name), extents.back()});
  });
  checkedShape(extents);
  return axes;
}

Parameter parseParameter(Parser& parser, bool isWeight) {
  Parameter parameter{.name = parser.identifier(), .isWeight = isWeight};
  parser.require(":");
  const std::string typeName = parser.identifier();
  const auto dtype = dtypeNamed(typeName);
  if (!dtype) {
    throw UserError("'{}' is not a type; use f16 to f64, bf16, i8 to i64, u8 to u64, or bool", typeName);
  }
  parser.require("[");
  parameter.type = {*dtype, checkedShape(parser.expressions("]"))};
  return parameter;
}

Scatter parseScatter(Parser& parser) {
  Scatter scatter;
  parser.require("[");
  scatter.indices = parser.expressions("]");
  parser.require("of");
  parser.require("[");
  scatter.shape = checkedShape(parser.expressions("]"));
  parser.require("if");
  scatter.guard = parser.expression();
  const bool plainIndices =
      std::ranges::all_of(scatter.indices, [](const Expr& index) { return index->isIndex; });
  if (!plainIndices || scatter.indices.size() != scatter.shape.size() || scatter.guard->type != DType::Bool) {
    throw UserError("'at' needs an i64 index for each dimension, and 'if' a bool");
  }
  return scatter;
}

Stage parseStage(Parser& parser, std::string name) {
  Stage stage{.name = std::move(name), .axes = parseAxes(parser, "]")};
  if (parser.accept("at")) {
    stage.scatter = parseScatter(parser);
  }
  if (parser.accept("in")) {
    const std::string word = parser.identifier();
    const std::optional<Precision> precision = precisionNamed(word);
    if (!precision) {
      throw UserError("'{}' is not a precision; use one of {}", word, fmt::join(kPrecisionNames, ", "));
    }
    stage.precision = *precision;
  }
  parser.require("=");
  for (const auto& [reducer, word] : kReducers) {
    if (!stage.isReduction() && parser.atAxisList(word)) {
      parser.require(word);
      parser.require("(");
      stage.reducer = reducer;
      stage.reduceAxes = parseAxes(parser, ")");
    }
  }
  if (stage.precision != Precision::Float32 && (!stage.isReduction() || stage.reducer != Reducer::Sum)) {
    throw UserError("only a sum can have a precision");
  }
  stage.body = parser.expression();
  return stage;
}

void parseUpdate(Parser& parser, Kernel& kernel) {
  Update update{.axes = parseAxes(parser, ")")};
  const Expr element = parser.expression();
  if (kernel.stages.empty() || kernel.output().update || element->op != Op::Load ||
      element->name != kernel.output().name) {
    throw UserError("an update stores an element of the stage before it, and a stage has at most one");
  }
  parser.require("=");
  update.indices = element->args;
  update.value = parser.expression();
  kernel.stages.back().update = std::move(update);
}

void parseEstimate(Parser& parser, SymbolValues& estimates) {
  const std::string name = parser.symbolName();
  parser.require(":");
  const Expr value = parser.expression();
  const int64_t estimate = value->type == DType::Int64 ? value.asInteger().value_or(-1) : -1;
  if (estimate < 0 || estimate > kMaxEstimate) {
    throw UserError("the estimate of {} must be a whole number from 0 to {}", name, kMaxEstimate);
  }
  if (!estimates.emplace(name, estimate).second) {
    throw UserError("{} already has an estimate", name);
  }
}

void parseLine(std::string_view line, Kernel& kernel, SymbolValues& estimates) {
  if (kernel.parameters.size() + kernel.stages.size() == kMaxTensors) {
    throw UserError("a kernel may have at most {} tensors", kMaxTensors);
  }
  Parser parser(line, [&](const std::string& name) { return kernel.typeOf(name).dtype; }, estimates);
  const std::string word = parser.identifier();
  if (parser.accept("[")) {
    kernel.stages.push_back(parseStage(parser, word));
  } else if (word == "input" || word == "weight") {
    kernel.parameters.push_back(parseParameter(parser, word == "weight"));
  } else if (word == "estimate") {
    parseEstimate(parser, estimates);
  } else if (word == "update" && parser.accept("(")) {
    parseUpdate(parser, kernel);
  } else {
    throw UserError("expected 'input', 'weight', 'estimate' or a stage such as '{}[i: 8] = ...'", word);
  }
  parser.requireEnd();
}

}  // namespace

std::string toText(const Kernel& kernel) {
  std::string text = fmt::format("kernel {}\n", formatOf(kernel));
  for (const Expr& size : symbolsOf(kernel)) {
    text += fmt::format("estimate {}: {}\n", size->name, typicalExtent(size));
  }
  for (const Parameter& parameter : kernel.parameters) {
    text += fmt::format("{} {}: {}\n", parameter.isWeight ? "weight" : "input", parameter.name,
                        toText(parameter.type));
  }
  for (const Stage& stage : kernel.stages) {
    text += stageText(stage) + "\n";
  }
  return text;
}

Kernel parseKernel(std::string_view text) {
  Kernel kernel;
  SymbolValues estimates;
  KernelTextMigration migration;
  readLines(text, "kernel", kNewestFormat, [&](std::string_view written, int /*number*/) {
    for (const std::string& line : migration.linesFor(written)) {
      parseLine(line, kernel, estimates);
    }
  });
  verify(kernel);
  return kernel;
}

}  // namespace hone
