#include <cmath>
#include <numeric>
#include <utility>

#include "import/onnx/converter.h"

namespace hone::onnx_import {
namespace {

constexpr double kLargestScale = 1 << 16;

struct Ratio {
  int64_t numerator = 1;
  int64_t denominator = 1;
};

// The first convergent that rounds to `scale`: the file's 0.6f stands for 3/5.
Ratio ratioOf(float scale) {
  require(scale >= 1 / kLargestScale && scale <= kLargestScale, "the scale {} is outside 1/{} to {}", scale,
          kLargestScale, kLargestScale);
  int64_t divisor = int64_t{1} << 40;  // Makes every float in that range a whole number.
  auto dividend = static_cast<int64_t>(static_cast<double>(scale) * static_cast<double>(divisor));
  Ratio earlier{0, 1};
  Ratio ratio{1, 0};
  do {
    const int64_t term = dividend / divisor;
    earlier = std::exchange(
        ratio, {term * ratio.numerator + earlier.numerator, term * ratio.denominator + earlier.denominator});
    dividend = std::exchange(divisor, dividend % divisor);
  } while (static_cast<float>(static_cast<double>(ratio.numerator) /
                              static_cast<double>(ratio.denominator)) != scale);
  return ratio;
}

std::vector<Ratio> ratiosOf(const std::vector<double>& scales) {
  std::vector<Ratio> ratios;
  for (double scale : scales) {
    ratios.push_back(ratioOf(static_cast<float>(scale)));
  }
  return ratios;
}

std::vector<Ratio> scalesInput(NodeImport& in, size_t position) {
  const Tensor tensor = in.value(position, "scales");
  std::vector<double> scales;
  for (int64_t i = 0; i < tensor.type().elementCount(); ++i) {
    scales.push_back(tensor.realAt(i));
  }
  return ratiosOf(scales);
}

std::vector<Ratio> sizesInput(NodeImport& in, const Integers& axes) {
  require(in.text("keep_aspect_ratio_policy", "stretch") == "stretch",
          "only the keep_aspect_ratio_policy 'stretch' is supported");
  const Integers sizes = in.integers(3, "sizes");
  require(sizes.size() == axes.size(), "it has {} sizes for {} axes", sizes.size(), axes.size());
  requireRange(sizes, 0, "sizes");
  std::vector<Ratio> ratios;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t extent = fixedExtent(in.type().shape[axes[i]]);
    const int64_t common = std::gcd(sizes[i], extent);
    require(sizes[i] == extent || (sizes[i] > 0 && extent > 0), "it cannot resize {} to {}", extent,
            sizes[i]);
    ratios.push_back(sizes[i] == extent ? Ratio{} : Ratio{sizes[i] / common, extent / common});
  }
  return ratios;
}

Results emitResize(NodeImport& in, const Integers& axes, const std::vector<Ratio>& scales,
                   const std::string& coordinates, const std::string& rounding) {
  require(scales.size() == axes.size(), "it has {} scales for {} axes", scales.size(), axes.size());
  Integers sizes = in.type().extents();
  Integers numerators(sizes.size(), 1);
  Integers denominators(sizes.size(), 1);
  for (size_t i = 0; i < axes.size(); ++i) {
    numerators[axes[i]] = scales[i].numerator;
    denominators[axes[i]] = scales[i].denominator;
    sizes[axes[i]] = sizes[axes[i]] * scales[i].numerator / scales[i].denominator;
  }
  return {in.emit("Resize", {{"mode", in.text("mode", "nearest")},
                             {"coordinates", coordinates},
                             {"rounding", rounding},
                             {"sizes", sizes},
                             {"scale_numerators", numerators},
                             {"scale_denominators", denominators}})};
}

// Also opset 10's Resize. The specification does not say how these round; this is what ONNX Runtime does.
Results convertUpsample(NodeImport& in) {
  const std::vector<Ratio> scales =
      in.hasInput(1) ? scalesInput(in, 1)
                     : ratiosOf(required(in.find<std::vector<double>>("scales"), "scales"));
  return emitResize(in, allAxes(in.type().rank()), scales, "asymmetric", "ceil_if_shrinking");
}

Results convertResize(NodeImport& in) {
  if (in.opset() < 11) {
    return convertUpsample(in);
  }
  // These matter only to modes that are refused, or to sizes.
  in.ignore({"cubic_coeff_a", "exclude_outside", "extrapolation_value", "keep_aspect_ratio_policy"});
  require(in.integer("antialias", 0) == 0, "antialias is not supported");
  const int rank = in.type().rank();
  const Integers axes = normalizeAxes(in.find<Integers>("axes").value_or(allAxes(rank)), rank);
  const bool hasScales = in.hasInput(2) && in.type(2).elementCount() > 0;
  const bool hasSizes = in.hasInput(3) && in.type(3).elementCount() > 0;
  require(hasScales != hasSizes, "it needs either scales or sizes");
  const std::string coordinates = in.text("coordinate_transformation_mode", "half_pixel");
  require(coordinates != "tf_crop_and_resize", "tf_crop_and_resize is not supported");
  return emitResize(in, axes, hasScales ? scalesInput(in, 2) : sizesInput(in, axes), coordinates,
                    in.text("nearest_mode", "round_prefer_floor"));
}

}  // namespace

std::vector<Converter> resizeConverters() {
  return {{"Resize", 4, convertResize}, {"Upsample", 2, convertUpsample}};
}

}  // namespace hone::onnx_import
