#include "expr/text.h"
#include "expr/traverse.h"
#include "ops/quantization.h"
#include "ops/window.h"
#include "support/arithmetic.h"

namespace hone {
namespace {

Integers filterSizes(const Operand& weight) {
  return constantExtents({weight.type.shape.begin() + 2, weight.type.shape.end()}, "the size of its filters");
}

void requireChannels(const Call& call, const Window& window, const Expr& wanted, const Expr& grouped) {
  const int64_t groups = call.integer("group");
  const std::string reason =
      fmt::format("its weight {} does not fit {} input channels in {} group(s)",
                  toText(call.inputs[1].type.shape), toText(window.channels()), groups);
  call.stages.requireEqual(window.channels(), wanted, reason);
  call.stages.requireThat(equal(floorMod(grouped, groups), 0), reason);
}

// The input channel that the filter k reads as its c-th.
Expr inputChannel(int64_t groups, const Expr& filters, const Expr& channels) {
  const Expr c = variable("c");
  return groups == 1
             ? c
             : floorDiv(variable("k"), canonical(filters / groups)) * canonical(channels / groups) + c;
}

Operand addBias(const Call& call, const Operand& sums, const std::vector<Axis>& axes, const Expr& filters,
                size_t position = 2) {
  if (call.inputs.size() <= position) {
    return sums;
  }
  const Operand& bias = call.inputs[position];
  call.stages.requireEqual(
      bias.type.shape, Shape{filters},
      fmt::format("its bias has the shape {}, not [{}]", toText(bias.type.shape), toText(filters)));
  return call.stages.add("bias", axes, sums(indicesOf(axes)) + bias({variable("k")}));
}

// `multiply` gives one term from an element and a weight.
Operand addConvolution(const Call& call, const Expr& fill,
                       const std::function<Expr(const Expr&, const Expr&)>& multiply) {
  const Operand& weight = call.inputs[1];
  const Window window(call, filterSizes(weight));
  const int64_t groups = call.integer("group");
  const Expr& filters = weight.type.shape[0];
  requireChannels(call, window, weight.type.shape[1] * groups, filters);

  const bool isDepthwise = groups > 1 && filters.asInteger() == groups && window.channels() == filters;
  const Expr k = variable("k");
  const std::vector<Axis> axes = window.outputAxes({"k", filters});
  std::vector<Axis> reduceAxes = window.tapAxes();
  std::vector<Expr> weightIndices = indicesOf(reduceAxes);
  weightIndices.insert(weightIndices.begin(), {k, isDepthwise ? Expr(0) : variable("c")});
  if (!isDepthwise) {
    reduceAxes.push_back({"c", weight.type.shape[1]});
  }

  const Operand source = window.padded(fill);
  const Expr element = window.tap(source, isDepthwise ? k : inputChannel(groups, filters, window.channels()));
  return call.stages.addReduction("conv", axes, Reducer::Sum, reduceAxes,
                                  multiply(element, weight(weightIndices)));
}

Operand defineConv(const Call& call) {
  requireDomain(call.inputs, Domain::Number);
  const Operand sums = addConvolution(call, constant(call.inputs[1].dtype(), 0.0), std::multiplies<>());
  return addBias(call, sums, call.stages.axesFor(sums.type.shape), call.inputs[1].type.shape[0]);
}

// The third operand is the data's zero point, which pads them.
Operand defineIntegerConv(const Call& call) {
  return addConvolution(call, call.inputs[2]({}), std::bind_front(integerTerm, std::cref(call)));
}

// Each pixel of the input spreads over a window of the result, which `before` and `after` then crop. This
// lists the pixels and taps that reach one element of the result.
struct Overlap {
  Overlap(const Window& window, const Expr& filters) : terms(window.tapAxes()) {
    Shape outputs;
    for (size_t i = 0; i < terms.size(); ++i) {
      const WindowDimension& d = window.dimensions[i];
      outputs.push_back(canonical((d.input - 1) * d.stride + d.span() - d.before - d.after));
      const Expr position = window.spatialIndex(i) + d.before;
      const Expr term = terms[i].index();
      if (d.dilation == 1) {
        terms[i].extent = ceilDiv(d.size, d.stride);
        taps.push_back(floorMod(position, d.stride) + term * d.stride);
        pixels.push_back(floorDiv(position, d.stride) - term);
        exists = both(exists, less(taps.back(), d.size));
      } else {
        taps.push_back(term);
        pixels.push_back(floorDiv(position - term * d.dilation, d.stride));
        exists = both(exists, equal(floorMod(position - term * d.dilation, d.stride), 0));
      }
      exists = both(exists, both(lessEqual(0, pixels.back()), less(pixels.back(), d.input)));
    }
    checkShape(outputs);
    axes = window.axes(outputs, {"k", filters});
  }

  std::vector<Axis> axes;
  std::vector<Axis> terms;
  std::vector<Expr> pixels;
  std::vector<Expr> taps;
  Expr exists = boolean(true);
};

Operand defineConvTranspose(const Call& call) {
  requireDomain(call.inputs, Domain::Float);
  const Operand& weight = call.inputs[1];
  const Window window(call, filterSizes(weight));
  const int64_t groups = call.integer("group");
  const Expr filters = canonical(weight.type.shape[1] * groups);
  requireChannels(call, window, weight.type.shape[0], weight.type.shape[0]);

  // The weights are laid out with their filters last, as the result is.
  const Axis ownChannel{"c", canonical(window.channels() / groups)};
  const Expr channel = inputChannel(groups, filters, window.channels());
  std::vector<Axis> weightAxes = window.tapAxes();
  std::vector<Expr> weightAt = indicesOf(weightAxes);
  weightAt.insert(weightAt.begin(), {channel, floorMod(variable("k"), weight.type.shape[1])});
  weightAxes.insert(weightAxes.end(), {ownChannel, {"k", filters}});
  const Operand byFilter = call.stages.add("filters", weightAxes, weight(weightAt));

  Overlap overlap(window, filters);
  overlap.terms.push_back(ownChannel);
  overlap.taps.insert(overlap.taps.end(), {ownChannel.index(), variable("k")});
  const Expr term =
      call.inputs[0](window.arrange(variable("n"), overlap.pixels, channel)) * byFilter(overlap.taps);
  const Operand sums = call.stages.addReduction("conv_transpose", overlap.axes, Reducer::Sum, overlap.terms,
                                                select(overlap.exists, term, 0));
  return addBias(call, sums, overlap.axes, filters);
}

// Its input's channels hold a window of the size "kernel_shape" for each pixel, as [tap, filter]. The second
// input is a bias.
Operand defineOverlapAdd(const Call& call) {
  constexpr int64_t kMostTermsWrittenOut = 16;
  requireDomain(call.inputs, Domain::Float);
  const Integers& sizes = call.integers("kernel_shape");
  const Window window(call, sizes);
  const Expr filters = canonical(window.channels() / product(sizes));
  const Overlap overlap(window, filters);
  const Expr channel = flatIndex(overlap.taps, {sizes.begin(), sizes.end()}) * filters + variable("k");
  Expr body =
      select(overlap.exists, call.inputs[0](window.arrange(variable("n"), overlap.pixels, channel)), 0);
  std::vector<Axis> terms = overlap.terms;
  for (int64_t count = 1; !terms.empty() && count * fixedExtent(terms.back().extent) <= kMostTermsWrittenOut;
       terms.pop_back()) {
    const Expr term = std::exchange(body, Expr());
    for (int64_t i = 0; i < fixedExtent(terms.back().extent); ++i) {
      const Expr one = substitute(term, {{terms.back().name, i}});
      body = body ? body + one : one;
    }
    count *= fixedExtent(terms.back().extent);
  }
  const Operand sums = terms.empty()
                           ? call.stages.add("overlap", overlap.axes, body)
                           : call.stages.addReduction("overlap", overlap.axes, Reducer::Sum, terms, body);
  return addBias(call, sums, overlap.axes, filters, 1);
}

}  // namespace

std::vector<Operator> convolutionOperators() {
  using enum Trait;
  return {
      {"Conv", Fusion::Anchor, 2, 3, defineConv, {Layer, Convolution, SumsFromZero}},
      {"IntegerConv", Fusion::Anchor, 3, 3, defineIntegerConv, {IntegerProduct, Convolution}},
      {"ConvTranspose", Fusion::Anchor, 2, 3, defineConvTranspose, {Convolution, SumsFromZero}},
      {"OverlapAdd", Fusion::Anchor, 1, 2, defineOverlapAdd},
  };
}

}  // namespace hone
