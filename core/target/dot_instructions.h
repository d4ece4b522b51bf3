#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "expr/op.h"
#include "target/target.h"

namespace hone {

// A CPU's instruction for one of the dot products of expr/op.h, on vectors of one width.
struct DotInstruction {
  // What it gives. The value is how many instructions it then takes to add a dot product to a sum.
  enum Result : uint8_t {
    kAccumulated = 1,
    kProduct = 2,
    kHalves = 3,  // Of the product, as two i16.
  };

  Op dot;
  std::string_view mnemonic;
  Architecture architecture;
  std::string_view
      feature;  // LLVM's name; empty if every CPU has it. runtime/cpu.c must be able to check it.
  int lanes;    // Of 32 bits.
  std::string_view intrinsic;
  int operandBits;  // Of the elements of the intrinsic's operands.
  Result result;
};

std::span<const DotInstruction> dotInstructions();

// The best that the target has, on that many lanes or, with 0, on any; null if there is none.
const DotInstruction* findDotInstruction(const Target& target, Op dot, int lanes = 0);

// The dot products for which the target has instructions, fastest first.
std::vector<Op> dotsOf(const Target& target);

// AMX. A tile has this many rows of this many 32-bit words, and a statement holds two by two tiles of sums.
inline constexpr int64_t kTileSide = 16;
constexpr bool takesTiles(Op dot) { return dot == Op::DotBytes || dot == Op::DotBFloats; }
// Generated code asks the system again before it uses them, so they are not among the target's features.
bool hasMatrixTiles(const Target& target);

}  // namespace hone
