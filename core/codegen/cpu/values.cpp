#include "codegen/cpu/values.h"

#include <llvm/IR/Module.h>

#include "codegen/cancellation.h"
#include "codegen/cpu/dot.h"
#include "codegen/half.h"
#include "codegen/operations.h"
#include "expr/linear.h"
#include "expr/traverse.h"
#include "kernel/rounding.h"

namespace hone {
namespace {

using llvm::Value;

constexpr int kWidestLoadBytes = 128;

DType storedAs(DType type) {
  return type == DType::Bool || isHalfFloat(type) ? unsignedOfSize(byteSize(type)) : type;
}

bool isDense(const Expr& index) { return index->lanes == 1 || (index->op == Op::Ramp && index[1] == 1); }

// Null unless the lane's index is plain scalar arithmetic.
Expr laneOf(const Expr& index, int lane) {
  if (index->op == Op::Ramp) {
    return index[0] + index[1] * lane;
  }
  return index->op == Op::Broadcast ? index[0] : Expr();
}

// The operands of nested joins, lowest first.
std::vector<Expr> partsOf(const Expr& expr) {
  if (expr->op != Op::Join) {
    return {expr};
  }
  std::vector<Expr> parts = partsOf(expr[0]);
  std::ranges::copy(partsOf(expr[1]), std::back_inserter(parts));
  return parts;
}

// Whether the loads are of neighbours, and each lane's follow those of the lane before.
bool areNeighbours(const std::vector<Expr>& loads) {
  return std::ranges::all_of(loads, [&](const Expr& each) {
    if (each->op != Op::Load || each->name != loads[0]->name || !isUnsigned(each->type) ||
        (each->lanes > 1 && (each[0]->op != Op::Ramp || each[0][1] != loads.size()))) {
      return false;
    }
    const auto startOf = [](const Expr& read) { return read->lanes > 1 ? read[0][0] : read[0]; };
    if (!startOf(each)->isIndex) {
      return false;
    }
    const Linear distance = linearize(startOf(each) - startOf(loads[0]));
    return distance.terms.empty() && distance.constant == &each - loads.data();
  });
}

}  // namespace

// A join of neighbouring bytes, as they are or each widened, is one load. Null for any other.
Value* ValueEmitter::emitNeighbours(const Expr& join, Value* guard) {
  std::vector<Expr> loads = partsOf(join);
  const DType part = loads[0]->type;
  if (std::ranges::count(loads, part, [](const Expr& each) { return each->type; }) != std::ssize(loads)) {
    return nullptr;
  }
  std::ranges::for_each(loads, [](Expr& each) { each = each->op == Op::Cast ? each[0] : each; });
  if (!areNeighbours(loads) || byteSize(loads[0]->type) > byteSize(part) ||
      (join->lanes > 1 && loads[0]->lanes == 1)) {
    return nullptr;
  }
  const int size = byteSize(loads[0]->type);
  llvm::Type* type =
      llvmType(builder_.getContext(), unsignedOfSize(size * static_cast<int>(loads.size())), join->lanes);
  Value* address = addressOf(loads[0]->name, join->lanes > 1 ? loads[0][0][0] : loads[0][0], guard);
  const bool isMasked = guard != nullptr && guard->getType()->isVectorTy();
  Value* value = nullptr;
  if (isMasked && join->lanes > 1) {
    value = builder_.CreateMaskedLoad(type, address, llvm::Align(size), guard,
                                      llvm::Constant::getNullValue(type));
  } else {
    value = loadOrZero(type, address, isMasked ? builder_.CreateOrReduce(guard) : guard);
    llvm::cast<llvm::LoadInst>(value)->setAlignment(llvm::Align(size));
  }
  if (size == byteSize(part)) {
    return value;
  }
  Value* narrow = splitLanes(builder_, value, 8 * size);
  return builder_.CreateBitCast(
      builder_.CreateZExt(narrow, narrow->getType()->getWithNewBitWidth(8 * byteSize(part))),
      llvmType(builder_.getContext(), join->type, join->lanes));
}

Value* ValueEmitter::spread(Value* value, int lanes) {
  return lanes == 1 || value->getType()->isVectorTy() ? value : builder_.CreateVectorSplat(lanes, value);
}

Value* ValueEmitter::addressOf(const std::string& buffer, const Expr& index, Value* guard) {
  const auto& [type, base] = buffers_.at(buffer);
  llvm::Type* element = llvmType(builder_.getContext(), storedAs(type));
  // A constant offset is added last, so that unrolled accesses share one pointer.
  if (index->op == Op::Add && index[1]->op == Op::Const) {
    return builder_.CreateGEP(element, addressOf(buffer, index[0], guard), emit(index[1]));
  }
  return builder_.CreateGEP(element, base, emit(index, guard));
}

Value* ValueEmitter::loadOrZero(llvm::Type* type, Value* address, Value* guard) {
  if (guard != nullptr) {
    llvm::Module& module = *builder_.GetInsertBlock()->getModule();
    auto* bytes = llvm::ArrayType::get(builder_.getInt8Ty(), kWidestLoadBytes);
    Value* zeros = module.getOrInsertGlobal("zeros", bytes, [&] {
      return new llvm::GlobalVariable(module, bytes, true, llvm::GlobalValue::PrivateLinkage,
                                      llvm::Constant::getNullValue(bytes), "zeros");
    });
    llvm::cast<llvm::GlobalVariable>(zeros)->setAlignment(llvm::Align(kWidestLoadBytes));
    address = builder_.CreateSelect(guard, address, zeros);
  }
  return builder_.CreateAlignedLoad(type, address, llvm::Align(type->getScalarSizeInBits() / 8));
}

Value* ValueEmitter::emitLoad(const Expr& load, Value* guard) {
  const Expr& index = load[0];
  const DType stored = storedAs(load->type);
  llvm::Type* type = llvmType(builder_.getContext(), stored, load->lanes);
  const bool isMasked = guard != nullptr && guard->getType()->isVectorTy();
  Value* value = llvm::Constant::getNullValue(type);
  if (load->lanes == 1) {
    // One element for all lanes is needed if any of them needs it.
    value = loadOrZero(type, addressOf(load->name, index, guard),
                       isMasked ? builder_.CreateOrReduce(guard) : guard);
  } else if (isDense(index)) {
    Value* address = addressOf(load->name, index[0], guard);
    value = isMasked ? builder_.CreateMaskedLoad(type, address, llvm::Align(byteSize(stored)), guard, value)
                     : loadOrZero(type, address, guard);
  } else {
    Value* addresses = laneOf(index, 0) ? nullptr : addressOf(load->name, index, guard);
    for (int lane = 0; lane < load->lanes; ++lane) {
      Value* address = addresses != nullptr ? builder_.CreateExtractElement(addresses, lane)
                                            : addressOf(load->name, laneOf(index, lane), guard);
      Value* element = loadOrZero(type->getScalarType(), address,
                                  isMasked ? builder_.CreateExtractElement(guard, lane) : guard);
      value = builder_.CreateInsertElement(value, element, lane);
    }
  }
  if (isHalfFloat(load->type)) {
    return emitHalfFromBits(builder_, value, load->type);
  }
  return stored == load->type ? value : emitConversion(builder_, value, stored, load->type, load->lanes);
}

Value* ValueEmitter::emitSelect(const Expr& select, Value* guard) {
  Value* condition = emit(select[0], guard);
  const auto side = [&](const Expr& expr, Value* isTaken) {
    if (guard == nullptr) {
      return emit(expr, isTaken);
    }
    const auto* mask = llvm::dyn_cast<llvm::FixedVectorType>(guard->getType());
    const int lanes = mask != nullptr ? static_cast<int>(mask->getNumElements()) : select[0]->lanes;
    return emit(expr, builder_.CreateAnd(spread(guard, lanes), spread(isTaken, lanes)));
  };
  Value* then = side(select[1], condition);
  Value* otherwise = side(select[2], builder_.CreateNot(condition));
  // A guarded load already gives zero where it is not taken.
  const auto* fallback = llvm::dyn_cast<llvm::Constant>(otherwise);
  const bool loadIsExact = select[1]->op == Op::Load && guard == nullptr && !loaded_.contains(select[1]) &&
                           !loadedForBlock_.contains(select[1]);
  return loadIsExact && fallback != nullptr && fallback->isNullValue()
             ? then
             : builder_.CreateSelect(condition, then, otherwise);
}

Value* ValueEmitter::emit(const Expr& expr, Value* guard) {
  llvm::Type* type = llvmType(builder_.getContext(), expr->type, expr->lanes);
  switch (expr->op) {
    case Op::Const:
      return isFloat(expr->type) ? llvm::ConstantFP::get(type, expr->value.real)
                                 : llvm::ConstantInt::get(type, expr->value.integer, isSigned(expr->type));
    case Op::Var:
      return variables_.at(expr->name);
    case Op::Load:
      for (const auto* loads : {&loaded_, &loadedForBlock_}) {
        if (const auto known = loads->find(expr); known != loads->end()) {
          return known->second;
        }
      }
      return guard != nullptr ? emitLoad(expr, guard)
                              : loaded_.emplace(expr, emitLoad(expr, nullptr)).first->second;
    case Op::Cast:
      return emitConversion(builder_, emit(expr[0], guard), expr[0]->type, expr->type, expr->lanes);
    case Op::ToBits:
      // Sixteen bits that are only moved are never converted, which would cost time and could change a NaN.
      if (expr[0]->op == Op::Load && isHalfFloat(expr[0]->type)) {
        return emit(load(expr[0]->name, expr->type, expr[0]->args), guard);
      }
      // Taking the bits rounds, so a cast need not.
      if (expr[0]->op == Op::Cast && isHalfFloat(expr[0]->type) && expr[0][0]->type == DType::Float32) {
        return emitHalfToBits(builder_, emit(expr[0][0], guard), expr[0]->type);
      }
      return emitOperation(builder_, expr->op, expr[0]->type, emit(expr[0], guard), nullptr);
    case Op::Select:
      return emitSelect(expr, guard);
    case Op::Ramp: {
      Value* steps =
          builder_.CreateMul(builder_.CreateStepVector(type), spread(emit(expr[1], guard), expr->lanes));
      return builder_.CreateAdd(spread(emit(expr[0], guard), expr->lanes), steps);
    }
    case Op::Broadcast:
      return spread(emit(expr[0], guard), expr->lanes);
    default: {
      if (Value* whole = expr->op == Op::Join ? emitNeighbours(expr, guard) : nullptr) {
        return whole;
      }
      Value* a = emit(expr[0], guard);
      if (expr->op == Op::Add && isDot(expr[1]->op)) {
        Value* data = emit(expr[1][0], guard);
        return emitDot(builder_, target_, expr[1]->op, data, emit(expr[1][1], guard), a);
      }
      Value* b = isBinary(expr->op) ? emit(expr[1], guard) : nullptr;
      if (isDot(expr->op)) {
        return emitDot(builder_, target_, expr->op, a, b, llvm::Constant::getNullValue(type));
      }
      const llvm::IRBuilderBase::FastMathFlagGuard flags(builder_);
      if (mayCancel(expr)) {
        builder_.clearFastMathFlags();
      }
      return emitOperation(builder_, expr->op, expr[0]->type, a, b);
    }
  }
}

void ValueEmitter::emitStore(const std::string& buffer, const Expr& index, const Expr& value, Value* mask) {
  const DType stored = storedAs(value->type);
  const llvm::Align alignment(byteSize(stored));
  const llvm::IRBuilderBase::FastMathFlagGuard flags(builder_);
  if (roundsExactValue(value)) {
    builder_.clearFastMathFlags();
  }
  Value* result =
      builder_.CreateZExtOrBitCast(emit(isHalfFloat(value->type) ? unary(Op::ToBits, value) : value, mask),
                                   llvmType(builder_.getContext(), stored, value->lanes));
  if (mask != nullptr) {
    if (isDense(index)) {
      builder_.CreateMaskedStore(result, addressOf(buffer, index[0], mask), alignment, mask);
    } else {
      builder_.CreateMaskedScatter(result, addressOf(buffer, index, mask), alignment, mask);
    }
    return;
  }
  if (isDense(index)) {
    builder_.CreateAlignedStore(result, addressOf(buffer, index->lanes == 1 ? index : index[0]), alignment);
    return;
  }
  Value* addresses = laneOf(index, 0) ? nullptr : addressOf(buffer, index);
  for (int lane = 0; lane < value->lanes; ++lane) {
    Value* address = addresses != nullptr ? builder_.CreateExtractElement(addresses, lane)
                                          : addressOf(buffer, laneOf(index, lane));
    builder_.CreateAlignedStore(builder_.CreateExtractElement(result, lane), address, alignment);
  }
}

}  // namespace hone
