#include "import/model/input_shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "support/require.h"

namespace hone::onnx_import {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr std::string_view kBetweenEntries = " \t\r\n,;";
constexpr size_t kNowhere = std::string_view::npos;

std::string_view trimmed(std::string_view text, std::string_view unwanted = kSpace) {
  text.remove_prefix(std::min(text.find_first_not_of(unwanted), text.size()));
  return text.substr(0, text.find_last_not_of(unwanted) + 1);
}

bool isOpeningBracket(std::string_view text) { return text.starts_with('[') || text.starts_with('('); }

// Removes the first of `words` that the text starts with.
bool take(std::string_view& text, std::initializer_list<std::string_view> words) {
  const auto* word =
      std::ranges::find_if(words, [&](std::string_view each) { return text.starts_with(each); });
  text.remove_prefix(word == words.end() ? 0 : word->size());
  return word != words.end();
}

bool takeSeparator(std::string_view& text) {
  std::string_view rest = trimmed(text);
  const bool isThere = take(rest, {",", "x", "X", "×", "*"});
  text = isThere ? trimmed(rest) : text;
  return isThere;
}

// Leaves the text as it is unless it starts with a size. Digits that start a name are none.
std::optional<int64_t> takeSize(std::string_view& text) {
  std::string_view rest = text;
  int64_t size = kOpenDimension;
  if (!take(rest, {"?", "-1", "None"})) {
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), size);
    if (error != std::errc() || size < 0) {
      return std::nullopt;
    }
    rest.remove_prefix(end - rest.data());
  }
  std::string_view next = trimmed(rest);
  const bool endsHere = rest.empty() || kBetweenEntries.find(rest[0]) != kNowhere;
  if (take(next, {":", "="}) || !(endsHere || takeSeparator(next))) {
    return std::nullopt;
  }
  text = rest;
  return size;
}

// How much of the text is a shape; 0 if it starts with none.
size_t lengthOfShape(std::string_view text) {
  if (isOpeningBracket(text)) {
    return text.find(text[0] == '[' ? ']' : ')') + 1;
  }
  size_t length = 0;
  for (std::string_view rest = text; takeSize(rest);) {
    length = text.size() - rest.size();
    if (!takeSeparator(rest)) {
      break;
    }
  }
  return length == text.size() || kBetweenEntries.find(text[length]) != kNowhere ? length : 0;
}

struct Entry {
  std::string_view name;
  std::string_view shape;
};

// Names may hold colons, spaces and brackets, as in "input:0", so one ends only where a shape follows.
Entry firstEntry(std::string_view text) {
  for (size_t end = text.find_first_of(":="); end != kNowhere; end = text.find_first_of(":=", end + 1)) {
    const std::string_view rest = trimmed(text.substr(end + 1));
    if (const size_t length = lengthOfShape(rest); length > 0) {
      return {trimmed(text.substr(0, end)), rest.substr(0, length)};
    }
  }
  require(text.find_first_of(":=") == kNowhere, "a name needs sizes after it, in brackets or joined by x");
  return {"", text};
}

const std::string* nameAt(const FileInput& input, size_t axis) {
  return std::get_if<std::string>(&(*input.shape)[axis]);
}

// Gives the sizes in `named` to those of the input's open dimensions that have none in `shapes` yet.
void applyNamedSizes(const FileInput& input, const InputShapes& named, InputShapes& shapes,
                     std::set<std::string>& used) {
  for (size_t axis = 0; axis < input.shape->size(); ++axis) {
    auto size = named.find(nameByPosition(input.name, axis));
    if (size == named.end() && nameAt(input, axis) != nullptr) {
      size = named.find(*nameAt(input, axis));
    }
    if (size == named.end()) {
      continue;
    }
    used.insert(size->first);
    const auto [shape, isNew] = shapes.try_emplace(input.name);
    for (size_t d = 0; isNew && d < input.shape->size(); ++d) {
      shape->second.push_back(nameAt(input, d) != nullptr ? kOpenDimension : std::get<0>((*input.shape)[d]));
    }
    if (axis < shape->second.size() &&
        (nameAt(input, axis) == nullptr || shape->second[axis] == kOpenDimension)) {
      shape->second[axis] = size->second[0];
    }
  }
}

}  // namespace

std::vector<int64_t> parseShape(std::string_view text) {
  text = trimmed(text);
  if (isOpeningBracket(text)) {
    require(lengthOfShape(text) == text.size(), "its brackets must enclose all of the sizes");
    text = trimmed(text.substr(1, text.size() - 2));
  }
  std::vector<int64_t> extents;
  for (; !text.empty(); text = trimmed(text)) {
    const std::optional<int64_t> size = takeSize(text);
    require(size.has_value(), "'{}' is not a size or ?",
            text.substr(0, text.find_first_of(kBetweenEntries, 1)));
    extents.push_back(*size);
    takeSeparator(text);
  }
  return extents;
}

std::string nameByPosition(std::string_view input, size_t axis) {
  return fmt::format("{}.shape[{}]", input, axis);
}

InputShapes shapesByInput(const InputShapes& given, const std::vector<FileInput>& inputs,
                          std::string_view flag) {
  InputShapes shapes;
  InputShapes named;
  for (const auto& [name, extents] : given) {
    const auto input = std::ranges::find(inputs, name, &FileInput::name);
    if (name.empty() && input == inputs.end()) {
      require(inputs.size() == 1,
              "{} must name the input of each shape, as in \"{}:[{}]\", since there are {}", flag,
              inputs.empty() ? "x" : inputs[0].name, fmt::join(extents, ","), inputs.size());
      shapes[inputs[0].name] = extents;
    } else {
      // A dimension may have its input's name.
      const bool isOfInput = input != inputs.end() && (!input->shape || input->shape->size() == 1);
      (extents.size() == 1 && !isOfInput ? named : shapes)[name] = extents;
    }
  }
  std::set<std::string> used;
  for (const FileInput& input : inputs) {
    if (input.shape) {
      applyNamedSizes(input, named, shapes, used);
    }
  }
  std::erase_if(named, [&](const auto& entry) { return used.contains(entry.first); });
  shapes.merge(named);
  return shapes;
}

std::vector<FileInput> withFixedShapes(std::vector<FileInput> inputs, const InputShapes& fixed) {
  for (FileInput& input : inputs) {
    const auto extents = fixed.find(input.name);
    if (extents == fixed.end() || (input.shape && input.shape->size() != extents->second.size())) {
      continue;
    }
    auto& shape = input.shape ? *input.shape : input.shape.emplace(extents->second.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (extents->second[axis] != kOpenDimension) {
        shape[axis] = extents->second[axis];
      } else if (nameAt(input, axis) == nullptr) {
        shape[axis] = "?";
      }
    }
  }
  return inputs;
}

}  // namespace hone::onnx_import

hone::InputShapes hone::parseInputShapes(std::string_view text) {
  using namespace onnx_import;
  InputShapes shapes;
  while (!(text = trimmed(text, kBetweenEntries)).empty()) {
    std::string_view blamed = text;
    try {
      const auto [name, shape] = firstEntry(text);
      blamed = {text.data(), shape.data() + shape.size()};
      require(!name.empty() || shapes.empty(), "only a shape that stands alone needs no name");
      require(shapes.emplace(name, parseShape(shape)).second, "that input has a shape already");
    } catch (const UserError& error) {
      throw UserError(
          "cannot read '{}' as an input's shape: {}. Write shapes as \"image:[1,3,224,224] size:[2]\", or a "
          "dimension's size as \"batch=4\"",
          blamed, error.what());
    }
    text.remove_prefix(blamed.size());
  }
  return shapes;
}
