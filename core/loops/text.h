#pragma once

#include <string>
#include <vector>

#include "loops/loops.h"

namespace hone {

// Text, and for each line the statement that it shows. Statements are numbered from 0 in the order of
// forEachStatement(): one node may stand in several places, so its address would not do.
struct NumberedText {
  static constexpr int kNone = -1;

  std::string text;
  std::vector<int> statements;
};

// A line for each buffer comes first.
NumberedText toNumberedText(const LoopProgram& program);

}  // namespace hone
