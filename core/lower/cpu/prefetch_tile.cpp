#include "lower/cpu/prefetch_tile.h"

#include <algorithm>

#include "expr/traverse.h"
#include "kernel/kernel.h"
#include "loops/traverse.h"
#include "support/arithmetic.h"
#include "support/bytes.h"

namespace hone {
namespace {

constexpr int64_t kLinesAtOnce = 2;
constexpr int64_t kShortestPart = 4;  // In iterations.

struct Line {
  std::vector<Expr> indices;  // Of an element in it.
  int64_t count = 1;          // Of the tile's lines.
};

struct Inserter {
  const std::string& stage;
  const Buffer& tensor;

  // The tile's cache line with this number. It has no indices if the statement is no such tile.
  Line lineOf(const Stmt& statement, const Expr& number) const {
    for (const Expr& read : statement->stage == stage ? loadsOf(statement->value) : std::vector<Expr>()) {
      if (read->name == tensor.name && loadsOf(read).size() == 1) {
        return {read->args};
      }
    }
    if (statement->kind != StmtKind::For || isSerialLoop(statement) || statement->ranges[0].limit) {
      return {};
    }
    const LoopRange& range = statement->ranges[0];
    const int64_t step = statement->loopKind == LoopKind::Vectorized
                             ? int64_t{kCacheLineBytes} / byteSize(tensor.type.dtype)
                             : 1;
    const int64_t count = ceilDiv(range.extent(), step);
    Line line = lineOf(statement->body[0], number);
    const Expr position = floorMod(floorDiv(number, line.count), count) * step + range.begin;
    std::ranges::for_each(line.indices,
                          [&](Expr& index) { index = substitute(index, {{range.variable, position}}); });
    line.count *= count;
    return line;
  }

  // The loop in parts, with some of the tile's lines fetched before each. All at once they would stall the
  // core, and inside the loop their addresses would take its registers.
  Stmt withFetches(const Stmt& loop, const Stmt& tile, int64_t lines) const {
    const LoopRange& range = loop->ranges[0];
    int64_t parts = std::min(ceilDiv(lines, kLinesAtOnce), ceilDiv(range.extent(), kShortestPart));
    while (range.extent() % parts != 0) {
      --parts;
    }
    const LoopRange outer{range.variable + ".fetch", 0, parts};
    const LoopRange inner{range.variable + ".step", 0, range.extent() / parts};
    std::vector<Stmt> body;
    for (int64_t each = ceilDiv(lines, parts), line = 0; line < each; ++line) {
      body.push_back(makePrefetch(tensor.name, lineOf(tile, variable(outer.variable) * each + line).indices));
    }
    const Expr counter = variable(outer.variable) * inner.end + variable(inner.variable) + range.begin;
    body.push_back(
        makeFor(inner, LoopKind::Serial, substituteIn(loop->body[0], {{range.variable, counter}})));
    return makeFor(outer, LoopKind::Serial, makeBlock(std::move(body)));
  }

  Stmt insert(const Stmt& statement) const {
    std::vector<Stmt> body = statement->body;
    const auto loop = std::ranges::find_if(body, isSerialLoop);
    const bool hasLoop =
        statement->kind == StmtKind::Block && loop != body.end() && !(*loop)->ranges[0].limit;
    const Line line = hasLoop ? lineOf(body.back(), 0) : Line();
    if (line.indices.empty()) {
      return mapChildren(statement, [&](const Stmt& child) { return insert(child); });
    }
    *loop = withFetches(*loop, body.back(), line.count);
    return makeBlock(std::move(body));
  }
};

}  // namespace

Stmt insertTilePrefetches(const Stmt& statement, const std::string& stage, const Buffer& tensor) {
  return Inserter{stage, tensor}.insert(statement);
}

}  // namespace hone
