#include "codegen/library/preparations.h"

#include <algorithm>
#include <map>

#include "codegen/library/kernel_object.h"
#include "codegen/targets.h"
#include "sketch/cpu/preparation.h"
#include "support/parallel.h"

namespace hone {
namespace {

struct Function {
  const Kernel* kernel = nullptr;
  std::string symbol;
  std::vector<ArgumentSource> arguments;
  KernelObject object;
};

}  // namespace

Preparations generatePreparations(const WeightLayout& weights, const Target& target,
                                  const Progress& progress) {
  std::vector<Function> functions;
  std::map<const Kernel*, size_t> functionOf;
  for (const WeightBlock& block : weights.blocks) {
    if (block.isPrepared() && functionOf.try_emplace(block.preparation.get(), functions.size()).second) {
      functions.push_back(
          {block.preparation.get(), "hone_rt_preparation_" + std::to_string(functions.size())});
    }
  }
  forEachInParallel(functions.size(), usableCores(), [&](size_t i) {
    Progress{.stop = progress.stop}.update("", 0);
    Function& function = functions[i];
    LoweredKernel lowered = lowerPreparation(*function.kernel, target);
    function.arguments = std::move(lowered.arguments);
    function.object = kernelObjectOf(function.symbol, lowered.program, target);
  });

  Preparations preparations;
  for (Function& function : functions) {
    const KernelScratch& scratch = function.object.scratch;
    preparations.scratch = {std::max(preparations.scratch.shared, fixedExtent(scratch.shared)),
                            std::max(preparations.scratch.perThread, fixedExtent(scratch.perThread))};
    preparations.objects.push_back(std::move(function.object.code));
  }
  for (size_t position = 0; position < weights.blocks.size(); ++position) {
    if (const WeightBlock& block = weights.blocks[position]; block.isPrepared()) {
      const Function& function = functions[functionOf.at(block.preparation.get())];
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
