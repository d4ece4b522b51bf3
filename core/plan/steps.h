#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "expr/expr.h"

// What a library does in one run. The expressions are over symbols and the program's own i64 variables.
namespace hone::host {

// A GPU mirrors the arena and the weights. Staging is its room for copies of the others.
enum class Space : uint8_t { Input, Arena, Weights, Slot, Staging };

struct Location {
  Space space = Space::Arena;
  int64_t position = 0;  // Of the input, the slot or the block of weights.
  Expr offset = 0;       // In bytes.
};

struct Step;
using Steps = std::vector<Step>;

struct Set {
  Expr variable;
  Expr value;
};

// Moves a bool or i64 scalar between a variable and a tensor.
struct Transfer {
  Expr variable;
  Location tensor;
  DType type = DType::Int64;
  bool isStore = false;
};

// Fails the run unless the condition holds.
struct Check {
  struct Piece {
    std::string text;
    Expr value;  // If set, it follows the text.
  };

  Expr condition;
  std::vector<Piece> message;
};

// Gives a slot at least `bytes`, of which the first `kept` stay as they were.
struct Reserve {
  int64_t slot = 0;
  Expr bytes;
  Expr kept = 0;
};

struct Copy {
  Location to;
  Location from;
  Expr bytes;
};

// Makes a slot of no bytes stand for memory that lies elsewhere.
struct Point {
  int64_t slot = 0;
  Location to;
};

// Gives a variable the key of a Draw node, which has given `count` others in this run.
struct Draw {
  Expr key;
  Expr count;
  int64_t stream = 0;
  std::optional<int64_t> seed;
};

struct GpuCopy {
  Location onCpu;
  Location onGpu;
  int64_t bytes = 0;
  bool isUpload = false;
};

struct Call {
  size_t position = 0;  // In Plan::calls.
  size_t function = 0;  // In Plan::functions.
  std::vector<Location> buffers;
  std::vector<Expr> numbers;  // A kernel's symbols, or the type, rank and dimensions of a routine's buffers.
  Expr resultBytes;           // With none, the call is skipped.
  int64_t resultEnd = 0;      // On a GPU: where the result's owner ends in the arena.
};

struct Branch {
  Expr condition;
  Steps then;
  Steps otherwise;
};

struct While {
  Expr condition;
  Steps body;
};

// A Check that fails in `steps` does not fail the run, which goes on with `otherwise` in their place.
struct Attempt {
  Steps steps;
  Steps otherwise;
};

// The branches touch no memory or variable that another writes, and each may be run again from its start.
// They may run on different threads if the condition holds.
struct SideBySide {
  Expr condition;
  std::vector<Steps> branches;
};

// Says where one of the model's outputs lies.
struct Yield {
  size_t output = 0;
  Location tensor;
};

struct Step {
  std::variant<Set, Transfer, Check, Reserve, Copy, Point, Draw, GpuCopy, Call, Branch, While, Attempt,
               SideBySide, Yield>
      action;
};

}  // namespace hone::host
