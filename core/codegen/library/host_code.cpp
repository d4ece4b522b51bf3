#include "codegen/library/host_code.h"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "expr/simplify.h"
#include "expr/text.h"
#include "expr/traverse.h"
#include "runtime/program.h"
#include "runtime/routines/sequences.h"
#include "support/error.h"

namespace hone {
namespace {

using namespace host;

// Truth values are 0 and 1, so `and` is a minimum.
const std::map<Op, int64_t> kBinaryOperations{
    {Op::Add, kHoneAdd},           {Op::Sub, kHoneSub},     {Op::Mul, kHoneMul},
    {Op::Div, kHoneDiv},           {Op::Rem, kHoneRem},     {Op::FloorDiv, kHoneFloorDiv},
    {Op::FloorMod, kHoneFloorMod}, {Op::Min, kHoneMin},     {Op::Max, kHoneMax},
    {Op::And, kHoneMin},           {Op::Or, kHoneMax},      {Op::Eq, kHoneEqual},
    {Op::Lt, kHoneLess},           {Op::Le, kHoneLessEqual}};

int64_t operationFor(const HostFunction& function) {
  return function.routine.empty()                               ? kHoneCall
         : function.routine.starts_with(HONE_SEQUENCE_ROUTINES) ? kHoneSequenceRoutine
                                                                : kHoneRoutine;
}

class Assembler {
 public:
  Assembler(const Plan& plan, std::span<const KernelScratch> scratch, GpuTables& gpu)
      : plan_(plan), scratch_(scratch), gpu_(gpu) {}

  HostCode run() {
    code_.registers.resize(kHoneFirstInputRegister + plan_.inputs.size() + plan_.slotTable.size());
    for (const Port& input : plan_.inputs) {
      code_.ports.push_back({extentRegisters(input), input.copySlot});
    }
    for (const Port& output : plan_.outputs) {
      code_.ports.push_back({extentRegisters(output), newRegister()});
    }
    emit(plan_.steps);
    write({kHoneReturn});
    return std::move(code_);
  }

 private:
  void write(const std::vector<int64_t>& words) {
    code_.words.insert(code_.words.end(), words.begin(), words.end());
  }

  // Returns the jump, for `land`.
  size_t jump(const std::vector<int64_t>& words) {
    write(words);
    write({0});
    return code_.words.size() - 1;
  }

  void land(size_t jump) {
    code_.words[jump] = std::ssize(code_.words);
    batchEnd_ = 0;
  }

  // Values are shared only along straight code, and only until a variable changes.
  void forget() {
    computed_ = decltype(computed_)();
    checked_ = decltype(checked_)();
  }

  int64_t newRegister(int64_t value = 0) {
    code_.registers.push_back(value);
    return std::ssize(code_.registers) - 1;
  }

  int64_t extentRegisters(const Port& port) {
    for (const Expr& extent : port.extents) {
      variables_[extent->name] = newRegister();
    }
    return port.extents.empty() ? -1 : variables_.at(port.extents[0]->name);
  }

  int64_t assigned(const Expr& variable) {
    if (variables_.contains(variable->name)) {
      forget();
    } else {
      variables_[variable->name] = newRegister();
    }
    return variables_.at(variable->name);
  }

  int64_t baseOf(const Location& location) const {
    switch (location.space) {
      case Space::Arena:
        return kHoneArenaRegister;
      case Space::Weights:
        return plan_.weights.blocks[location.position].isPrepared() ? kHonePreparedRegister
                                                                    : kHoneStoredRegister;
      case Space::Input:
        return kHoneFirstInputRegister + location.position;
      case Space::Staging:
        throw InternalError("the CPU is given an address on the GPU");
      case Space::Slot:
        break;
    }
    return kHoneFirstInputRegister + std::ssize(plan_.inputs) + location.position;
  }

  Expr offsetOf(const Location& location) const {
    return location.offset +
           (location.space == Space::Weights ? plan_.weights.blocks[location.position].offset : 0);
  }

  int64_t valueOf(const Expr& expr) {
    if (const std::optional<int64_t> number = expr.asInteger()) {
      const auto [entry, isNew] = constants_.try_emplace(*number);
      return isNew ? entry->second = newRegister(*number) : entry->second;
    }
    if (expr->op == Op::Var) {
      if (!variables_.contains(expr->name)) {
        throw InternalError("the size {} is used before it has a value", expr->name);
      }
      return variables_.at(expr->name);
    }
    if (const auto known = computed_.find(expr); known != computed_.end()) {
      return known->second;
    }
    const int64_t result = compute(expr);
    computed_.emplace(expr, result);
    return result;
  }

  int64_t instruction(int64_t operation, const std::vector<Expr>& operands) {
    std::vector<int64_t> words{operation, newRegister()};
    for (const Expr& operand : operands) {
      words.push_back(valueOf(operand));
    }
    write(words);
    return words[1];
  }

  int64_t compute(const Expr& expr) {
    if (expr->type == DType::Int64 || expr->type == DType::Bool) {
      switch (expr->op) {
        case Op::Select:
          return instruction(kHoneSelect, expr->args);
        case Op::Cast:
          return instruction(kHoneSelect, {expr[0], expr->type == DType::Bool ? Expr(1) : expr[0], 0});
        case Op::Not:
          return instruction(kHoneEqual, {expr[0], 0});
        case Op::Neg:
          return instruction(kHoneSub, {0, expr[0]});
        case Op::Abs:
          return instruction(kHoneMax, {expr[0], -expr[0]});
        default:
          if (kBinaryOperations.contains(expr->op)) {
            return instruction(kBinaryOperations.at(expr->op), expr->args);
          }
      }
    }
    throw InternalError("the size {} is not integer arithmetic", toText(expr));
  }

  void emit(const Steps& steps) {
    for (const host::Step& step : steps) {
      std::visit([this](const auto& action) { emit(action); }, step.action);
    }
  }

  void emit(const Set& set) {
    const int64_t value = valueOf(set.value);
    write({kHoneAdd, assigned(set.variable), value, valueOf(0)});
  }

  void emit(const Transfer& transfer) {
    const int64_t offset = valueOf(offsetOf(transfer.tensor));
    write({transfer.isStore ? kHoneStore : kHoneLoad,
           transfer.isStore ? valueOf(transfer.variable) : assigned(transfer.variable),
           baseOf(transfer.tensor), offset, byteSize(transfer.type)});
  }

  void emit(const Check& check) {
    if (check.condition.asInteger().value_or(0) != 0 || !checked_.insert(check.condition).second) {
      return;
    }
    if (escapes_) {
      escapes_->push_back(jump({kHoneJumpUnless, valueOf(check.condition)}));
      return;
    }
    const size_t holds = jump({kHoneJumpUnless, instruction(kHoneEqual, {check.condition, 0})});
    // The message's values are worked out only on failure, so nothing else may count on them.
    auto outside = std::exchange(computed_, {});
    std::vector<int64_t> failure{kHoneFail, std::ssize(check.message)};
    for (const Check::Piece& piece : check.message) {
      failure.insert(failure.end(), {std::ssize(code_.texts), piece.value ? valueOf(piece.value) : -1});
      code_.texts.push_back(piece.text);
    }
    write(failure);
    computed_ = std::move(outside);
    land(holds);
  }

  void emit(const Reserve& reserve) {
    write({kHoneReserve, reserve.slot, valueOf(reserve.bytes), valueOf(reserve.kept)});
  }

  void emit(const Copy& copy) {
    write({kHoneCopy, baseOf(copy.to), valueOf(offsetOf(copy.to)), baseOf(copy.from),
           valueOf(offsetOf(copy.from)), valueOf(copy.bytes)});
  }

  void emit(const Point& point) {
    write({kHoneAdd, baseOf({Space::Slot, point.slot}), baseOf(point.to), valueOf(offsetOf(point.to))});
  }

  void emit(const Draw& draw) {
    write({kHoneDraw, assigned(draw.key), valueOf(draw.count), draw.stream, draw.seed ? 1 : 0,
           draw.seed.value_or(0)});
  }

  void emit(const GpuCopy& copy) {
    const auto [memory, offset] = gpu_.placeOf(copy.onGpu);
    write({copy.isUpload ? kHoneUpload : kHoneDownload, baseOf(copy.onCpu), valueOf(offsetOf(copy.onCpu)),
           memory, offset, copy.bytes});
  }

  // A call joins the batch before it if nothing lies between them, not even the end of a jump.
  void emitOnGpu(const Call& call) {
    const bool startsBatch = batchEnd_ == 0 || batchEnd_ != code_.words.size();
    if (const int64_t batch = gpu_.add(call, startsBatch); startsBatch) {
      write({kHoneBatch, batch});
      batchEnd_ = code_.words.size();
    }
  }

  // The instruction that a call needs first; none if hone_create can provide the memory.
  std::vector<int64_t> scratchFor(const Call& call) {
    const std::vector<Expr>& symbols = plan_.functions[call.function].symbols;
    Substitution values;
    for (size_t i = 0; i < symbols.size(); ++i) {
      values[symbols[i]->name] = call.numbers[i];
    }
    const Expr shared = substitute(scratch_[call.function].shared, values);
    Expr perThread = substitute(scratch_[call.function].perThread, values);
    if (mayBeOnOwnThread_ != boolean(false)) {
      // Its thread's scratch is cut in two, and one half stands in for the shared scratch.
      const Expr lines = floorDiv(max(shared, perThread) + (kHoneAlignment - 1), int64_t{kHoneAlignment});
      const Expr halves = simplify(lines * (2 * int64_t{kHoneAlignment}));
      perThread = halves.asInteger() ? halves : select(mayBeOnOwnThread_, halves, perThread);
    }
    if (!shared.asInteger() || !perThread.asInteger()) {
      return {kHoneScratch, valueOf(shared), valueOf(perThread)};
    }
    code_.sharedScratchBytes = std::max(code_.sharedScratchBytes, fixedExtent(shared));
    code_.threadScratchBytes = std::max(code_.threadScratchBytes, fixedExtent(perThread));
    return {};
  }

  void emit(const Call& call) {
    if (call.resultBytes == 0) {
      return;
    }
    if (gpu_.runs(call)) {
      return emitOnGpu(call);
    }
    std::vector<int64_t> words = scratchFor(call);
    words.insert(words.end(),
                 {operationFor(plan_.functions[call.function]), static_cast<int64_t>(call.function),
                  static_cast<int64_t>(call.position), std::ssize(call.buffers), std::ssize(call.numbers)});
    for (const Location& buffer : call.buffers) {
      words.insert(words.end(), {baseOf(buffer), valueOf(offsetOf(buffer))});
    }
    for (const Expr& number : call.numbers) {
      words.push_back(valueOf(number));
    }
    code_.maxArguments =
        std::max(code_.maxArguments, std::ssize(call.buffers) + std::ssize(call.numbers) + 1);
    if (call.resultBytes.asInteger()) {
      write(words);
      return;
    }
    const size_t isEmpty = jump({kHoneJumpUnless, valueOf(call.resultBytes)});
    write(words);
    land(isEmpty);
  }

  void emit(const Branch& branch) {
    const size_t otherwise = jump({kHoneJumpUnless, valueOf(branch.condition)});
    emit(branch.then);
    const size_t end = jump({kHoneJump});
    land(otherwise);
    forget();
    emit(branch.otherwise);
    land(end);
    forget();
  }

  void emit(const While& loop) {
    forget();
    const int64_t start = std::ssize(code_.words);
    const size_t end = jump({kHoneJumpUnless, valueOf(loop.condition)});
    emit(loop.body);
    write({kHoneJump, start});
    land(end);
    forget();
  }

  void emit(const Attempt& attempt) {
    auto outer = std::exchange(escapes_, std::vector<size_t>());
    emit(attempt.steps);
    const size_t end = jump({kHoneJump});
    std::ranges::for_each(*escapes_, [this](size_t escape) { land(escape); });
    escapes_ = std::move(outer);
    forget();
    emit(attempt.otherwise);
    land(end);
    forget();
  }

  // A branch writes its registers at every step, so it shares no cache line of them with another.
  void startOwnRegisters() {
    forget();
    constants_.clear();
    code_.registers.resize(code_.registers.size() + kHoneAlignment / sizeof(int64_t));
  }

  void emit(const SideBySide& together) {
    write({kHoneSideBySide, valueOf(together.condition), std::ssize(together.branches)});
    size_t border = code_.words.size();
    write(std::vector<int64_t>(together.branches.size() + 1));
    const Expr outside = std::exchange(mayBeOnOwnThread_, either(mayBeOnOwnThread_, together.condition));
    for (const Steps& branch : together.branches) {
      land(border++);
      startOwnRegisters();
      emit(branch);
    }
    mayBeOnOwnThread_ = outside;
    land(border);
    forget();
  }

  void emit(const Yield& yield) {
    write({kHoneAdd, code_.ports[plan_.inputs.size() + yield.output].base, baseOf(yield.tensor),
           valueOf(offsetOf(yield.tensor))});
  }

  const Plan& plan_;
  std::span<const KernelScratch> scratch_;
  GpuTables& gpu_;
  size_t batchEnd_ = 0;
  Expr mayBeOnOwnThread_ = boolean(false);      // Within a SideBySide, its condition.
  std::optional<std::vector<size_t>> escapes_;  // Within an Attempt, the jumps out of it.
  HostCode code_;
  std::unordered_map<std::string, int64_t> variables_;
  std::unordered_map<int64_t, int64_t> constants_;
  std::unordered_map<Expr, int64_t, ExprHash> computed_;
  std::unordered_set<Expr, ExprHash> checked_;
};

}  // namespace

HostCode assemble(const Plan& plan, std::span<const KernelScratch> scratch, GpuTables& gpu) {
  return Assembler(plan, scratch, gpu).run();
}

}  // namespace hone
