#include "codegen/targets.h"

#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>
#include <unistd.h>

#include <algorithm>

#include "codegen/backend.h"
#include "runtime/cpu.h"
#include "runtime/pool.h"
#include "support/error.h"

namespace hone {
namespace {

std::unique_ptr<llvm::MCSubtargetInfo> subtargetOf(const std::string& cpu) {
  initializeLlvm();
  const std::string triple = llvm::sys::getProcessTriple();
  std::string error;
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      llvm::TargetRegistry::lookupTarget(triple, error)->createMCSubtargetInfo(triple, cpu, ""));
}

Target describe(const std::string& cpu, bool isHost) {
  const auto subtarget = subtargetOf(cpu);
  Target target{.cpu = cpu};
  for (const llvm::SubtargetFeatureKV& feature : subtarget->getAllProcessorFeatures()) {
    const int support = hone_rt_cpu_has(feature.Key);
    if (isHost ? support == 1 : support >= 0 && subtarget->getFeatureBits().test(feature.Value)) {
      target.features.emplace_back(feature.Key);
    }
  }
  if (subtarget->getTargetTriple().isAArch64()) {
    target.architecture = Architecture::AArch64;
    target.vectorRegisters = 32;
    target.fusedMultiplyAdd = true;
    return target;
  }
  target.fusedMultiplyAdd = target.has("fma");
  target.vectorBytes = target.has("avx") ? 32 : 16;
  if (target.has("avx512f")) {
    target.vectorBytes = 64;
    target.vectorRegisters = 32;
  }
  return target;
}

Target hostTarget() {
  Target target = describe(llvm::sys::getHostCPUName().str(), true);
  for (const auto& [size, name] : {std::pair(&target.level1Bytes, _SC_LEVEL1_DCACHE_SIZE),
                                   std::pair(&target.level2Bytes, _SC_LEVEL2_CACHE_SIZE),
                                   std::pair(&target.level3Bytes, _SC_LEVEL3_CACHE_SIZE)}) {
    *size = sysconf(name) > 0 ? sysconf(name) : *size;
  }
  return target;
}

}  // namespace

Target resolveTarget(std::string_view description) {
  llvm::StringRef cpu = llvm::StringRef(description).trim();
  cpu.consume_front("llvm");
  cpu = cpu.ltrim();
  cpu.consume_front("-mcpu=");
  if (cpu.empty() || cpu == "host" || cpu == "native") {
    return hostTarget();
  }
  if (!subtargetOf("")->isCPUStringValid(cpu)) {
    throw UserError(
        "unknown target '{}': give 'host', or LLVM's name for a CPU of this machine's architecture, such as "
        "'{}'",
        description, llvm::sys::getHostCPUName().str());
  }
  return describe(cpu.str(), false);
}

bool hostCanRun(const Target& target) {
  return std::ranges::all_of(target.features,
                             [](const std::string& name) { return hone_rt_cpu_has(name.c_str()) == 1; });
}

int usableCores() { return hone_rt_usable_cores(); }

}  // namespace hone
