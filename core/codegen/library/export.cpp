#include "codegen/library/export.h"

#include <fmt/core.h>

#include <thread>

#include "codegen/emitter.h"
#include "codegen/library/interface.h"
#include "codegen/library/link.h"
#include "codegen/library/model_module.h"
#include "codegen/library/preparations.h"
#include "codegen/library/weights.h"
#include "codegen/targets.h"
#include "support/files.h"
#include "support/log.h"
#include "support/parallel.h"
#include "support/replace_file.h"

namespace hone {

namespace fs = std::filesystem;

namespace {

constexpr Logger kLog("codegen");

std::vector<FunctionCode> generateFunctions(const Plan& plan, const Target& target,
                                            const Progress& progress) {
  std::vector<FunctionCode> functions(plan.functions.size());
  const std::thread::id jobThread = std::this_thread::get_id();
  const Progress silent{.stop = progress.stop};
  forEachInParallel(functions.size(), usableCores(), [&](size_t i) {
    (std::this_thread::get_id() == jobThread ? progress : silent)
        .update("Generating code", 0.6 * static_cast<double>(i) / static_cast<double>(functions.size()));
    const LoopProgram& program = plan.functions[i].program;
    if (plan.functions[i].routine.empty()) {
      const Stopwatch stopwatch;
      functions[i] = emitterOf(program).generate(functionSymbol(plan, i), program, target);
      kLog.debug("{}: {} bytes in {:.3f} s", functionSymbol(plan, i), functions[i].cpu.code.size(),
                 stopwatch.seconds());
    }
  });
  return functions;
}

}  // namespace

void exportLibrary(const Plan& plan, const Target& target, const std::string& prefix, const fs::path& library,
                   const fs::path& header, const Progress& progress, const LibraryReview& review,
                   const std::string& soname) {
  const TemporaryFolder folder(folderOf(library));
  std::vector<fs::path> objects;
  const auto newObject = [&] {
    return objects.emplace_back(folder.path() / fmt::format("{}.o", objects.size()));
  };
  std::vector<KernelScratch> scratch(plan.functions.size());
  std::map<size_t, GpuCode> gpuCode;
  for (size_t i = 0; FunctionCode & code : generateFunctions(plan, target, progress)) {
    scratch[i] = code.cpu.scratch;
    if (code.gpu) {
      gpuCode[i] = *std::move(code.gpu);
    } else if (!code.cpu.code.empty()) {
      writeFile(newObject(), code.cpu.code);
    }
    ++i;
  }
  GpuTables gpu(plan, std::move(gpuCode));
  const HostCode hostCode = assemble(plan, scratch, gpu);
  // A library that is all for a GPU should not be tied to the CPU that happened to compile it.
  const Target cpu = objects.empty() && target.hasGpu()
                         ? parseTarget(target.architecture == Architecture::X86_64 ? "x86-64" : "aarch64")
                         : target.withoutGpu();
  const Preparations preparations = generatePreparations(plan.weights, cpu, progress);
  for (const std::string& object : preparations.objects) {
    writeFile(newObject(), object);
  }
  Target needed = target;
  needed.features = cpu.features;
  writeFile(newObject(), modelTablesObject(plan, hostCode, preparations, gpu, needed));
  writeFile(newObject(), weightsPlaceholder(plan, target));
  progress.update("Linking", 0.6);
  linkLibrary(objects, prefix, soname, target, folder.path() / "model.so");
  appendWeights(plan, folder.path() / "model.so", progress);
  writeFile(folder.path() / "model.h", headerText(plan, prefix));
  progress.update("Packing weights", 1);
  if (review) {
    review(folder.path() / "model.so");
  }
  moveIntoPlace({{folder.path() / "model.h", header}, {folder.path() / "model.so", library}});
}

}  // namespace hone
