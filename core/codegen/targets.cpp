#include "codegen/targets.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>

#include <algorithm>
#include <set>
#include <span>

#include "codegen/backend.h"
#include "codegen/gpu/device.h"
#include "runtime/caches.h"
#include "runtime/cpu.h"
#include "runtime/pool.h"
#include "support/require.h"
#include "target/caches.h"
#include "target/dot_instructions.h"

namespace hone {
namespace {

#ifdef __x86_64__
constexpr std::array kArchitectures{Architecture::X86_64, Architecture::AArch64};  // The host's first.
#else
constexpr std::array kArchitectures{Architecture::AArch64, Architecture::X86_64};  // The host's first.
#endif
constexpr size_t kSuggestions = 3;

// A word in the brackets of Target::name(), and a CPU with just the extensions that come with such vectors.
struct Vectors {
  llvm::StringLiteral word;
  Architecture architecture;
  const char* modelCpu;
};

constexpr auto kVectors = std::to_array<Vectors>({
    {"(sse)", Architecture::X86_64, "x86-64-v2"},
    {"(avx)", Architecture::X86_64, "sandybridge"},
    {"(avx2)", Architecture::X86_64, "x86-64-v3"},
    {"(avx512f)", Architecture::X86_64, "x86-64-v4"},
    {"(neon)", Architecture::AArch64, "generic"},
});

// Code may use no other, since runtime/cpu.c must be able to check each.
bool isUsable(Architecture architecture, std::string_view feature) {
  static const std::set<std::string_view> kOfX86{"sse3",    "ssse3",    "sse4.1",   "sse4.2",
                                                 "avx",     "fma",      "f16c",     "avx2",
                                                 "avx512f", "avx512dq", "avx512bw", "avx512vl"};
  return (architecture == Architecture::X86_64 && kOfX86.contains(feature)) ||
         std::ranges::any_of(dotInstructions(), [&](const DotInstruction& instruction) {
           return instruction.architecture == architecture && instruction.feature == feature;
         });
}

std::unique_ptr<llvm::MCSubtargetInfo> subtargetOf(Architecture architecture, const std::string& cpu) {
  return std::unique_ptr<llvm::MCSubtargetInfo>(
      llvmTargetOf(architecture).createMCSubtargetInfo(tripleOf(architecture), cpu, ""));
}

bool isKnown(Architecture architecture, const std::string& cpu) {
  return subtargetOf(architecture, "")->isCPUStringValid(cpu) &&
         (architecture != Architecture::X86_64 || subtargetOf(architecture, cpu)->checkFeatures("+64bit"));
}

std::vector<std::string> featuresOf(Architecture architecture, const std::string& cpu, bool isHost = false) {
  const auto subtarget = subtargetOf(architecture, cpu);
  std::vector<std::string> features;
  for (const llvm::SubtargetFeatureKV& feature : subtarget->getAllProcessorFeatures()) {
    if (isUsable(architecture, feature.Key) &&
        (isHost ? hone_rt_cpu_has(feature.Key) == 1 : subtarget->getFeatureBits().test(feature.Value))) {
      features.emplace_back(feature.Key);
    }
  }
  return features;
}

Target withFeatures(Target target, std::vector<std::string> features) {
  target.features = std::move(features);
  const bool isArm = target.architecture == Architecture::AArch64;
  target.fusedMultiplyAdd = isArm || target.has("fma");
  target.vectorBytes = target.has("avx") ? 32 : 16;
  target.vectorBytes = target.has("avx512f") ? 64 : target.vectorBytes;
  target.vectorRegisters = isArm || target.has("avx512f") ? 32 : 16;
  return target;
}

Target typicalTarget(Architecture architecture, const std::string& cpu) {
  Target target{.architecture = architecture, .cpu = cpu};
  assumeTypicalCaches(target);
  return withFeatures(target, featuresOf(architecture, cpu));
}

const Target& hostTarget() {
  static const Target kHost = [] {
    Target target = typicalTarget(kArchitectures[0], llvm::sys::getHostCPUName().str());
    takeReportedCaches(target, hone_rt_caches());
    return withFeatures(target, featuresOf(target.architecture, target.cpu, /*isHost=*/true));
  }();
  return kHost;
}

// A CPU that is just like the host is the host, since the two have one name and so share their records.
Target describe(Architecture architecture, const std::string& cpu) {
  const Target target = typicalTarget(architecture, cpu);
  return target.name() == hostTarget().name() && target.features == hostTarget().features ? hostTarget()
                                                                                          : target;
}

// Other vectors than a CPU's own are seen under a virtual machine, or on a CPU that is newer than LLVM. Which
// further extensions such a machine has is unknown, so only those that always come with the vectors are used.
Target withVectors(const Target& target, const Vectors& vectors) {
  if (target.name().ends_with(vectors.word)) {
    return target;
  }
  return withFeatures(target, featuresOf(vectors.architecture, vectors.modelCpu));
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
  // A model's name may have brackets of its own, and so may the CPU after it.
  size_t end = description.rfind(')');
  for (const Vectors& vectors : kVectors) {
    const size_t beforeWord = description.take_front(description.rfind(vectors.word)).rfind(')');
    end = std::min(end, beforeWord);
  }
  if (description.starts_with("(") && end != llvm::StringRef::npos) {
    gpu.model = description.slice(1, end).trim().str();
    description = description.drop_front(end + 1);
  }
  return gpu;
}

// Takes the word in brackets out of `words`, if there is one.
const Vectors* takeVectors(std::string_view description, std::string& words) {
  const size_t start = words.find('(');
  if (start == std::string::npos) {
    return nullptr;
  }
  const auto* vectors = std::ranges::find_if(
      kVectors, [&](const Vectors& known) { return words.substr(start).starts_with(known.word); });
  require(vectors != kVectors.end() && words.rfind('(') == start,
          "the target '{}' may have one of (sse), (avx), (avx2), (avx512f) and (neon) after its CPU, and no "
          "other brackets",
          description);
  words.replace(start, vectors->word.size(), " ");
  return vectors;
}

// `architectures` are those in which to look for it.
Target cpuNamed(std::string_view description, const std::string& cpu,
                std::span<const Architecture> architectures) {
  if (architectures[0] == kArchitectures[0] &&
      (cpu == "host" || cpu == "native" || (cpu.empty() && architectures.size() > 1))) {
    return hostTarget();
  }
  const std::string name = cpu.empty() ? "generic" : cpu;
  for (const Architecture architecture : architectures) {
    if (isKnown(architecture, name)) {
      return describe(architecture, name);
    }
  }
  refuse(description, name);
}

Target resolveCpu(std::string_view description, std::string rest) {
  const Vectors* vectors = takeVectors(description, rest);
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(rest, words);
  std::vector<Architecture> architectures(kArchitectures.begin(), kArchitectures.end());
  if (vectors != nullptr && vectors->architecture != architectures[0]) {
    std::ranges::reverse(architectures);  // Both have a "generic".
  }
  std::string cpu;
  for (llvm::StringRef word : words) {
    if (word.consume_front("-mtriple=") || word == "aarch64") {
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
  if (vectors == nullptr) {
    return cpuNamed(description, cpu, architectures);
  }
  // The host is known better than by its name, which may not even be that of a 64-bit CPU.
  if (architectures[0] == kArchitectures[0] && cpu + " " + vectors->word.str() == hostTarget().name()) {
    return hostTarget();
  }
  const Target target = cpuNamed(description, cpu.empty() ? "generic" : cpu, architectures);
  require(target.architecture == vectors->architecture,
          "in the target '{}', the CPU and {} are of different architectures", description,
          vectors->word.str());
  return withVectors(target, *vectors);
}

}  // namespace

Target parseTarget(std::string_view description) {
  llvm::StringRef rest = description;
  const Gpu gpu = takeGpu(rest);
  Target target = resolveCpu(description, rest.str());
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

std::string fullNameOf(const Target& target) {
  // A library that is all for a GPU lists none of its CPU's extensions, and that CPU may still be the host.
  Target host = hostTarget();
  host.features.resize(target.features.empty() ? 0 : host.features.size());
  const std::string cpu = target.withoutGpu().name();
  const bool isHost = cpu == host.name() && target.vectorBytes == host.vectorBytes;
  return target.hasGpu() && !isHost ? target.name() + " " + cpu : target.name();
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
