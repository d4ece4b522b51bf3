#pragma once

#include <map>
#include <unordered_map>

#include "codegen/gpu/writer.h"

namespace hone {

// Emits the expressions and stores of a flattened launch. A GPU has vectors only for moving data, so
// arithmetic is done lane by lane, and indices take 32 bits wherever their bounds allow.
class GpuValues {
 public:
  // Whatever is defined or computed while it lives is forgotten afterwards.
  class Scope {
   public:
    explicit Scope(GpuValues& values)
        : values_(values), bounds_(values.bounds), known_(values.indexOrder_.size()) {}
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    GpuValues& values_;
    VariableBounds::Scope bounds_;
    size_t known_;
  };

  explicit GpuValues(GpuWriter& writer) : writer_(writer) {}

  void defineBuffer(const std::string& name, MemoryScope scope, bool isAligned);
  void defineCounter(const LoopRange& range, GpuValue value);
  void defineIndex(const std::string& name, const Expr& value);
  void forgetLoads() { loaded_.clear(); }

  GpuValue emitCondition(const Expr& condition);
  void emitStore(const std::string& buffer, const Expr& index, const Expr& value);

  static DType storedAs(DType type) { return type == DType::Bool ? DType::UInt8 : type; }
  static DType typeFor(Interval range);

  VariableBounds bounds;

 private:
  // What must hold for a load to be inside its buffer.
  struct Guard {
    std::optional<GpuValue> holds;
    bool isSameInAllLanes = true;

    int id() const { return holds ? holds->id : -1; }
  };
  struct BufferFacts {
    MemoryScope scope = MemoryScope::Shared;
    bool isAligned = true;
  };
  template <typename Value>
  using ByExpr = std::unordered_map<Expr, Value, ExprHash>;

  GpuValue emit(const Expr& expr, int lane, const Guard& guard);
  GpuValue emitIndex(const Expr& expr);
  GpuValue computeIndex(const Expr& expr);
  GpuValue compute(const Expr& expr, int lane, const Guard& guard);
  GpuValue emitAs(DType type, const Expr& expr, int lane, const Guard& guard);
  GpuValue emitSelect(const Expr& select, int lane, const Guard& guard);
  Guard narrowed(const Guard& guard, const Expr& select, GpuValue condition, size_t side);
  GpuValue emitLoad(const Expr& load, int lane, const Guard& guard);
  GpuAccess accessTo(const std::string& buffer, const Expr& index, const Guard& guard);
  // The piece of a vector that one instruction can move, and that has this lane: its first lane and its
  // width.
  std::pair<int, int> pieceOf(const std::string& buffer, DType type, const Expr& index, int lane) const;
  int64_t alignmentOf(const std::string& buffer, DType type, const Expr& index) const;
  int64_t multipleOf(const Expr& index) const;
  GpuValue converted(GpuValue value, DType type) {
    return value.type == type ? value : writer_.convert(value, type);
  }

  GpuWriter& writer_;
  std::map<std::string, BufferFacts> buffers_;
  std::map<std::string, int64_t> multiples_;  // A power of two that divides each variable.
  ByExpr<GpuValue> indices_;
  std::vector<Expr> indexOrder_;
  std::map<std::string, ByExpr<std::map<int, GpuValue>>> loaded_;  // By buffer, index and guard.
  // These last for one statement.
  ByExpr<std::map<std::pair<int, int>, GpuValue>> computed_;  // By lane and guard.
  std::map<std::tuple<int, int, size_t>, GpuValue> guards_;
  bool mayContract_ = true;
};

}  // namespace hone
