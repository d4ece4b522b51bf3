#include "target/dot_instructions.h"

#include <algorithm>
#include <array>

namespace hone {
namespace {

using enum Architecture;
using enum DotInstruction::Result;
using enum Op;

// The best come first, both among the dot products and among the instructions for one.
// clang-format off
constexpr auto kInstructions = std::to_array<DotInstruction>({
    {DotBytes, "vpdpbusd", X86_64, "avx512vnni", 16, "llvm.x86.avx512.vpdpbusd.512", 32, kAccumulated},
    {DotBytes, "vpdpbusd", X86_64, "avx512vnni", 8, "llvm.x86.avx512.vpdpbusd.256", 32, kAccumulated},
    {DotBytes, "vpdpbusd", X86_64, "avx512vnni", 4, "llvm.x86.avx512.vpdpbusd.128", 32, kAccumulated},
    {DotBytes, "vpdpbusd", X86_64, "avxvnni", 8, "llvm.x86.avx512.vpdpbusd.256", 32, kAccumulated},
    {DotBytes, "vpdpbusd", X86_64, "avxvnni", 4, "llvm.x86.avx512.vpdpbusd.128", 32, kAccumulated},
    {DotBytes, "usdot", AArch64, "i8mm", 4, "llvm.aarch64.neon.usdot", 8, kAccumulated},
    {DotSignedBytes, "sdot", AArch64, "dotprod", 4, "llvm.aarch64.neon.sdot", 8, kAccumulated},
    {DotBytesSaturating, "pmaddubsw", X86_64, "avx512bw", 16, "llvm.x86.avx512.pmaddubs.w.512", 8, kHalves},
    {DotBytesSaturating, "pmaddubsw", X86_64, "avx2", 8, "llvm.x86.avx2.pmadd.ub.sw", 8, kHalves},
    {DotBytesSaturating, "pmaddubsw", X86_64, "ssse3", 4, "llvm.x86.ssse3.pmadd.ub.sw.128", 8, kHalves},
    {DotShorts, "vpdpwssd", X86_64, "avx512vnni", 16, "llvm.x86.avx512.vpdpwssd.512", 32, kAccumulated},
    {DotShorts, "vpdpwssd", X86_64, "avx512vnni", 8, "llvm.x86.avx512.vpdpwssd.256", 32, kAccumulated},
    {DotShorts, "vpdpwssd", X86_64, "avx512vnni", 4, "llvm.x86.avx512.vpdpwssd.128", 32, kAccumulated},
    {DotShorts, "vpdpwssd", X86_64, "avxvnni", 8, "llvm.x86.avx512.vpdpwssd.256", 32, kAccumulated},
    {DotShorts, "vpdpwssd", X86_64, "avxvnni", 4, "llvm.x86.avx512.vpdpwssd.128", 32, kAccumulated},
    {DotShorts, "pmaddwd", X86_64, "avx512bw", 16, "llvm.x86.avx512.pmaddw.d.512", 16, kProduct},
    {DotShorts, "pmaddwd", X86_64, "avx2", 8, "llvm.x86.avx2.pmadd.wd", 16, kProduct},
    {DotShorts, "pmaddwd", X86_64, "", 4, "llvm.x86.sse2.pmadd.wd", 16, kProduct},
    {DotBFloats, "vdpbf16ps", X86_64, "avx512bf16", 16, "llvm.x86.avx512bf16.dpbf16ps.512", 16, kAccumulated},
    {DotBFloats, "vdpbf16ps", X86_64, "avx512bf16", 8, "llvm.x86.avx512bf16.dpbf16ps.256", 16, kAccumulated},
    {DotBFloats, "vdpbf16ps", X86_64, "avx512bf16", 4, "llvm.x86.avx512bf16.dpbf16ps.128", 16, kAccumulated},
    {DotBFloats, "bfdot", AArch64, "bf16", 4, "llvm.aarch64.neon.bfdot", 16, kAccumulated},
});
// clang-format on

bool isOn(const DotInstruction& instruction, const Target& target) {
  return instruction.architecture == target.architecture &&
         (instruction.feature.empty() || target.has(instruction.feature));
}

}  // namespace

std::span<const DotInstruction> dotInstructions() { return kInstructions; }

const DotInstruction* findDotInstruction(const Target& target, Op dot, int lanes) {
  const auto* found = std::ranges::find_if(kInstructions, [&](const DotInstruction& each) {
    return each.dot == dot && (lanes == 0 || each.lanes == lanes) && isOn(each, target);
  });
  return found != kInstructions.end() ? found : nullptr;
}

bool hasMatrixTiles(const Target& target) {
  return target.cpu.find("rapids") != std::string::npos && target.has("avx512bf16");
}

std::vector<Op> dotsOf(const Target& target) {
  std::vector<Op> dots;
  for (const DotInstruction& each : kInstructions) {
    if (isOn(each, target) && std::ranges::count(dots, each.dot) == 0) {
      dots.push_back(each.dot);
    }
  }
  return dots;
}

}  // namespace hone
