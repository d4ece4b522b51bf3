#include "import/convert/node_import.h"

#include <numeric>

#include "expr/text.h"
#include "import/convert/sequence.h"

namespace hone::onnx_import {

NodeId NodeImport::input(size_t position) {
  const NodeId id = anyInput(position);
  requireTensor(graph_.node(id), node_.inputs[position]);
  return id;
}

NodeId NodeImport::anyInput(size_t position) {
  require(hasInput(position), "its input {} is missing", position);
  return graph_.resolve(node_.inputs[position]);
}

Tensor NodeImport::value(size_t position, std::string_view role) {
  require(isKnown(position), "'{}', its {}, must be known at compile time, but depends on {}",
          node_.inputs[position], role,
          graph_.symbolicValue(input(position)) ? "open dimensions. Fix them with --input-shapes"
                                                : "the model's inputs");
  return graph_.valueOf(input(position));
}

Attribute NodeImport::scalar(size_t position, std::string_view role) {
  require(countOf(type(position).shape).asInteger() == 1, "its {} must be one value, not {}", role,
          toText(type(position)));
  return elementAttribute(value(position, role));
}

Integers NodeImport::integers(size_t position, std::string_view role) {
  require(!isFloat(type(position).dtype), "its {} must be integers, not {}", role, toText(type(position)));
  const Tensor tensor = value(position, role);
  Integers values(tensor.type().elementCount());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = tensor.at(i).integer;
  }
  return values;
}

void NodeImport::requireShortList(size_t position, std::string_view role) {
  require(!isFloat(type(position).dtype), "its {} must be integers, not {}", role, toText(type(position)));
  constantExtents(type(position).shape, fmt::format("the length of its {}", role));
  require(isKnown(position) || isSmall(type(position)), "its {} is too long: {}", role,
          toText(type(position)));
}

Shape NodeImport::offsets(size_t position, std::string_view role, const Integers& typical) {
  requireShortList(position, role);
  return graph_.integersIn(input(position), typical);
}

Shape NodeImport::sizes(size_t position, std::string_view role, const Integers& typical) {
  requireShortList(position, role);
  return graph_.sizesIn(input(position), role, typical);
}

std::optional<Integers> NodeImport::attributeOrInput(const std::string& name, size_t position) {
  return hasInput(position) ? integers(position, name) : find<Integers>(name);
}

std::optional<Tensor> NodeImport::tensor(const std::string& name) {
  const auto found = node_.tensorAttributes.find(name);
  if (found == node_.tensorAttributes.end()) {
    return std::nullopt;
  }
  read_.insert(name);
  return found->second();
}

const ModelFile& NodeImport::subgraph(const std::string& name) const {
  const auto found = node_.subgraphs.find(name);
  require(found != node_.subgraphs.end(), "'{}' is missing", name);
  return *found->second;
}

void NodeImport::refuseUnreadAttributes() const {
  const auto check = [&](const auto& attributes) {
    for (const auto& attribute : attributes) {
      require(read_.contains(attribute.first), "its attribute '{}' is not supported", attribute.first);
    }
  };
  check(node_.attributes);
  check(node_.tensorAttributes);
}

NodeId NodeImport::emit(std::string_view op, Attributes attributes) {
  const Operator& target = *findOperator(op);
  std::vector<NodeId> inputs;
  for (size_t position = 0; position < inputCount(); ++position) {
    if (hasInput(position) || position < target.minInputs) {
      inputs.push_back(input(position));
    }
  }
  return emit(op, std::move(inputs), std::move(attributes));
}

NodeId NodeImport::emit(std::string_view op, std::vector<NodeId> inputs, Attributes attributes) {
  return graph_.add({.op = std::string(op),
                     .name = node_.label(),
                     .inputs = std::move(inputs),
                     .attributes = std::move(attributes)});
}

NodeId NodeImport::emitScalar(const Expr& value) { return graph_.addValues({value}, {value->type, {}}); }

NodeId NodeImport::emitFill(const Shape& shape, DType type, const Attribute& value) {
  return emit("ConstantOfShape", {},
              {{"shape", dimensionsAttribute(canonical(shape))},
               {"dtype", std::string(nameOf(type))},
               {"value", value}});
}

NodeId NodeImport::emitSlice(NodeId id, int64_t axis, const Expr& start, const Expr& size, int64_t step) {
  Shape sizes = typeOf(id).shape;
  Shape starts(sizes.size(), 0);
  Integers steps(sizes.size(), 1);
  sizes[axis] = canonical(size);
  starts[axis] = canonical(start);
  steps[axis] = step;
  return emit(
      "Slice", {id},
      {{"starts", dimensionsAttribute(starts)}, {"steps", steps}, {"sizes", dimensionsAttribute(sizes)}});
}

NodeId NodeImport::requireShape(NodeId id, const Shape& shape, std::string_view role) {
  const Shape& own = typeOf(id).shape;
  const std::string reason = fmt::format("its {} has the shape {}, not {}", role, toText(own), toText(shape));
  require(own.size() == shape.size(), "{}", reason);
  for (size_t d = 0; d < own.size(); ++d) {
    requireThat(equal(own[d], shape[d]), reason);
  }
  return emitReshape(id, shape);
}

int64_t normalizeAxis(int64_t axis, int64_t rank) {
  require(axis >= -rank && axis < rank, "the axis {} is out of range for {} dimensions", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Integers normalizeAxes(Integers axes, int64_t rank) {
  std::set<int64_t> seen;
  for (int64_t& axis : axes) {
    axis = normalizeAxis(axis, rank);
    require(seen.insert(axis).second, "the axis {} is given twice", axis);
  }
  return axes;
}

Integers allAxes(int64_t rank) {
  Integers axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void requireRange(const Integers& values, int64_t lowest, std::string_view name) {
  for (int64_t value : values) {
    require(value >= lowest && value <= kMaxElements, "'{}' holds {}, which is outside {} to {}", name, value,
            lowest, kMaxElements);
  }
}

}  // namespace hone::onnx_import
