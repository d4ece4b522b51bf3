#include "loops/interpret.h"

#include <algorithm>
#include <unordered_map>

#include "loops/traverse.h"
#include "support/error.h"

namespace hone {
namespace {

struct Memory {
  Memory() = default;
  Memory(Tensor tensor, bool isWritten)
      : values(std::move(tensor)),
        extents(values.type().extents()),
        written(values.type().elementCount(), isWritten) {}

  Tensor values;
  std::vector<int64_t> extents;
  std::vector<bool> written;
};

class Interpreter {
 public:
  std::unordered_map<std::string, Memory> buffers;

  Interpreter(const LoopProgram& program, const SymbolValues& sizes) {
    for (const Expr& symbol : program.symbols) {
      variables_[symbol->name] = fixedExtent(bindSymbols(symbol, sizes));
    }
    // Each task gets its allocations anew.
    variables_[isFirstTask()->name] = 1;
  }

  TensorType actual(TensorType type) {
    for (Expr& dimension : type.shape) {
      dimension = std::max<int64_t>(valueOf(dimension, 0).integer, 0);
    }
    return type;
  }

  void run(const Stmt& statement) {
    switch (statement->kind) {
      case StmtKind::Block:
        std::ranges::for_each(statement->body, [&](const Stmt& child) { run(child); });
        break;
      case StmtKind::For:
      case StmtKind::Parallel:
        iterate(statement->ranges, statement->body[0]);
        break;
      case StmtKind::If:
        if (statement->value->lanes > 1) {
          store(*statement->body[0], statement->value);
        } else {
          run(statement->body[valueOf(statement->value, 0).integer != 0 ? 0 : 1]);
        }
        break;
      case StmtKind::Let:
        variables_[statement->name] = valueOf(statement->value, 0).integer;
        run(statement->body[0]);
        variables_.erase(statement->name);
        break;
      case StmtKind::Allocate:
        buffers[statement->name] = Memory(Tensor(actual(statement->type)), false);
        run(statement->body[0]);
        buffers.erase(statement->name);
        break;
      case StmtKind::Store:
        store(*statement, boolean(true));
        break;
      case StmtKind::Launch:
        runLaunch(*statement);
        break;
      case StmtKind::Prefetch:
      case StmtKind::Barrier:
        break;
    }
  }

 private:
  // What one thread of a block has for itself.
  struct Thread {
    std::unordered_map<std::string, int64_t> variables;
    std::unordered_map<std::string, Memory> buffers;
  };

  void runLaunch(const StmtNode& launch) {
    for (int64_t block = 0; block < launch.ranges[0].end; ++block) {
      std::vector<Thread> threads(launch.ranges[1].end);
      for (int64_t number = 0; Thread & thread : threads) {
        thread.variables = {{blockNumber()->name, block}, {threadNumber()->name, number++}};
      }
      // A missing barrier shows when the reader happens to go first, so the blocks differ in their order.
      if (block % 2 == 1) {
        std::ranges::reverse(threads);
      }
      std::vector<Stmt> pending;
      runTogether(launch.body[0], threads, pending);
      flush(threads, pending);
    }
  }

  void asThread(Thread& thread, const std::function<void()>& work) {
    variables_.swap(thread.variables);
    ownBuffers_ = &thread.buffers;
    work();
    ownBuffers_ = &buffers;
    variables_.swap(thread.variables);
  }

  // Each thread in turn runs all that lies between two barriers.
  void flush(std::span<Thread> threads, std::vector<Stmt>& pending) {
    for (Thread& thread : threads) {
      asThread(thread, [&] {
        for (const Stmt& step : pending) {
          if (step->kind == StmtKind::Let && step->body.empty()) {
            variables_[step->name] = valueOf(step->value, 0).integer;
          } else if (step->kind == StmtKind::Allocate && step->body.empty()) {
            thread.buffers[step->name] = Memory(Tensor(step->type), false);
          } else {
            run(step);
          }
        }
      });
    }
    pending.clear();
  }

  // Definitions around a barrier become steps with no body, which last until they are made again.
  void runTogether(const Stmt& statement, std::span<Thread> threads, std::vector<Stmt>& pending) {
    bool hasBarrier = false;
    forEachStatement(statement, [&](const Stmt& inner) { hasBarrier |= inner->kind == StmtKind::Barrier; });
    const auto define = [&](StmtNode node) {
      node.body.clear();
      pending.push_back(std::make_shared<const StmtNode>(std::move(node)));
    };
    if (!hasBarrier) {
      pending.push_back(statement);
      return;
    }
    expect(statement->kind != StmtKind::If, "no barrier lies in a branch");
    if (statement->kind == StmtKind::Barrier) {
      flush(threads, pending);
    } else if (statement->kind == StmtKind::For) {
      for (int64_t value = statement->ranges[0].begin; value < statement->ranges[0].end; ++value) {
        define({.kind = StmtKind::Let, .name = statement->ranges[0].variable, .value = value});
        runTogether(statement->body[0], threads, pending);
      }
      return;
    } else if (statement->kind == StmtKind::Allocate && statement->scope == MemoryScope::Block) {
      buffers[statement->name] = Memory(Tensor(statement->type), false);
    } else if (statement->kind != StmtKind::Block) {
      define(*statement);
    }
    std::ranges::for_each(statement->body, [&](const Stmt& child) { runTogether(child, threads, pending); });
  }

  Memory& memoryOf(const std::string& buffer) {
    const auto own = ownBuffers_->find(buffer);
    return own != ownBuffers_->end() ? own->second : buffers.at(buffer);
  }

  void iterate(std::span<const LoopRange> ranges, const Stmt& body) {
    if (ranges.empty()) {
      run(body);
      return;
    }
    const int64_t end = ranges[0].limit ? valueOf(ranges[0].limit, 0).integer : ranges[0].end;
    expect(end <= ranges[0].end, "a loop ends within its bound");
    for (int64_t value = ranges[0].begin; value < end; ++value) {
      variables_[ranges[0].variable] = value;
      iterate(ranges.subspan(1), body);
    }
    variables_.erase(ranges[0].variable);
  }

  void store(const StmtNode& statement, const Expr& mask) {
    // Every lane is read before any is written, as in hardware.
    std::vector<std::pair<int64_t, Scalar>> stores;
    for (int lane = 0; lane < statement.value->lanes; ++lane) {
      if (valueOf(mask, lane).integer != 0) {
        stores.emplace_back(positionOf(statement.name, statement.indices, lane),
                            valueOf(statement.value, lane));
      }
    }
    Memory& memory = memoryOf(statement.name);
    for (const auto& [position, value] : stores) {
      writeScalar(memory.values.data(), memory.values.type().dtype, position, value);
      memory.written[position] = true;
    }
  }

  int64_t positionOf(const std::string& buffer, const std::vector<Expr>& indices, int lane) {
    const std::vector<int64_t>& extents = memoryOf(buffer).extents;
    int64_t position = 0;
    for (size_t axis = 0; axis < indices.size(); ++axis) {
      const int64_t index = valueOf(indices[axis], lane).integer;
      if (index < 0 || index >= extents[axis]) {
        throw InternalError("index {} is outside dimension {} of '{}'", index, axis, buffer);
      }
      position = position * extents[axis] + index;
    }
    return position;
  }

  Scalar valueOf(const Expr& expr, int lane) {
    switch (expr->op) {
      case Op::Const:
        return expr->value;
      case Op::Var:
        return {.integer = variables_.at(expr->name)};
      case Op::Load: {
        const int64_t position = positionOf(expr->name, expr->args, lane);
        const Memory& memory = memoryOf(expr->name);
        if (!memory.written[position]) {
          throw InternalError("element {} of '{}' is read before it is written", position, expr->name);
        }
        return memory.values.at(position);
      }
      case Op::Cast:
        return convert(valueOf(expr[0], lane), expr[0]->type, expr->type);
      case Op::Select:
        return valueOf(expr[valueOf(expr[0], lane).integer != 0 ? 1 : 2], lane);
      case Op::Ramp:
        return {.integer = valueOf(expr[0], 0).integer + lane * valueOf(expr[1], 0).integer};
      case Op::Broadcast:
        return valueOf(expr[0], 0);
      default:
        return applyOp(expr->op, expr[0]->type, valueOf(expr[0], lane),
                       isBinary(expr->op) ? valueOf(expr[1], lane) : Scalar{});
    }
  }

  std::unordered_map<std::string, int64_t> variables_;
  std::unordered_map<std::string, Memory>* ownBuffers_ = &buffers;
};

}  // namespace

Tensor interpret(const LoopProgram& program, std::span<const Tensor> inputs, const SymbolValues& sizes) {
  expect(inputs.size() + 1 == program.buffers.size(), "there is a tensor for each input buffer");
  Interpreter interpreter(program, sizes);
  for (size_t i = 0; i < inputs.size(); ++i) {
    interpreter.buffers[program.buffers[i].name] =
        Memory(inputs[i].reshaped(interpreter.actual(program.buffers[i].type).shape), true);
  }
  const Buffer& buffer = program.buffers.back();
  const Memory& output = interpreter.buffers[buffer.name] =
      Memory(Tensor(interpreter.actual(buffer.type)), false);
  interpreter.run(program.body);
  expect(std::ranges::count(output.written, false) == 0, "the whole output is written");
  return output.values;
}

}  // namespace hone
