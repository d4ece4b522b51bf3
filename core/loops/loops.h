#pragma once

#include <memory>
#include <string>
#include <vector>

#include "expr/bounds.h"
#include "kernel/tensor.h"

namespace hone {

enum class StmtKind : uint8_t {
  Block,     // body, in order
  For,       // for ranges[0]: body[0]
  Parallel,  // for every point of `ranges`, in any order and on any thread: body[0]
  If,        // if value: body[0] else body[1]. A vector value masks the lanes of the one store in body[0].
  Let,       // name = value in body[0]
  Allocate,  // a buffer `name` of `type` in `scope` for body[0]
  Store,     // name[indices] = value
  Prefetch,  // a hint that name[indices] will be read; it may lie outside the buffer
  Launch,    // body[0] on each thread, ranges[1], of each block, ranges[0], of a GPU
  Barrier,   // waits for all the threads of the block
};

// A Tiled loop, with the rows and vectors inside it, is one statement on two-dimensional tiles: it adds the
// dot products of a tile of rows and a tile of columns to a tile of sums. It means what its loops say.
enum class LoopKind : uint8_t { Serial, Unrolled, Vectorized, Tiled };

enum class MemoryScope : uint8_t {
  Shared,  // Scratch that every thread sees.
  Thread,  // Scratch of the running thread. On a GPU it is seldom used, so it need not get registers.
  Stack,   // Small; it ends up in registers when every index is a constant.
  Block,   // A GPU's shared memory, which one block's threads see.
};

// Without symbols, a schedule's loops have constant bounds: an uneven tile is a branch to a variant.
struct LoopRange {
  std::string variable;
  int64_t begin = 0;
  int64_t end = 0;
  // Set if the end is known only at run time. `end` is then a bound on it, or Interval::kUnbounded.
  Expr limit;

  Expr actualEnd() const { return limit ? limit : Expr(end); }
  int64_t extent() const { return end - begin; }
  Interval interval() const { return {begin, end - 1}; }
};

struct StmtNode;
using Stmt = std::shared_ptr<const StmtNode>;

struct StmtNode {
  StmtKind kind = StmtKind::Block;
  std::string name;
  std::vector<LoopRange> ranges;
  LoopKind loopKind = LoopKind::Serial;
  Expr value;
  std::vector<Expr> indices;
  TensorType type;
  MemoryScope scope = MemoryScope::Stack;
  std::string stage;  // Store, Launch: the stage that it computes.
  int label = -1;  // Store: free for listings to set. Passes give it to every store that they make from this.
  std::vector<Stmt> body;
};

struct Buffer {
  std::string name;
  TensorType type;
  bool isAligned = true;  // Whether it starts where a GPU can load a vector. CPUs do not care.
};

// A kernel as explicit loops. It writes the last buffer and reads the others. Parallel statements and
// launches do not nest, and only blocks and allocations enclose them. A GPU's program has no store outside a
// launch.
struct LoopProgram {
  std::vector<Buffer> buffers;
  Stmt body;
  // If there are any, generated code takes one more buffer after the output: their i64 values in this order.
  std::vector<Expr> symbols;

  LoopProgram withBody(Stmt other) const { return {buffers, std::move(other), symbols}; }
};

// For use in a Parallel statement: 1 in the first task of it that a thread runs, and 0 in its later ones.
// Outside one it is 1.
Expr isFirstTask();

// The variables of a Launch.
Expr blockNumber();
Expr threadNumber();

// From 0 to before `end`.
LoopRange rangeTo(std::string variable, const Expr& end, const VariableBounds& bounds);
void bindRange(const LoopRange& range, VariableBounds& bounds);

// The builders drop what does nothing: empty blocks, loops and branches, and known conditions.
Stmt makeBlock(std::vector<Stmt> statements);
Stmt makeFor(LoopRange range, LoopKind kind, Stmt body);
Stmt makeParallel(std::vector<LoopRange> ranges, Stmt body);
Stmt makeIf(const Expr& condition, Stmt then, Stmt otherwise = makeBlock({}));
Stmt makeLet(std::string name, Expr value, Stmt body);
Stmt makeAllocate(std::string name, TensorType type, MemoryScope scope, Stmt body);
Stmt makeStore(std::string buffer, std::vector<Expr> indices, Expr value, std::string stage);
Stmt makeStore(const Expr& element, Expr value, std::string stage);  // To where that load reads.
Stmt makePrefetch(std::string buffer, std::vector<Expr> indices);
Stmt makeLaunch(int64_t blocks, int64_t threads, Stmt body, std::string stage);
Stmt makeBarrier();
bool isEmpty(const Stmt& statement);

std::string toText(const LoopProgram& program);

}  // namespace hone
