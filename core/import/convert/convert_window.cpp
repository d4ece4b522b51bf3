// Convolutions and pools. Padding becomes explicit, as the attributes `before` and `after`.

#include "import/convert/convert_window.h"

#include <algorithm>

#include "import/convert/convert_indexing.h"
#include "import/convert/emit_arithmetic.h"

namespace hone::onnx_import {
namespace {

Shape spatialExtents(const TensorType& type) {
  require(type.rank() >= 3 && type.rank() <= 5, "{} is not a batch, channels and 1 to 3 spatial dimensions",
          toText(type));
  return {type.shape.begin() + 2, type.shape.end()};
}

Integers listOf(NodeImport& in, const std::string& name, size_t count, int64_t lowest) {
  const Integers values = in.find<Integers>(name).value_or(Integers(count, lowest));
  require(values.size() == count, "'{}' has {} values, not {}", name, values.size(), count);
  requireRange(values, lowest, name);
  return values;
}

struct Geometry {
  Geometry(NodeImport& in, NodeId input, Integers windowSizes)
      : inputs(spatialExtents(in.typeOf(input))),
        sizes(std::move(windowSizes)),
        strides(listOf(in, "strides", inputs.size(), 1)),
        dilations(listOf(in, "dilations", inputs.size(), 1)),
        autoPad(in.text("auto_pad", "NOTSET")) {
    require(sizes.size() == inputs.size(), "its window {} does not fit its input {}",
            toText(Attribute(sizes)), toText(in.type()));
    requireRange(sizes, 1, "kernel_shape");
    const bool isExplicit = autoPad == "NOTSET" || autoPad.empty();
    require(isExplicit || isSame() || autoPad == "VALID", "the auto_pad '{}' is unknown", autoPad);
    const Integers pads = listOf(in, "pads", 2 * inputs.size(), 0);
    for (size_t d = 0; d < inputs.size(); ++d) {
      before.push_back(isExplicit ? pads[d] : 0);
      after.push_back(isExplicit ? pads[inputs.size() + d] : 0);
      requireRange({span(d)}, 1, "dilated kernel_shape");
    }
  }

  bool isSame() const { return autoPad == "SAME_UPPER" || autoPad == "SAME_LOWER"; }
  int64_t span(size_t d) const { return (sizes[d] - 1) * dilations[d] + 1; }

  void share(size_t d, const Expr& total) {
    before[d] = canonical(max(floorDiv(autoPad == "SAME_UPPER" ? total : total + 1, 2), 0));
    after[d] = canonical(total - before[d]);
  }

  void padIfSame() {
    for (size_t d = 0; isSame() && d < inputs.size(); ++d) {
      share(d, max((divideUp(inputs[d], strides[d]) - 1) * strides[d] + span(d) - inputs[d], 0));
    }
  }

  Attributes with(Attributes others) const {
    others.insert({{"strides", strides},
                   {"dilations", dilations},
                   {"before", dimensionsAttribute(before)},
                   {"after", dimensionsAttribute(after)},
                   {"channels_last", 0}});
    return others;
  }

  Shape inputs;
  Integers sizes;
  Integers strides;
  Integers dilations;
  std::string autoPad;
  Shape before;
  Shape after;
};

Geometry filterGeometry(NodeImport& in, NodeId input, NodeId weight) {
  const Integers sizes = constantExtents(spatialExtents(in.typeOf(weight)), "the size of its filters");
  require(in.find<Integers>("kernel_shape").value_or(sizes) == sizes,
          "its kernel_shape is not that of its weight {}", toText(in.typeOf(weight)));
  return {in, input, sizes};
}

Attributes withGroups(NodeImport& in, const Geometry& geometry) {
  const int64_t groups = in.integer("group", 1);
  requireRange({groups}, 1, "group");
  return geometry.with({{"group", groups}});
}

Attributes convolutionAttributes(NodeImport& in, NodeId input, NodeId weight) {
  Geometry geometry = filterGeometry(in, input, weight);
  geometry.padIfSame();
  return withGroups(in, geometry);
}

Results convertConv(NodeImport& in) {
  const NodeId weight = in.input(1);
  return {in.emit("Conv", convolutionAttributes(in, in.input(0), weight))};
}

Results convertConvTranspose(NodeImport& in) {
  const NodeId weight = in.input(1);
  Geometry geometry = filterGeometry(in, in.input(0), weight);
  const size_t count = geometry.inputs.size();
  const Integers extra = listOf(in, "output_padding", count, 0);
  // Some exporters put the batch and the channels in front.
  const size_t listed = in.find<Integers>("output_shape").value_or(Integers{}).size();
  const Integers shape =
      listed == 0 ? Integers{} : listOf(in, "output_shape", listed == count + 2 ? listed : count, 0);
  for (size_t d = 0; d < count; ++d) {
    if (listed > 0 || geometry.isSame()) {
      const Expr full = (geometry.inputs[d] - 1) * geometry.strides[d] + geometry.span(d) + extra[d];
      geometry.share(
          d, full - (listed > 0 ? shape[listed - count + d] : geometry.inputs[d] * geometry.strides[d]));
    }
    geometry.after[d] = canonical(geometry.after[d] - extra[d]);
  }
  return {in.emit(in.op(), withGroups(in, geometry))};
}

Attributes poolAttributes(NodeImport& in) {
  Geometry geometry(in, in.input(0), required(in.find<Integers>("kernel_shape"), "kernel_shape"));
  geometry.padIfSame();
  return geometry.with({{"kernel_shape", geometry.sizes}, {"ceil_mode", in.integer("ceil_mode", 0)}});
}

Results convertMaxPool(NodeImport& in) {
  const int64_t storageOrder = in.integer("storage_order", 0);
  Results results{in.emit("MaxPool", poolAttributes(in))};
  if (in.outputCount() > 1) {
    results.push_back(emitMaxPoolIndices(in, results[0], storageOrder));
  }
  return results;
}

Results convertAveragePool(NodeImport& in) {
  Attributes attributes = poolAttributes(in);
  attributes["count_include_pad"] = in.integer("count_include_pad", 0);
  return {in.emit("AveragePool", attributes)};
}

Attributes overSpace(NodeImport& in) {
  require(in.type().rank() >= 2, "its input {} has no channel dimension", toText(in.type()));
  const Integers axes = allAxes(in.type().rank());
  return {{"axes", Integers(axes.begin() + 2, axes.end())}, {"keepdims", 1}};
}

// The p-norm of what `sum` adds up.
Results emitNorm(NodeImport& in, std::string_view sum, const Attributes& attributes) {
  const double p = in.opset() < 2 ? in.real("p", 2) : static_cast<double>(in.integer("p", 2));
  const DType type = in.type().dtype;
  require(p > 0, "its p must be positive, not {}", p);
  require(isFloat(type), "it needs floats, not {}", nameOf(type));
  const auto power = [&](NodeId id, double exponent) {
    return in.emit("Pow", {id, emitScalar(in, type, exponent)}, {});
  };
  const NodeId terms = power(in.emit("Abs", {in.input(0)}, {}), p);
  return {power(in.emit(sum, {terms}, attributes), 1 / p)};
}

}  // namespace

NodeId emitConvolution(NodeImport& in, const std::vector<NodeId>& operands) {
  return in.emit("Conv", operands, convolutionAttributes(in, operands[0], operands[1]));
}

std::vector<Converter> windowConverters() {
  return {
      {"Conv", 3, convertConv},
      {"ConvTranspose", 3, convertConvTranspose},
      {"MaxPool", 1, convertMaxPool},
      {"AveragePool", 1, convertAveragePool},
      {"LpPool", 1, [](NodeImport& in) { return emitNorm(in, "SumPool", poolAttributes(in)); }},
      {"GlobalAveragePool", 1, [](NodeImport& in) { return Results{in.emit("ReduceMean", overSpace(in))}; }},
      {"GlobalMaxPool", 1, [](NodeImport& in) { return Results{in.emit("ReduceMax", overSpace(in))}; }},
      {"GlobalLpPool", 1, [](NodeImport& in) { return emitNorm(in, "ReduceSum", overSpace(in)); }},
  };
}

}  // namespace hone::onnx_import
