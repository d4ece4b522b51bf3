#include "schedule/steps/operands.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "support/require.h"

namespace hone {

std::string OperandReader::word() {
  if (left_.empty()) {
    refuseCount();
  }
  return std::exchange(left_, left_.subspan(1)).front();
}

int64_t OperandReader::number() { return numberIn(word()); }

Op OperandReader::dot() {
  constexpr std::array kDots{Op::DotBytes, Op::DotBytesSaturating, Op::DotSignedBytes, Op::DotShorts,
                             Op::DotBFloats};
  const std::string name = word();
  const auto* dot = std::ranges::find(kDots, name, spellingOf);
  std::array<std::string_view, kDots.size()> names;
  std::ranges::transform(kDots, names.begin(), spellingOf);
  require(dot != kDots.end(), "there is no dot product '{}'; the choices are {}", name,
          fmt::join(names, ", "));
  return *dot;
}

Words OperandReader::rest() {
  Words words{word()};
  words.insert(words.end(), left_.begin(), left_.end());
  left_ = {};
  return words;
}

void OperandReader::finish() const {
  if (!left_.empty()) {
    refuseCount();
  }
}

void OperandReader::refuseCount() const { throw UserError("write it as '{} {}'", kind_.verb, kind_.usage); }

int64_t numberIn(std::string_view word) {
  require(word.find_first_of("?[") == std::string_view::npos,
          "'{}' is an open factor: tune the template, or write a number", word);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
  require(error == std::errc() && end == word.end(), "'{}' must be a whole number, at most 2^36", word);
  return value;
}

int64_t checkedSize(int64_t size) {
  require(size >= 1 && size <= int64_t{1} << 36, "'{}' must be a whole number from 1 to 2^36", size);
  return size;
}

}  // namespace hone
