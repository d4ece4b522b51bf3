#include <functional>
#include <map>
#include <numeric>

#include "expr/simplify.h"
#include "expr/traverse.h"
#include "loops/passes.h"
#include "loops/traverse.h"

namespace hone {
namespace {

using Shapes = std::map<std::string, Shape>;

TensorType flatType(const TensorType& type) {
  return {type.dtype,
          {simplify(std::accumulate(type.shape.begin(), type.shape.end(), Expr(1), std::multiplies<>()))}};
}

Stmt flatten(const Stmt& statement, Shapes& shapes) {
  if (statement->kind == StmtKind::Allocate) {
    shapes[statement->name] = statement->type.shape;
    return makeAllocate(statement->name, flatType(statement->type), statement->scope,
                        flatten(statement->body[0], shapes));
  }
  const Stmt flat = mapExprs(statement, [&](const Expr& expr) {
    return transform(expr, [&](const Expr& node) {
      return node->op == Op::Load
                 ? load(node->name, node->type, {flatIndex(node->args, shapes.at(node->name))})
                 : node;
    });
  });
  if (flat->kind == StmtKind::Store || flat->kind == StmtKind::Prefetch) {
    StmtNode access = *flat;
    access.indices = {flatIndex(flat->indices, shapes.at(flat->name))};
    return std::make_shared<const StmtNode>(std::move(access));
  }
  return mapChildren(flat, [&](const Stmt& child) { return flatten(child, shapes); });
}

}  // namespace

LoopProgram flattenBuffers(const LoopProgram& program, const Target& target) {
  LoopProgram flat = program;
  Shapes shapes;
  for (Buffer& buffer : flat.buffers) {
    shapes[buffer.name] = buffer.type.shape;
    buffer.type = flatType(buffer.type);
  }
  flat.body = flatten(program.body, shapes);
  return simplifyLoops(flat, target);
}

}  // namespace hone
