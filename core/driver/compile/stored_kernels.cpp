#include "driver/compile/stored_kernels.h"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "expr/text.h"
#include "kernel/text.h"
#include "support/error.h"
#include "support/log.h"

namespace hone {
namespace {

constexpr Logger kLog("compile");

// A kernel's tensors with their shapes. The first line is left out, since formulas decide the format.
std::string headingsOf(const std::string& text) {
  std::istringstream lines(text.substr(text.find('\n') + 1));
  std::string headings;
  for (std::string line; std::getline(lines, line);) {
    headings += line.substr(0, line.find(" = ")) + '\n';
  }
  return headings;
}

// A kernel's text without its numbers. The digits of a name, as in f32, stay.
std::string withoutNumbers(const std::string& text) {
  std::string outline;
  bool inName = false;
  for (const unsigned char letter : text) {
    const bool isDigit = std::isdigit(letter) != 0;
    inName = std::isalpha(letter) != 0 || letter == '_' || (inName && isDigit);
    if (inName || !isDigit) {
      outline += static_cast<char>(letter);
    }
  }
  return outline;
}

// A kernel's text with each element-wise formula reduced to what it reads, which is all that a schedule
// depends on.
std::string withoutFormulas(Kernel kernel) {
  for (Stage& stage : kernel.stages) {
    std::map<std::string, Expr> reads;
    for (const Expr& read : loadsOf(stage.body)) {
      reads.emplace(toText(read), read);
    }
    if (!stage.isReduction()) {
      stage.body = constant(stage.body->type, 0.0);
      for (const auto& [text, read] : reads) {
        stage.body = select(cast(DType::Bool, read), stage.body, constant(stage.body->type, 1.0));
      }
    }
  }
  return toText(kernel);
}

}  // namespace

StoredKernels::StoredKernels(const std::vector<std::string>& texts) {
  for (const std::string& text : texts) {
    textsByHeadings_.emplace(headingsOf(text), text);
    textByOutline_.emplace(withoutNumbers(text), text);
  }
}

std::optional<Kernel> StoredKernels::withOtherFormulas(const Kernel& kernel) const {
  const std::string text = toText(kernel);
  for (auto [stored, end] = textsByHeadings_.equal_range(headingsOf(text)); stored != end; ++stored) {
    try {
      if (Kernel other = parseKernel(stored->second);
          stored->second != text && withoutFormulas(other) == withoutFormulas(kernel)) {
        return other;
      }
    } catch (const UserError& error) {
      kLog.debug("a stored kernel cannot be read: {}", error.what());
    }
  }
  return std::nullopt;
}

std::optional<std::string> StoredKernels::lineOfOtherShape(const Kernel& kernel) const {
  const std::string text = toText(kernel);
  const auto similar = textByOutline_.find(withoutNumbers(text));
  if (similar == textByOutline_.end() || similar->second == text) {
    return std::nullopt;
  }
  const std::string& other = similar->second;
  const size_t start = other.rfind('\n', std::ranges::mismatch(other, text).in1 - other.begin() - 1) + 1;
  return other.substr(start, other.find('\n', start) - start);
}

}  // namespace hone
