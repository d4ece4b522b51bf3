#include "codegen/cpu/interleave.h"

#include <algorithm>
#include <unordered_map>

#include "expr/traverse.h"

namespace hone {
namespace {

// As many as a multiply-add takes cycles. More would only crowd the registers.
constexpr size_t kChains = 4;

bool hasLongChain(const Stmt& store) {
  return anyNode(store->value, [](const Expr& part) { return isTranscendental(part->op); });
}

// How many of the first stores may take turns. At least 1.
size_t chainsAtStartOf(std::span<const Stmt> stores) {
  size_t count = 0;
  for (; count < std::min(kChains, stores.size()) && hasLongChain(stores[count]); ++count) {
    const Stmt& next = stores[count];
    if (std::ranges::any_of(stores.first(count), [&](const Stmt& earlier) {
          return loadsFrom(next->value, earlier->name) || loadsFrom(next->indices[0], earlier->name) ||
                 loadsFrom(earlier->value, next->name);
        })) {
      break;
    }
  }
  return std::max<size_t>(count, 1);
}

// Puts each instruction as late as its users allow, which keeps the stores last and in their order.
void orderByHeight(llvm::BasicBlock& block, llvm::BasicBlock::iterator first) {
  std::vector<std::tuple<int, size_t, llvm::Instruction*>> order;
  std::unordered_map<const llvm::Value*, int> levels;
  std::for_each(first, block.end(),
                [&](llvm::Instruction& each) { order.emplace_back(0, order.size(), &each); });
  for (auto& [level, position, instruction] : llvm::reverse(order)) {
    level = levels[instruction];
    for (const llvm::Value* operand : instruction->operands()) {
      levels[operand] = std::min(levels[operand], level - 1);
    }
  }
  std::ranges::sort(order);
  for (const auto& [level, position, instruction] : order) {
    instruction->removeFromParent();
    instruction->insertInto(&block, block.end());
  }
}

}  // namespace

void emitInterleaved(llvm::IRBuilder<>& builder, std::span<const Stmt> stores,
                     const std::function<void(const Stmt&)>& emit) {
  while (!stores.empty()) {
    const size_t count = chainsAtStartOf(stores);
    llvm::BasicBlock* block = builder.GetInsertBlock();
    llvm::Instruction* before = block->empty() ? nullptr : &block->back();
    std::ranges::for_each(stores.first(count), emit);
    if (count > 1 && builder.GetInsertBlock() == block) {
      orderByHeight(*block, before == nullptr ? block->begin() : std::next(before->getIterator()));
    }
    stores = stores.subspan(count);
  }
}

}  // namespace hone
