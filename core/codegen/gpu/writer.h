#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loops/launches.h"

namespace hone {

// A scalar that a writer has computed. It can be used until its loop or branch ends.
struct GpuValue {
  int id = 0;
  DType type = DType::Int32;
};

// Neighbouring elements of a buffer, from `index + offset` on.
struct GpuAccess {
  std::string buffer;
  std::optional<GpuValue> index;
  int64_t offset = 0;
  int lanes = 1;
  int64_t alignment = 1;  // In bytes, and at least those of all the lanes.
};

struct GpuParameter {
  std::string name;
  DType type = DType::Float32;
  bool isWritten = false;
};

// One GPU language. Its caller decides all that is not spelling, so that the languages run the same program.
// No buffer has the type bool.
class GpuWriter {
 public:
  virtual ~GpuWriter() = default;

  virtual void beginLaunch(const std::string& name, const Launch& launch,
                           std::span<const GpuParameter> parameters) = 0;
  virtual void endLaunch() = 0;
  // Called for every statement of the program, in the order that NumberedText counts them.
  virtual void beginStatement() = 0;
  virtual void endStatement() = 0;

  virtual GpuValue constant(DType type, Scalar value) = 0;
  virtual GpuValue blockNumber() = 0;
  virtual GpuValue threadNumber() = 0;
  // As applyOp defines it. A unary operation ignores `b`.
  virtual GpuValue operation(Op op, GpuValue a, GpuValue b) = 0;
  // Add, Sub or Mul that cannot overflow, or Div or Rem of a number that is not negative by a positive one.
  virtual GpuValue indexOperation(Op op, GpuValue a, GpuValue b) = 0;
  virtual GpuValue multiplyAdd(GpuValue a, GpuValue b, GpuValue addend) = 0;
  virtual GpuValue convert(GpuValue value, DType type) = 0;
  virtual GpuValue select(GpuValue condition, GpuValue then, GpuValue otherwise) = 0;

  virtual void allocatePrivate(const std::string& name, DType type, int64_t elements) = 0;
  virtual void allocateShared(const std::string& name, DType type, int64_t byteOffset) = 0;
  virtual std::vector<GpuValue> load(const GpuAccess& access) = 0;
  virtual void store(const GpuAccess& access, std::span<const GpuValue> values) = 0;

  virtual GpuValue beginLoop(const LoopRange& range, DType counter) = 0;  // The range is not empty.
  virtual void endLoop() = 0;
  virtual void beginBranch(GpuValue condition) = 0;
  virtual void beginOtherwise() = 0;
  virtual void endBranch() = 0;
  virtual void barrier() = 0;
};

}  // namespace hone
