#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "codegen/cpu/kernel_cache.h"
#include "codegen/emitter.h"

namespace hone {

// The code that exports for one target have generated, so that a library which is much like an earlier one
// costs little more than its linking. One export may use it at a time.
struct CodeCache {
  struct Function {
    std::string symbol;
    std::optional<FunctionCode> code;       // Unset until it is generated, which a stop may have prevented.
    std::vector<ArgumentSource> arguments;  // Of a preparation.
  };

  // Loops are immutable, so the same statement gives the same code if its buffers lie alike, which the text
  // says.
  std::map<std::pair<Stmt, std::string>, Function> kernels;
  std::map<std::string, Function> preparations;  // By their text.
  KernelCache packing;                           // For the weights that are stored packed.
};

}  // namespace hone
