#include "codegen/targets.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "codegen/backend.h"
#include "codegen/gpu/device.h"
#include "runtime/cpu.h"
#include "runtime/pool.h"
#include "support/require.h"
#include "target/caches.h"

namespace hone {
namespace {

#ifdef __x86_64__
constexpr std::array kArchitectures{Architecture::X86_64, Architecture::AArch64};  // The host's first.
#else
constexpr std::array kArchitectures{Architecture::AArch64, Architecture::X86_64};  // The host's first.
#endif
constexpr size_t kSuggestions = 3;
constexpr std::array kVectorWords{"(neon)", "(sse)", "(avx)", "(avx2)", "(avx512f)"};  // Of Target::name().

// Those that runtime/cpu.c can check, and so the only ones that code may use.
bool isCheckable(Architecture architecture, std::string_view feature) {
  static const std::set<std::string_view> kOfX86{"sse3",     "ssse3",    "sse4.1",     "sse4.2",  "avx",
                                                 "fma",      "f16c",     "avx2",       "avx512f", "avx512dq",
                                                 "avx512bw", "avx512vl", "avx512vnni", "avxvnni"};
  return architecture == Architecture::X86_64 ? kOfX86.contains(feature) : feature == "dotprod";
}

std::unique_ptr<llvm::MCSubtargetInfo> subtargetOf(Architecture architecture, const std::string& cpu) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      llvmTargetOf(architecture).createMCSubtargetInfo(tripleOf(architecture), cpu, ""));
}

bool isKnown(Architecture architecture, const std::string& cpu) {
  return subtargetOf(architecture, "")->isCPUStringValid(cpu) &&
         (architecture != Architecture::X86_64 || subtargetOf(architecture, cpu)->checkFeatures("+64bit"));
}

Target describe(Architecture architecture, const std::string& cpu, bool isHost = false) {
  const auto subtarget = subtargetOf(architecture, cpu);
  Target target{.architecture = architecture, .cpu = cpu};
  for (const llvm::SubtargetFeatureKV& feature : subtarget->getAllProcessorFeatures()) {
    if (isCheckable(architecture, feature.Key) &&
        (isHost ? hone_rt_cpu_has(feature.Key) == 1 : subtarget->getFeatureBits().test(feature.Value))) {
      target.features.emplace_back(feature.Key);
    }
  }
  assumeTypicalCaches(target);
  const bool isArm = architecture == Architecture::AArch64;
  target.fusedMultiplyAdd = isArm || target.has("fma");
  target.vectorBytes = target.has("avx") ? 32 : 16;
  target.vectorBytes = target.has("avx512f") ? 64 : target.vectorBytes;
  target.vectorRegisters = isArm || target.has("avx512f") ? 32 : 16;
  return target;
}

Target hostTarget() {
  Target target = describe(kArchitectures[0], llvm::sys::getHostCPUName().str(), true);
  for (const auto& [size, name] : {std::pair(&target.level1Bytes, _SC_LEVEL1_DCACHE_SIZE),
                                   std::pair(&target.level2Bytes, _SC_LEVEL2_CACHE_SIZE),
                                   std::pair(&target.level3Bytes, _SC_LEVEL3_CACHE_SIZE)}) {
    *size = sysconf(name) > 0 ? sysconf(name) : *size;
  }
  return target;
}

[[noreturn]] void refuse(std::string_view description, llvm::StringRef cpu) {
  std::set<std::pair<unsigned, std::string>> names;
  for (const char* api : {"cuda", "opencl"}) {
    names.emplace(cpu.edit_distance_insensitive(api), api);
  }
  for (const Target& known : knownTargets()) {
    names.emplace(cpu.edit_distance_insensitive(known.cpu), known.cpu);
  }
  std::vector<std::string> nearest;
  std::transform(names.begin(), std::next(names.begin(), kSuggestions), std::back_inserter(nearest),
                 [](const auto& entry) { return entry.second; });
  throw UserError(
      "unknown target '{}': the nearest are {}. `hone targets` lists all, and 'host' is this machine",
      description, fmt::join(nearest, ", "));
}

// Takes the GPU's words from the front, if there are any.
Gpu takeGpu(llvm::StringRef& description) {
  const llvm::StringRef word = description.ltrim().take_while(llvm::isAlnum);
  if (word != "cuda" && word != "opencl") {
    return {};
  }
  Gpu gpu{.api = word == "cuda" ? GpuApi::Cuda : GpuApi::OpenCl};
  if (gpu.api == GpuApi::OpenCl) {
    // What the GPUs of every large maker have, so that a library runs on others than the one at hand.
    gpu.threadsPerBlock = 256;
    gpu.sharedBytes = int64_t{32} << 10;
  }
  description = description.ltrim().drop_front(word.size()).ltrim();
  if (const size_t end = description.rfind(')');
      description.starts_with("(") && end != llvm::StringRef::npos) {
    gpu.model = description.slice(1, end).trim().str();
    description = description.drop_front(end + 1);
  }
  return gpu;
}

Target resolveCpu(std::string_view description, llvm::StringRef rest) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(rest, words);
  std::vector<Architecture> architectures(kArchitectures.begin(), kArchitectures.end());
  std::string cpu;
  for (llvm::StringRef word : words) {
    if (llvm::is_contained(kVectorWords, word)) {
      architectures = {word == "(neon)" ? Architecture::AArch64 : Architecture::X86_64};
    } else if (word.consume_front("-mtriple=") || word == "aarch64") {
      const llvm::Triple::ArchType named = llvm::Triple(word).getArch();
      require(named == llvm::Triple::aarch64 || named == llvm::Triple::x86_64,
              "the target '{}' is neither x86-64 nor AArch64", description);
      architectures = {named == llvm::Triple::aarch64 ? Architecture::AArch64 : Architecture::X86_64};
    } else if (word != "llvm" && !word.starts_with("-arch=sm_")) {  // The same PTX serves every GPU.
      word.consume_front("-mcpu=");
      require(cpu.empty(), "the target '{}' must name one CPU, which gives its extensions", description);
      cpu = word.str();
    }
  }
  if (architectures[0] == kArchitectures[0] &&
      (cpu == "host" || cpu == "native" || (cpu.empty() && architectures.size() > 1))) {
    return hostTarget();
  }
  cpu = cpu.empty() ? "generic" : cpu;
  for (const Architecture architecture : architectures) {
    if (isKnown(architecture, cpu)) {
      return describe(architecture, cpu);
    }
  }
  refuse(description, cpu);
}

}  // namespace

Target parseTarget(std::string_view description) {
  llvm::StringRef rest = description;
  const Gpu gpu = takeGpu(rest);
  Target target = resolveCpu(description, rest);
  target.gpu = gpu;
  return target;
}

Target resolveTarget(std::string_view description) {
  Target target = parseTarget(description);
  if (!target.hasGpu()) {
    return target;
  }
  Gpu& gpu = target.gpu;
  const GpuPresence& here = presenceOf(gpu.api);
  if (here.whyAbsent.empty() && (gpu.model.empty() || gpu.model == here.model())) {
    gpu = {gpu.api, here.model(), std::max<int64_t>(here.facts.multiprocessors, 1),
           std::min(gpu.threadsPerBlock, here.facts.threadsPerBlock),
           std::min(gpu.sharedBytes, here.facts.sharedBytes)};
  }
  return target;
}

Target targetCalled(std::string_view name) {
  const Target host = hostTarget();
  return host.name() == name ? host : resolveTarget(name);
}

std::vector<Target> knownTargets() {
  std::vector<Target> targets;
  for (const Architecture architecture : kArchitectures) {
    const auto any = subtargetOf(architecture, "");
    for (const llvm::SubtargetSubTypeKV& cpu : any->getAllProcessorDescriptions()) {
      if (isKnown(architecture, cpu.Key)) {
        targets.push_back(describe(architecture, cpu.Key));
      }
    }
  }
  return targets;
}

// LLVM names an x86 CPU only from inside it, so that gets the highest of the ABI's levels that it has.
Target targetOfMachine(Architecture architecture, std::string_view cpuInfo,
                       const std::function<bool(const std::string&)>& has) {
  std::vector<std::string> names{"x86-64-v4", "x86-64-v3", "x86-64-v2", "x86-64"};
  if (architecture == Architecture::AArch64) {
    names = {llvm::sys::detail::getHostCPUNameForARM(cpuInfo).str(), "generic"};
  }
  return describe(architecture, *std::find_if(names.begin(), names.end() - 1, [&](const std::string& name) {
                    return isKnown(architecture, name) &&
                           std::ranges::all_of(describe(architecture, name).features, has);
                  }));
}

bool hostCanRun(const Target& target) {
  return target.architecture == kArchitectures[0] &&
         (!target.hasGpu() || presenceOf(target.gpu.api).whyAbsent.empty()) &&
         std::ranges::all_of(target.features,
                             [](const std::string& name) { return hone_rt_cpu_has(name.c_str()) == 1; });
}

void requireRunnable(const Target& target, std::string_view advice) {
  if (target.hasGpu() && !presenceOf(target.gpu.api).whyAbsent.empty()) {
    throw UserError("this machine cannot run code for {}: {}", target.name(),
                    presenceOf(target.gpu.api).whyAbsent);
  }
  require(hostCanRun(target), "this machine cannot run code for {}; {}", target.withoutGpu().name(), advice);
}

int usableCores() { return hone_rt_usable_cores(); }

}  // namespace hone
