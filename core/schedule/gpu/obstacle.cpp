#include "schedule/gpu/obstacle.h"

#include <algorithm>
#include <array>

#include "expr/traverse.h"
#include "kernel/symbols.h"

namespace hone {
namespace {

// OpenCL promises room for 64 buffers with their offsets. The rest is for the output and for scratch.
constexpr size_t kMaxParameters = 48;

// PTX has no maths library, so it gets only the functions that Hone writes out itself, and of those the ones
// that are tested there.
bool lacksFunction(const Expr& node) {
  constexpr std::array kWrittenOut{Op::Exp, Op::Expm1, Op::Log, Op::Log1p, Op::Tanh, Op::Erf};
  const Op op = node->op;
  return (isTranscendental(op) && std::ranges::count(kWrittenOut, op) == 0) ||
         (op == Op::Rem && isFloat(node->type)) || isDot(op) || op == Op::Join || op == Op::WidenBytes;
}

bool lacksType(const Expr& node) { return isFloat(node->type) && node->type != DType::Float32; }

}  // namespace

GpuObstacle gpuObstacleOf(const Kernel& kernel) {
  if (!symbolsOf(kernel).empty()) {
    return GpuObstacle::OpenShape;
  }
  for (const Stage& stage : kernel.stages) {
    if (stage.update) {
      return GpuObstacle::Update;
    }
    if (anyNode(stage.body, lacksType)) {
      return GpuObstacle::Type;
    }
    if (anyNode(stage.body, lacksFunction)) {
      return GpuObstacle::Function;
    }
    if (pointCount(stage.allAxes()) == 0) {
      return GpuObstacle::Empty;
    }
  }
  if (std::ranges::any_of(kernel.parameters, [](const Parameter& p) { return p.type.elementCount() == 0; })) {
    return GpuObstacle::Empty;
  }
  return kernel.parameters.size() > kMaxParameters ? GpuObstacle::ManyTensors : GpuObstacle::None;
}

std::string_view describe(GpuObstacle obstacle) {
  constexpr auto kReasons = std::to_array<std::string_view>(
      {"", "it has an open dimension", "it updates elements in order", "it computes in f16, bf16 or f64",
       "it uses a function that GPU code lacks", "it has an empty tensor", "it reads more than 48 tensors"});
  return kReasons.at(static_cast<size_t>(obstacle));
}

}  // namespace hone
