#pragma once

#include <cstdint>
#include <set>

namespace hone {

// What an operator is like. Each operator lists its traits where it is defined, and code that holds for all
// operators of one kind asks for the trait.
enum class Trait : uint8_t {
  // What it computes.
  Layer,           // A convolution or a matrix product of floats, whose second operand may be weights.
  MatrixProduct,   // Such a layer that multiplies matrices.
  IntegerProduct,  // A layer on 8-bit integers.
  Convolution,     // Any convolution, transposed and integer ones included. It has "channels_last".
  Pool,            // It reduces windows of the size "kernel_shape". It has "channels_last" too.
  ConvertsSteps,   // It rounds floats to 8-bit steps, or widens them again.

  // How it reads its operands.
  AlongAxes,  // It works along the dimensions in "axes", and treats all the others alike.
  ByChannel,  // It treats the channels apart from space, and has "channels_last" to say where they are.
  ListsByDimension,  // Each list among its attributes has one entry for each dimension.
  ReadsEachOnce,     // However much larger its result is, it reads no element of an operand twice.

  // What it does to values.
  MovesElements,  // Each element of its result is 0 or an operand's, unless its "reduction" combines them.
  PicksElements,  // Each is an operand's, and would be after a rounding too, unless its "mode" interpolates.
  FindsExtreme,   // It reduces by comparing, and so never rounds.
  Jumps,          // Its result leaps at some values of its operands.
  HasEdge,        // Its first operand has a pole, a threshold, or a domain with an edge.
  SumsFromZero,  // It never gives -0, and makes nothing of one that it reads, unless its "alpha" is negative.
  KeepsSign,     // If no operand is negative or -0, then nor is its result.
  NeverNegative,  // Whatever its operands are, its result is not negative, nor -0.
};

using Traits = std::set<Trait>;

}  // namespace hone
