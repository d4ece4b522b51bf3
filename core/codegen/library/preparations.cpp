#include "codegen/library/preparations.h"

#include <algorithm>
#include <map>

#include "codegen/library/code_cache.h"
#include "codegen/targets.h"
#include "kernel/text.h"
#include "sketch/cpu/preparation.h"
#include "support/parallel.h"

namespace hone {

Preparations generatePreparations(const WeightLayout& weights, const Target& target, CodeCache& cache,
                                  const Progress& progress) {
  std::map<const Kernel*, const CodeCache::Function*> functionOf;
  std::vector<std::pair<CodeCache::Function*, const Kernel*>> functions;
  for (const WeightBlock& block : weights.blocks) {
    if (block.isPrepared() && !functionOf.contains(block.preparation.get())) {
      const CodeCache::Function next{"hone_rt_preparation_" + std::to_string(cache.preparations.size())};
      CodeCache::Function& function =
          cache.preparations.try_emplace(toText(*block.preparation), next).first->second;
      functionOf[block.preparation.get()] = &function;
      if (std::ranges::none_of(functions, [&](const auto& each) { return each.first == &function; })) {
        functions.emplace_back(&function, block.preparation.get());
      }
    }
  }
  forEachInParallel(functions.size(), usableCores(), [&](size_t i) {
    Progress{.stop = progress.stop}.update("", 0);
    if (const auto [function, kernel] = functions[i]; !function->code) {
      LoweredKernel lowered = lowerPreparation(*kernel, target);
      function->arguments = std::move(lowered.arguments);
      function->code = {.cpu = kernelObjectOf(function->symbol, lowered.program, target)};
    }
  });

  Preparations preparations;
  for (const auto& [function, kernel] : functions) {
    const auto& [code, scratch] = function->code.value().cpu;
    preparations.scratch = {std::max(preparations.scratch.shared, fixedExtent(scratch.shared)),
                            std::max(preparations.scratch.perThread, fixedExtent(scratch.perThread))};
    preparations.objects.push_back(code);
  }
  for (size_t position = 0; position < weights.blocks.size(); ++position) {
    if (const WeightBlock& block = weights.blocks[position]; block.isPrepared()) {
      const CodeCache::Function& function = *functionOf.at(block.preparation.get());
      Preparations::Call call{function.symbol};
      for (const ArgumentSource& argument : function.arguments) {
        call.blocks.push_back(block.preparedFrom.at(argument.parameters[0]));
      }
      call.blocks.push_back(position);
      preparations.calls.push_back(std::move(call));
    }
  }
  return preparations;
}

}  // namespace hone
