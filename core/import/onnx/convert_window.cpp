// Convolutions and pools. Padding becomes explicit, as the attributes `before` and `after`.

#include <algorithm>

#include "import/onnx/converter.h"
#include "support/arithmetic.h"

namespace hone::onnx_import {
namespace {

Integers spatialExtents(const TensorType& type) {
  require(type.rank() >= 3 && type.rank() <= 5, "{} is not a batch, channels and 1 to 3 spatial dimensions",
          toText(type));
  const Integers extents = type.extents();
  return {extents.begin() + 2, extents.end()};
}

Integers listOf(NodeImport& in, const std::string& name, size_t count, int64_t lowest) {
  const Integers values = in.find<Integers>(name).value_or(Integers(count, lowest));
  require(values.size() == count, "'{}' has {} values, not {}", name, values.size(), count);
  requireRange(values, lowest, name);
  return values;
}

struct Geometry {
  Geometry(NodeImport& in, Integers windowSizes)
      : inputs(spatialExtents(in.type())),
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

  void share(size_t d, int64_t total) {
    before[d] = std::max<int64_t>(autoPad == "SAME_UPPER" ? total / 2 : total - total / 2, 0);
    after[d] = total - before[d];
  }

  void padIfSame() {
    for (size_t d = 0; isSame() && d < inputs.size(); ++d) {
      share(d, std::max<int64_t>((ceilDiv(inputs[d], strides[d]) - 1) * strides[d] + span(d) - inputs[d], 0));
    }
  }

  Attributes with(Attributes others) const {
    others.insert({{"strides", strides},
                   {"dilations", dilations},
                   {"before", before},
                   {"after", after},
                   {"channels_last", 0}});
    return others;
  }

  Integers inputs;
  Integers sizes;
  Integers strides;
  Integers dilations;
  std::string autoPad;
  Integers before;
  Integers after;
};

Geometry filterGeometry(NodeImport& in) {
  const Integers sizes = spatialExtents(in.type(1));
  require(in.find<Integers>("kernel_shape").value_or(sizes) == sizes,
          "its kernel_shape is not that of its weight {}", toText(in.type(1)));
  return {in, sizes};
}

Results emitConvolution(NodeImport& in, const Geometry& geometry) {
  const int64_t groups = in.integer("group", 1);
  requireRange({groups}, 1, "group");
  return {in.emit(in.op(), geometry.with({{"group", groups}}))};
}

Results convertConv(NodeImport& in) {
  Geometry geometry = filterGeometry(in);
  geometry.padIfSame();
  return emitConvolution(in, geometry);
}

Results convertConvTranspose(NodeImport& in) {
  Geometry geometry = filterGeometry(in);
  const size_t count = geometry.inputs.size();
  const Integers extra = listOf(in, "output_padding", count, 0);
  const bool hasShape = in.find<Integers>("output_shape").has_value();
  const Integers shape = listOf(in, "output_shape", count, 0);
  for (size_t d = 0; d < count; ++d) {
    if (hasShape || geometry.isSame()) {
      const int64_t full = (geometry.inputs[d] - 1) * geometry.strides[d] + geometry.span(d) + extra[d];
      geometry.share(d, full - (hasShape ? shape[d] : geometry.inputs[d] * geometry.strides[d]));
    }
    geometry.after[d] -= extra[d];
  }
  return emitConvolution(in, geometry);
}

Results convertPool(NodeImport& in) {
  Geometry geometry(in, required(in.find<Integers>("kernel_shape"), "kernel_shape"));
  geometry.padIfSame();
  Attributes attributes{{"kernel_shape", geometry.sizes}, {"ceil_mode", in.integer("ceil_mode", 0)}};
  if (in.op() == "AveragePool") {
    attributes["count_include_pad"] = in.integer("count_include_pad", 0);
  }
  in.ignore({"storage_order"});  // It concerns MaxPool's indices.
  return {in.emit(in.op(), geometry.with(attributes))};
}

Results emitGlobalPool(NodeImport& in, std::string_view reduction) {
  require(in.type().rank() >= 2, "its input {} has no channel dimension", toText(in.type()));
  const Integers axes = allAxes(in.type().rank());
  return {in.emit(reduction, {{"axes", Integers(axes.begin() + 2, axes.end())}, {"keepdims", 1}})};
}

}  // namespace

std::vector<Converter> windowConverters() {
  return {
      {"Conv", 3, convertConv},
      {"ConvTranspose", 3, convertConvTranspose},
      {"MaxPool", 1, convertPool},
      {"AveragePool", 1, convertPool},
      {"GlobalAveragePool", 1, [](NodeImport& in) { return emitGlobalPool(in, "ReduceMean"); }},
      {"GlobalMaxPool", 1, [](NodeImport& in) { return emitGlobalPool(in, "ReduceMax"); }},
  };
}

}  // namespace hone::onnx_import
