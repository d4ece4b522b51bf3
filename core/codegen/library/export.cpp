#include "codegen/library/export.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <thread>

#include "codegen/library/code_cache.h"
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

// Null for a routine.
std::vector<const CodeCache::Function*> generateFunctions(const Plan& plan, const Target& target,
                                                          CodeCache& cache, const Progress& progress) {
  std::vector<const CodeCache::Function*> functions(plan.functions.size());
  std::vector<std::pair<const LoopProgram*, CodeCache::Function*>> missing;
  for (size_t i = 0; i < functions.size(); ++i) {
    const LoopProgram& program = plan.functions[i].program;
    if (plan.functions[i].routine.empty()) {
      std::string layouts;
      for (const Buffer& buffer : program.buffers) {
        layouts += fmt::format("{} {}\n", toText(buffer.type), buffer.isAligned);
      }
      const CodeCache::Function next{fmt::format("hone_rt_kernel_{}", cache.kernels.size())};
      CodeCache::Function& function = cache.kernels.try_emplace({program.body, layouts}, next).first->second;
      if (!function.code && std::ranges::count(functions, &function) == 0) {
        missing.emplace_back(&program, &function);
      }
      functions[i] = &function;
    }
  }
  const std::thread::id jobThread = std::this_thread::get_id();
  const Progress silent{.stop = progress.stop};
  forEachInParallel(missing.size(), usableCores(), [&](size_t i) {
    (std::this_thread::get_id() == jobThread ? progress : silent)
        .update("Generating code", 0.6 * static_cast<double>(i) / static_cast<double>(missing.size()));
    const auto [program, function] = missing[i];
    const Stopwatch stopwatch;
    function->code = emitterOf(*program).generate(function->symbol, *program, target);
    kLog.debug("{}: {} bytes in {:.3f} s", function->symbol, function->code->cpu.code.size(),
               stopwatch.seconds());
  });
  return functions;
}

}  // namespace

void exportLibrary(const Plan& plan, const Target& target, const std::string& prefix, const fs::path& library,
                   const fs::path& header, const Progress& progress, const LibraryReview& review,
                   const std::string& soname, CodeCache* earlier) {
  std::optional<CodeCache> fresh;
  CodeCache& cache = earlier != nullptr ? *earlier : fresh.emplace();
  const TemporaryFolder folder(folderOf(library));
  std::vector<fs::path> objects;
  const auto newObject = [&] {
    return objects.emplace_back(folder.path() / fmt::format("{}.o", objects.size()));
  };
  std::vector<KernelScratch> scratch(plan.functions.size());
  std::map<size_t, GpuCode> gpuCode;
  std::vector<std::string> symbols;
  std::set<const CodeCache::Function*> written;
  for (const CodeCache::Function* function : generateFunctions(plan, target, cache, progress)) {
    const size_t position = symbols.size();
    symbols.push_back(function != nullptr ? function->symbol : plan.functions[position].routine);
    if (function == nullptr) {
      continue;
    }
    const FunctionCode& code = function->code.value();
    scratch[position] = code.cpu.scratch;
    if (code.gpu) {
      gpuCode[position] = *code.gpu;
    } else if (!code.cpu.code.empty() && written.insert(function).second) {
      writeFile(newObject(), code.cpu.code);
    }
  }
  GpuTables gpu(plan, std::move(gpuCode));
  const HostCode hostCode = assemble(plan, scratch, gpu);
  // A library that is all for a GPU should not be tied to the CPU that happened to compile it.
  const Target cpu = objects.empty() && target.hasGpu()
                         ? parseTarget(target.architecture == Architecture::X86_64 ? "x86-64" : "aarch64")
                         : target.withoutGpu();
  const Preparations preparations = generatePreparations(plan.weights, cpu, cache, progress);
  for (const std::string& object : preparations.objects) {
    writeFile(newObject(), object);
  }
  Target needed = target;
  needed.features = cpu.features;
  writeFile(newObject(), modelTablesObject(plan, symbols, hostCode, preparations, gpu, needed));
  writeFile(newObject(), weightsPlaceholder(plan, target));
  progress.update("Linking", 0.6);
  linkLibrary(objects, prefix, soname, target, folder.path() / "model.so");
  appendWeights(plan, folder.path() / "model.so", cache.packing, progress);
  writeFile(folder.path() / "model.h", headerText(plan, prefix));
  progress.update("Packing weights", 1);
  if (review) {
    review(folder.path() / "model.so");
  }
  moveIntoPlace({{folder.path() / "model.h", header}, {folder.path() / "model.so", library}});
}

}  // namespace hone
