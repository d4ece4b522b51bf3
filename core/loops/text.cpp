#include "loops/text.h"

#include <fmt/core.h>

#include <array>

#include "expr/text.h"

namespace hone {
namespace {

constexpr std::array kLoopWords{"for", "unrolled", "vectorized", "tiled"};
constexpr std::array kScopeWords{"shared", "thread", "stack", "block"};

std::string rangesText(const std::vector<LoopRange>& ranges) {
  std::string text;
  for (const LoopRange& range : ranges) {
    text += fmt::format("{}{} in {}..{}", text.empty() ? "" : ", ", range.variable, range.begin,
                        toText(range.actualEnd()));
  }
  return text;
}

void print(const Stmt& statement, int depth, int& visited, NumberedText& text) {
  const int number = visited++;
  const auto line = [&](const std::string& content) {
    text.text += std::string(2 * size_t(depth), ' ') + content + "\n";
    text.statements.push_back(number);
  };
  switch (statement->kind) {
    case StmtKind::Block:
      break;
    case StmtKind::For:
    case StmtKind::Parallel:
      line(fmt::format("{} {}:",
                       statement->kind == StmtKind::For
                           ? kLoopWords.at(static_cast<size_t>(statement->loopKind))
                           : "parallel",
                       rangesText(statement->ranges)));
      ++depth;
      break;
    case StmtKind::Launch:
      line(fmt::format("launch {}:", rangesText(statement->ranges)));
      ++depth;
      break;
    case StmtKind::Barrier:
      line("barrier");
      break;
    case StmtKind::If:
      line(fmt::format("if {}:", toText(statement->value)));
      print(statement->body[0], depth + 1, visited, text);
      if (!isEmpty(statement->body[1])) {
        line("else:");
      }
      print(statement->body[1], depth + 1, visited, text);
      return;
    case StmtKind::Let:
      line(fmt::format("let {} = {}", statement->name, toText(statement->value)));
      break;
    case StmtKind::Allocate:
      line(fmt::format("allocate {}: {} in {}", statement->name, toText(statement->type),
                       kScopeWords.at(static_cast<size_t>(statement->scope))));
      break;
    case StmtKind::Store:
      line(fmt::format("{}{} = {}", statement->name, toText(statement->indices), toText(statement->value)));
      break;
    case StmtKind::Prefetch:
      line(fmt::format("prefetch {}{}", statement->name, toText(statement->indices)));
      break;
  }
  for (const Stmt& child : statement->body) {
    print(child, depth, visited, text);
  }
}

}  // namespace

NumberedText toNumberedText(const LoopProgram& program) {
  NumberedText text;
  for (const Buffer& buffer : program.buffers) {
    text.text += fmt::format("{} {}: {}\n", &buffer == &program.buffers.back() ? "output" : "input",
                             buffer.name, toText(buffer.type));
    text.statements.push_back(NumberedText::kNone);
  }
  int visited = 0;
  print(program.body, 0, visited, text);
  return text;
}

std::string toText(const LoopProgram& program) { return toNumberedText(program).text; }

}  // namespace hone
