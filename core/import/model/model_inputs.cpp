#include "import/model/model_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

std::string declaredShape(const FileInput& input) {
  std::vector<std::string> dimensions;
  for (const auto& dimension : *input.shape) {
    dimensions.push_back(std::visit([](const auto& value) { return fmt::to_string(value); }, dimension));
  }
  return fmt::format("[{}]", fmt::join(dimensions, ", "));
}

void checkGiven(const std::vector<FileInput>& inputs, const InputShapes& given, std::string_view flag) {
  for (const auto& [name, extents] : given) {
    const auto input = std::ranges::find(inputs, name, &FileInput::name);
    if (input == inputs.end()) {
      std::vector<std::string> names;
      for (const FileInput& known : inputs) {
        names.push_back(fmt::format("'{}'", known.name));
      }
      throw UserError("{} names '{}', but the model's inputs are: {}{}", flag, name, fmt::join(names, ", "),
                      extents.size() == 1 ? ". No open dimension has that name either" : "");
    }
    if (input->shape && input->shape->size() != extents.size()) {
      throw UserError("{} gives '{}' {} dimensions, but it has the shape {}", flag, name, extents.size(),
                      declaredShape(*input));
    }
  }
}

const Integers* findShape(const InputShapes& shapes, const std::string& name) {
  const auto found = shapes.find(name);
  return found == shapes.end() ? nullptr : &found->second;
}

bool isName(const std::string& text) { return text != "?" && text != "-1"; }

size_t numberOf(const Expr& symbol) { return std::stoull(symbol->name.substr(1)); }

}  // namespace

bool usesOnlySymbolsBelow(const Expr& expr, int count) {
  return !anyNode(expr, [&](const Expr& node) {
    return isSymbol(node) && std::cmp_greater_equal(numberOf(node), count);
  });
}

InputDimensions::InputDimensions(const std::vector<FileInput>& inputs, const InputShapes& fixed,
                                 const InputShapes& typical) {
  checkGiven(inputs, fixed, "--input-shapes");
  checkGiven(inputs, typical, "--typical-shapes");
  for (const FileInput& input : inputs) {
    try {
      addInput(input, fixed, typical);
    } catch (const UserError& error) {
      throw UserError("input '{}': {}", input.name, error.what());
    }
  }
  linkNames();
}

void InputDimensions::addInput(const FileInput& input, const InputShapes& fixed, const InputShapes& typical) {
  const Integers* given = findShape(fixed, input.name);
  const Integers* usual = findShape(typical, input.name);
  require(input.shape || given != nullptr || usual != nullptr,
          "it has no declared shape. Give one, with ? for a size that stays open, as in --input-shapes "
          "\"{}:[?,3,224,224]\"",
          input.name);
  const size_t rank = input.shape ? input.shape->size() : (given != nullptr ? given : usual)->size();
  require(usual == nullptr || usual->size() == rank,
          "--input-shapes and --typical-shapes differ in its rank");
  Integers counted;
  for (size_t axis = 0; axis < rank; ++axis) {
    Dimension dimension{
        .input = input.name, .axis = axis, .sameAs = dimensions_.size(), .isOfFloats = isFloat(input.dtype)};
    if (const auto* name = input.shape ? std::get_if<std::string>(&(*input.shape)[axis]) : nullptr) {
      dimension.name = isName(*name) ? *name : "";
    } else if (input.shape) {
      dimension.fixed = std::get<int64_t>((*input.shape)[axis]);
    }
    if (given != nullptr) {
      dimension.fixed = (*given)[axis] == kOpenDimension ? std::nullopt : std::optional((*given)[axis]);
    }
    dimension.typical = dimension.fixed.value_or(guessTypicalExtent(dimension.name, axis, rank));
    dimension.isTypicalGiven = dimension.fixed.has_value();
    if (usual != nullptr && (*usual)[axis] != kOpenDimension) {
      require(dimension.fixed.value_or((*usual)[axis]) == (*usual)[axis],
              "--typical-shapes gives its dimension {} the size {}, but it is fixed at {}", axis,
              (*usual)[axis], dimension.typical);
      dimension.typical = std::max<int64_t>((*usual)[axis], 1);
      hasEmptyTypical_ = hasEmptyTypical_ || ((*usual)[axis] == 0 && !dimension.fixed);
      dimension.isTypicalGiven = true;
    }
    counted.push_back(dimension.isTypicalGiven ? dimension.typical : 1);
    dimensions_.push_back(std::move(dimension));
  }
  checkExtents(counted);
  types_.push_back({input.dtype, Shape(rank)});
}

// A name that one input has twice may well stand for two sizes, so the second use matches only second uses.
void InputDimensions::linkNames() {
  std::map<std::pair<std::string, std::string>, int> uses;
  std::map<std::pair<std::string, int>, std::vector<size_t>> groups;
  for (size_t position = 0; position < dimensions_.size(); ++position) {
    Dimension& dimension = dimensions_[position];
    dimension.firstOfName = position;
    if (!dimension.name.empty()) {
      groups[{dimension.name, uses[{dimension.input, dimension.name}]++}].push_back(position);
    }
  }
  for (const auto& [name, members] : groups) {
    const size_t first = *std::ranges::max_element(members, {}, [&](size_t position) {
      return std::pair(dimensions_[position].fixed.has_value(), dimensions_[position].isTypicalGiven);
    });
    for (size_t position : members) {
      Dimension& member = dimensions_[position];
      if (!member.isTypicalGiven || member.typical == dimensions_[first].typical) {
        member.firstOfName = first;
        member.typical = std::max<int64_t>(dimensions_[first].typical, 1);
      }
    }
  }
}

size_t InputDimensions::rootOf(size_t position) const {
  while (dimensions_[position].sameAs != position) {
    position = dimensions_[position].sameAs;
  }
  return position;
}

Expr InputDimensions::extentOf(size_t position) const {
  const size_t root = rootOf(position);
  const Dimension& dimension = dimensions_[root];
  return dimension.fixed ? *dimension.fixed : symbol(static_cast<int>(root), dimension.typical);
}

std::optional<size_t> InputDimensions::positionOf(const Expr& symbol) const {
  const size_t number = isSymbol(symbol) ? numberOf(symbol) : dimensions_.size();
  return number < dimensions_.size() ? std::optional(number) : std::nullopt;
}

std::vector<TensorType> InputDimensions::types() const {
  std::vector<TensorType> types = types_;
  size_t position = 0;
  for (TensorType& type : types) {
    std::ranges::generate(type.shape, [&] { return extentOf(position++); });
  }
  return types;
}

std::map<std::string, std::string> InputDimensions::names() const {
  std::map<std::string, std::string> names;
  for (size_t position = 0; position < dimensions_.size(); ++position) {
    if (const Expr extent = extentOf(position); isSymbol(extent) && !dimensions_[position].name.empty()) {
      names.emplace(extent->name, dimensions_[position].name);
    }
  }
  return names;
}

std::string InputDimensions::describe(size_t position) const {
  const Dimension& dimension = dimensions_[position];
  const bool isAmbiguous = std::ranges::any_of(dimensions_, [&](const Dimension& other) {
    return other.name == dimension.name && rootOf(other.sameAs) != rootOf(position);
  });
  return dimension.name.empty() || isAmbiguous ? nameByPosition(dimension.input, dimension.axis)
                                               : dimension.name;
}

std::string InputDimensions::withNames(std::string_view text) const {
  return renameSymbols(text, [&](const std::string& name) {
    size_t number = dimensions_.size();
    std::from_chars(name.data() + 1, name.data() + name.size(), number);
    return number < dimensions_.size() ? describe(number) : "?";
  });
}

bool InputDimensions::decides(const Expr& expr) const { return usesOnlySymbolsBelow(expr, symbolCount()); }

bool InputDimensions::isTypicalGiven(const Expr& expr) const {
  return decides(expr) && !anyNode(expr, [&](const Expr& node) {
           return isSymbol(node) && !dimensions_[*positionOf(node)].isTypicalGiven;
         });
}

bool InputDimensions::followsFromNames(const Expr& equality) const {
  return trustsNames_ && equality->op == Op::Eq && isProvable(transform(equality, [&](const Expr& node) {
           const std::optional<size_t> position = positionOf(node);
           return position ? extentOf(dimensions_[*position].firstOfName) : node;
         }));
}

void InputDimensions::takeTypicalValuesOf(const InputDimensions& other) {
  for (size_t position = 0; position < dimensions_.size(); ++position) {
    dimensions_[position].typical = typicalExtent(other.extentOf(position));
  }
  areTypicalValuesFinal_ = true;
}

void InputDimensions::noteRequirement(const Requirement& requirement, bool alwaysHolds) {
  const Expr& holds = requirement.holds;
  if (followsFromNames(holds)) {
    hasJoinedByName_ = true;
    forEachNode(holds, [&](const Expr& node) {
      if (const std::optional<size_t> position = positionOf(node)) {
        equalPairs_.emplace_back(*position, dimensions_[*position].firstOfName);
      }
    });
  }
  if (!decides(holds)) {
    return;
  }
  requirements_.push_back({holds, requirement.message, alwaysHolds});
  if (alwaysHolds && holds->op == Op::Eq && isSymbol(holds[0])) {
    if (isSymbol(holds[1])) {
      equalPairs_.emplace_back(*positionOf(holds[0]), *positionOf(holds[1]));
    } else if (holds[1].asInteger()) {
      fixedValues_.emplace_back(*positionOf(holds[0]), *holds[1].asInteger());
    }
  }
}

void InputDimensions::noteSize(const Expr& size) {
  if (!size->args.empty() && decides(size)) {
    sizes_.push_back(size);
  }
}

// Sizes that the user gave and that contradict each other stay apart, so that the requirement is reported.
bool InputDimensions::join(size_t a, size_t b) {
  const size_t first = std::min(rootOf(a), rootOf(b));
  const size_t second = std::max(rootOf(a), rootOf(b));
  Dimension& kept = dimensions_[first];
  Dimension& other = dimensions_[second];
  if (first == second || (kept.isTypicalGiven && other.isTypicalGiven && kept.typical != other.typical)) {
    return false;
  }
  other.sameAs = first;
  kept.fixed = kept.fixed ? kept.fixed : other.fixed;
  if (other.isTypicalGiven) {
    kept.typical = other.typical;
    kept.isTypicalGiven = true;
  }
  return true;
}

bool InputDimensions::applyEqualities() {
  bool hasChanged = false;
  for (const auto& [a, b] : std::exchange(equalPairs_, {})) {
    hasChanged = join(a, b) || hasChanged;
  }
  for (const auto& [position, value] : std::exchange(fixedValues_, {})) {
    Dimension& root = dimensions_[rootOf(position)];
    if (!root.fixed && (!root.isTypicalGiven || root.typical == value)) {
      root.fixed = root.typical = value;
      root.isTypicalGiven = hasChanged = true;
    }
  }
  return hasChanged;
}

bool InputDimensions::fitTypicalValues() {
  Guesses guesses;
  for (size_t position = 0; position < dimensions_.size(); ++position) {
    const Dimension& dimension = dimensions_[position];
    if (rootOf(position) == position && !dimension.fixed && (!dimension.isTypicalGiven || hasEmptyTypical_)) {
      guesses[extentOf(position)->name] = {dimension.typical, dimension.isTypicalGiven, dimension.isOfFloats};
    }
  }
  bool hasChanged = false;
  for (const auto& [name, value] : chooseTypicalValues(guesses, requirements_, sizes_)) {
    hasChanged =
        std::exchange(dimensions_[*positionOf(variable(name))].typical, value) != value || hasChanged;
  }
  return hasChanged;
}

bool InputDimensions::refine() {
  const bool hasChanged = applyEqualities() || (!areTypicalValuesFinal_ && fitTypicalValues());
  requirements_.clear();
  sizes_.clear();
  return hasChanged;
}

// What stopped the import may be decided once dimensions of one name are taken at their word.
bool InputDimensions::refineAfterFailure() {
  requirements_.clear();
  sizes_.clear();
  if (applyEqualities()) {
    return true;
  }
  for (size_t position = 0; position < dimensions_.size(); ++position) {
    equalPairs_.emplace_back(position, dimensions_[position].firstOfName);
  }
  return applyEqualities();
}

}  // namespace hone::onnx_import
