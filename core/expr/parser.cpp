#include "expr/parser.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>

#include "expr/text.h"
#include "support/error.h"
#include "support/text.h"

namespace hone {
namespace {

// Expressions are walked recursively, so their depth is limited.
constexpr int kMaxNesting = 500;

struct Infix {
  std::string_view symbol;
  Op op;
  bool swapped = false;
  bool negated = false;
};

// Longer symbols come before their prefixes.
constexpr auto kInfixes = std::to_array<Infix>({
    {"||", Op::Or},
    {"&&", Op::And},
    {"==", Op::Eq},
    {"!=", Op::Eq, false, true},
    {"<=", Op::Le},
    {">=", Op::Le, true},
    {"<", Op::Lt},
    {">", Op::Lt, true},
    {"+", Op::Add},
    {"-", Op::Sub},
    {"*", Op::Mul},
    {"//", Op::FloorDiv},
    {"/", Op::Div},
    {"%", Op::FloorMod},
});

constexpr std::string_view kWordCharacters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

template <typename Number>
Number numberFrom(std::string_view digits) {
  Number value{};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc() || end != digits.end()) {
    throw UserError("'{}' is not a number that its type can hold", digits);
  }
  return value;
}

[[noreturn]] void refuseNesting() { throw UserError("an expression nests more than {} deep", kMaxNesting); }

}  // namespace

void Parser::skipSpace() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r"), rest_.size())); }

std::string_view Parser::nextWord() {
  skipSpace();
  return rest_.substr(0, rest_.find_first_not_of(kWordCharacters));
}

void Parser::fail(std::string_view wanted) const {
  throw UserError("expected {} at {}", wanted,
                  rest_.empty() ? "the end of the line" : fmt::format("'{}'", rest_.substr(0, 20)));
}

bool Parser::accept(std::string_view token) {
  const std::string_view word = nextWord();
  const bool found = isIdentifier(token) ? word == token : rest_.starts_with(token);
  rest_.remove_prefix(found ? token.size() : 0);
  return found;
}

void Parser::require(std::string_view token) {
  if (!accept(token)) {
    fail(fmt::format("'{}'", token));
  }
}

void Parser::requireEnd() {
  skipSpace();
  if (!rest_.empty()) {
    fail("the end of the line");
  }
}

std::string Parser::identifier() {
  const std::string_view word = nextWord();
  if (!isIdentifier(word)) {
    fail("a name");
  }
  rest_.remove_prefix(word.size());
  return std::string(word);
}

void Parser::list(std::string_view closing, const std::function<void()>& readItem) {
  if (accept(closing)) {
    return;
  }
  do {
    readItem();
  } while (accept(","));
  require(closing);
}

std::vector<Expr> Parser::expressions(std::string_view closing) {
  std::vector<Expr> items;
  list(closing, [&] { items.push_back(expression()); });
  return items;
}

bool Parser::atAxisList(std::string_view word) const {
  Parser ahead = *this;
  if (!ahead.accept(word) || !ahead.accept("(")) {
    return false;
  }
  ahead.rest_.remove_prefix(ahead.nextWord().size());
  return ahead.accept(":") || ahead.accept(")");
}

Expr Parser::expression() {
  try {
    return infix(1);
  } catch (const InternalError& mistypedOperands) {
    throw UserError("{}", mistypedOperands.what());
  }
}

Expr Parser::infix(int weakest) {
  Expr left = prefixed();
  while (true) {
    skipSpace();
    const auto* next =
        std::ranges::find_if(kInfixes, [&](const Infix& i) { return rest_.starts_with(i.symbol); });
    if (next == kInfixes.end() || precedenceOf(next->op) < weakest) {
      return left;
    }
    rest_.remove_prefix(next->symbol.size());
    const Expr right = infix(precedenceOf(next->op) + 1);
    left = next->swapped ? binary(next->op, right, left) : binary(next->op, left, right);
    left = next->negated ? unary(Op::Not, left) : left;
    if (left->height > kMaxNesting) {
      refuseNesting();
    }
  }
}

Expr Parser::prefixed() {
  if (++nesting_ > kMaxNesting) {
    refuseNesting();
  }
  Expr result = accept("-") ? -prefixed() : accept("!") ? unary(Op::Not, prefixed()) : primary();
  --nesting_;
  return result;
}

Expr Parser::primary() {
  if (accept("(")) {
    Expr inner = infix(1);
    require(")");
    return inner;
  }
  if (!rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9') {
    return number();
  }
  if (isSymbolName(rest_)) {
    return knownSymbol();
  }
  if (!isIdentifier(nextWord())) {
    fail("an expression");
  }
  const std::string name = identifier();
  if (accept("[")) {
    if (!typeOfTensor_) {
      throw UserError("'{}' cannot be read here", name);
    }
    const DType type = typeOfTensor_(name);
    return load(name, type, expressions("]"));
  }
  if (accept("(")) {
    return call(name);
  }
  if (name == "true" || name == "false") {
    return boolean(name == "true");
  }
  if (name == "inf" || name == "nan") {
    return constant(DType::Float32, numberFrom<double>(name));
  }
  return variable(name);
}

std::string Parser::symbolName() {
  require("$");
  const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
  if (digits.empty()) {
    fail("the number of a symbol such as $0");
  }
  rest_.remove_prefix(digits.size());
  return symbol(numberFrom<int>(digits), 0)->name;
}

Expr Parser::knownSymbol() {
  const std::string name = symbolName();
  const auto estimate = estimates_.find(name);
  if (estimate == estimates_.end()) {
    throw UserError(
        "the symbol {0} has no typical size; give it one in an earlier line, as in 'estimate {0}: 128'",
        name);
  }
  return withEstimate(variable(name), estimate->second);
}

Expr Parser::number() {
  size_t length = 0;
  const auto continues = [&](char c) {
    return (c >= '0' && c <= '9') || c == '.' || c == 'e' ||
           ((c == '+' || c == '-') && rest_[length - 1] == 'e');
  };
  while (length < rest_.size() && continues(rest_[length])) {
    ++length;
  }
  const std::string_view digits = rest_.substr(0, length);
  rest_.remove_prefix(length);
  const std::string_view suffix = rest_.substr(0, rest_.find_first_not_of(kWordCharacters));
  const DType unsuffixed =
      digits.find_first_of(".e") == std::string_view::npos ? DType::Int64 : DType::Float32;
  const std::optional<DType> type = suffix.empty() ? unsuffixed : dtypeNamed(suffix);
  if (!type) {
    fail("an operator, or a type such as i32,");
  }
  rest_.remove_prefix(suffix.size());
  if (isFloat(*type)) {
    return constant(*type, *type != DType::Float64 ? numberFrom<float>(digits) : numberFrom<double>(digits));
  }
  // Read as unsigned, since the lowest i64 is written as the negation of one more than the highest.
  return cast(*type, static_cast<int64_t>(numberFrom<uint64_t>(digits)));
}

Expr Parser::call(const std::string& name) {
  const std::vector<Expr> args = expressions(")");
  const auto requireCount = [&](size_t count) {
    if (args.size() != count) {
      throw UserError("'{}' takes {} operands, not {}", name, count, args.size());
    }
  };
  if (const auto type = dtypeNamed(name)) {
    requireCount(1);
    return cast(*type, args[0]);
  }
  if (name == spellingOf(Op::Select)) {
    requireCount(3);
    return select(args[0], args[1], args[2]);
  }
  for (auto op = Op::Add; op <= Op::Round; op = static_cast<Op>(static_cast<int>(op) + 1)) {
    if (name == spellingOf(op)) {
      requireCount(isUnary(op) ? 1 : 2);
      return isUnary(op) ? unary(op, args[0]) : binary(op, args[0], args[1]);
    }
  }
  throw UserError("there is no function '{}'", name);
}

}  // namespace hone
