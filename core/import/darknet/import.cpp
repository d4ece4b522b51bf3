// Each layer is written as ONNX's operators, and imported as those.

#include "import/darknet/import.h"

#include <algorithm>
#include <cmath>

#include "import/convert/import_part.h"
#include "import/darknet/config.h"
#include "import/darknet/fork.h"
#include "import/darknet/weights.h"
#include "ops/operator.h"
#include "support/extension.h"
#include "support/files.h"
#include "support/text.h"

namespace hone::darknet {
namespace {

using onnx_import::FileNode;
using onnx_import::LazyTensor;
using onnx_import::ModelFile;

constexpr int64_t kOpset = 24;
constexpr const char* kInput = "image";
constexpr uintmax_t kMostConfigBytes = 16 << 20;
constexpr float kDeviationGuard = 1e-6F;  // The original adds it to the deviation, not to the variance.
constexpr double kVarianceGuard = 1e-5;   // The fork's.
constexpr int64_t kBoxFields = 5;         // x, y, width, height and objectness.

struct Layer {
  std::string tensor;
  int64_t channels = 0;
  std::array<int64_t, 2> size{};  // At the network's own input size.
};

template <typename Value>
LazyTensor tensorOf(DType type, Shape shape, const std::vector<Value>& values) {
  const Tensor tensor({type, std::move(shape)});
  std::ranges::copy(values, tensor.values<Value>().begin());
  return [tensor] { return tensor; };
}

LazyTensor withGuardedDeviation(LazyTensor variance) {
  return [variance = std::move(variance)] {
    const Tensor guarded = variance();
    std::ranges::for_each(guarded.values<float>(),
                          [](float& value) { value = std::pow(std::sqrt(value) + kDeviationGuard, 2.0F); });
    return guarded;
  };
}

class Translation {
 public:
  Translation(const Section& net, bool hasOpenShape, DarknetBatchNorm batchNorm) : batchNorm_(batchNorm) {
    last_ = {
        kInput, net.integer("channels", {}, 1), {net.integer("height", {}, 1), net.integer("width", {}, 1)}};
    using Dimensions = std::vector<std::variant<int64_t, std::string>>;
    file_.inputs = {{kInput, DType::Float32,
                     hasOpenShape ? Dimensions{"batch", last_.channels, "height", "width"}
                                  : Dimensions{int64_t{1}, last_.channels, last_.size[0], last_.size[1]}}};
  }

  void add(const Section& section) try {
    using Adder = void (Translation::*)(const Section&);
    static const std::map<std::string, Adder> kAdders = {
        {"convolutional", &Translation::addConvolution}, {"conv", &Translation::addConvolution},
        {"maxpool", &Translation::addMaxPool},           {"max", &Translation::addMaxPool},
        {"shortcut", &Translation::addShortcut},         {"route", &Translation::addRoute},
        {"upsample", &Translation::addUpsample},         {"yolo", &Translation::addYolo}};
    const auto adder = kAdders.find(section.kind());
    require(adder != kAdders.end(),
            "[{}] is not supported; the layers that are, are convolutional, maxpool, shortcut, route, "
            "upsample and yolo",
            section.kind());
    kind_ = section.kind();
    (this->*adder->second)(section);
    checkExtents({last_.channels, last_.size[0], last_.size[1]});
    last_.tensor = file_.nodes.back().outputs[0] = fmt::format("layer{}", layers_.size());
    layers_.push_back(last_);
    if (kind_ == "yolo") {
      file_.outputs.push_back(last_.tensor);
    }
  } catch (const LineError&) {
    throw;
  } catch (const UserError& error) {
    throw LineError(section.line(), error.what());
  }

  bool hasBatchNorm() const {
    return std::ranges::count(file_.nodes, "BatchNormalization", &FileNode::op) > 0;
  }

  ModelFile finish(const std::filesystem::path& weights) && {
    require(!layers_.empty(), "it has no layers");
    weights_.open(weights);
    if (file_.outputs.empty()) {
      file_.outputs = {last_.tensor};
    }
    return std::move(file_);
  }

 private:
  std::string addConstant(LazyTensor value) {
    std::string name = fmt::format("{}{}.constant{}", kind_, layers_.size(), file_.initializers.size());
    file_.initializers[name] = std::move(value);
    return name;
  }

  std::string addScalar(double value) {
    return addConstant(tensorOf(DType::Float32, {}, std::vector{static_cast<float>(value)}));
  }

  std::string addNode(const std::string& op, std::vector<std::string> inputs, Attributes attributes = {}) {
    const std::string layer = fmt::format("{}{}", kind_, layers_.size());
    file_.nodes.push_back({.op = op,
                           .name = op == "Conv" ? layer : layer + "/" + op,
                           .scope = layer,
                           .inputs = std::move(inputs),
                           .outputs = {fmt::format("{}.step{}", layer, file_.nodes.size())},
                           .attributes = std::move(attributes)});
    return file_.nodes.back().outputs[0];
  }

  void addActivation(const Section& section, const std::string& tensor, const std::string& fallback) {
    static const std::map<std::string, std::string> kOperators = {
        {"leaky", "LeakyRelu"}, {"linear", ""},     {"logistic", "Sigmoid"}, {"mish", "Mish"},
        {"relu", "Relu"},       {"swish", "Swish"}, {"tanh", "Tanh"}};
    const std::string name = section.text("activation", fallback);
    if (!kOperators.contains(name)) {
      throw LineError(
          section.lineOf("activation"),
          fmt::format("the activation '{}' is not one of leaky, linear, logistic, mish, relu, swish and tanh",
                      name));
    }
    if (name != "linear") {
      addNode(kOperators.at(name), {tensor}, name == "leaky" ? Attributes{{"alpha", 0.1}} : Attributes{});
    }
  }

  Attributes slideWindow(int64_t size, int64_t stride, int64_t before, int64_t after) {
    for (int64_t& extent : last_.size) {
      require(extent + before + after >= size, "its window of {} does not fit an input of {}", size, extent);
      extent = (extent + before + after - size) / stride + 1;
    }
    return {{"kernel_shape", Integers{size, size}},
            {"strides", Integers{stride, stride}},
            {"pads", Integers{before, before, after, after}}};
  }

  void addConvolution(const Section& section) {
    section.refuseOthersThan(
        {"filters", "size", "stride", "pad", "padding", "groups", "batch_normalize", "activation"});
    const int64_t filters = section.integer("filters", 1, 1);
    const int64_t size = section.integer("size", 1, 1);
    const int64_t groups = section.integer("groups", 1, 1);
    const int64_t padding = section.integer("pad", 0, 0) != 0 ? size / 2 : section.integer("padding", 0, 0);
    require(last_.channels % groups == 0 && filters % groups == 0,
            "{} groups do not divide its {} channels and {} filters", groups, last_.channels, filters);
    Attributes attributes = slideWindow(size, section.integer("stride", 1, 1), padding, padding);
    attributes["group"] = groups;
    const std::string bias = addConstant(weights_.next({filters}));
    const Integers filter{filters, std::exchange(last_.channels, filters) / groups, size, size};
    if (section.integer("batch_normalize", 0, 0) == 0) {
      return addActivation(
          section, addNode("Conv", {last_.tensor, addConstant(weights_.next(filter)), bias}, attributes),
          "logistic");
    }
    const std::string scale = addConstant(weights_.next({filters}));
    const std::string mean = addConstant(weights_.next({filters}));
    const bool isFork = batchNorm_ == DarknetBatchNorm::Fork;
    const LazyTensor stored = weights_.next({filters});
    const std::string variance = addConstant(isFork ? stored : withGuardedDeviation(stored));
    const std::string sums = addNode("Conv", {last_.tensor, addConstant(weights_.next(filter))}, attributes);
    addActivation(section,
                  addNode("BatchNormalization", {sums, scale, bias, mean, variance},
                          {{"epsilon", isFork ? kVarianceGuard : 0.0}}),
                  "logistic");
  }

  void addMaxPool(const Section& section) {
    section.refuseOthersThan({"size", "stride", "padding"});
    const int64_t stride = section.integer("stride", 1, 1);
    const int64_t size = section.integer("size", stride, 1);
    const int64_t padding = section.integer("padding", size - 1, 0);
    addNode("MaxPool", {last_.tensor}, slideWindow(size, stride, padding / 2, padding - padding / 2));
  }

  // A negative number counts back from this layer.
  std::vector<Layer> layersNamed(const Section& section, const std::string& key) const {
    std::vector<Layer> named;
    for (const int64_t number : section.integers(key)) {
      const int64_t position = number < 0 ? number + std::ssize(layers_) : number;
      if (position < 0 || position >= std::ssize(layers_)) {
        throw LineError(section.lineOf(key),
                        fmt::format("{} is not an earlier layer; this is layer {}", number, layers_.size()));
      }
      named.push_back(layers_[position]);
    }
    require(!named.empty(), "[{}] needs '{}'", kind_, key);
    return named;
  }

  void requireSize(const Layer& other, int64_t channels) const {
    require(other.size == last_.size && other.channels == channels,
            "it joins {} x {} x {} and {} x {} x {}, which differ", last_.channels, last_.size[0],
            last_.size[1], other.channels, other.size[0], other.size[1]);
  }

  void addShortcut(const Section& section) {
    section.refuseOthersThan({"from", "activation"});
    std::string sum = last_.tensor;
    for (const Layer& other : layersNamed(section, "from")) {
      requireSize(other, last_.channels);
      sum = addNode("Add", {sum, other.tensor});
    }
    addActivation(section, sum, "linear");
  }

  void addRoute(const Section& section) {
    section.refuseOthersThan({"layers", "groups", "group_id"});
    const std::vector<Layer> sources = layersNamed(section, "layers");
    const int64_t groups = section.integer("groups", 1, 1);
    const int64_t group = section.integer("group_id", 0, 0);
    last_ = {.size = sources[0].size};
    std::vector<std::string> parts;
    for (const Layer& source : sources) {
      requireSize(source, source.channels);
      require(group < groups && source.channels % groups == 0, "{} channels have no group {} of {}",
              source.channels, group, groups);
      const int64_t share = source.channels / groups;
      const auto list = [&](int64_t value) {
        return addConstant(tensorOf(DType::Int64, {1}, Integers{value}));
      };
      parts.push_back(groups == 1 ? source.tensor
                                  : addNode("Slice", {source.tensor, list(group * share),
                                                      list(group * share + share), list(1)}));
      last_.channels += share;
    }
    addNode("Concat", parts, {{"axis", 1}});
  }

  void addUpsample(const Section& section) {
    section.refuseOthersThan({"stride", "scale"});
    const int64_t stride = section.integer("stride", 2, 1);
    std::ranges::for_each(last_.size, [&](int64_t& extent) { extent *= stride; });
    const auto factor = static_cast<float>(stride);
    const std::string larger =
        addNode("Resize",
                {last_.tensor, "",
                 addConstant(tensorOf(DType::Float32, {4}, std::vector{1.0F, 1.0F, factor, factor}))},
                {{"coordinate_transformation_mode", "asymmetric"}, {"nearest_mode", "floor"}});
    if (section.real("scale", 1) != 1) {
      addNode("Mul", {larger, addScalar(section.real("scale", 1))});
    }
  }

  // All but a box's width and height pass through the logistic function. Its other settings are the loss's.
  void addYolo(const Section& section) {
    section.refuseOthersThan({"mask",
                              "anchors",
                              "classes",
                              "num",
                              "scale_x_y",
                              "new_coords",
                              "jitter",
                              "ignore_thresh",
                              "truth_thresh",
                              "random",
                              "resize",
                              "max",
                              "iou_thresh",
                              "iou_loss",
                              "iou_normalizer",
                              "cls_normalizer",
                              "obj_normalizer",
                              "max_delta",
                              "nms_kind",
                              "beta_nms",
                              "objectness_smooth",
                              "label_smooth_eps",
                              "focal_loss",
                              "counters_per_class"});
    require(section.integer("new_coords", 0, 0) == 0, "new_coords is not supported");
    const int64_t fields = kBoxFields + section.integer("classes", 20, 0);
    const int64_t masked = std::ssize(section.integers("mask"));
    const int64_t anchors = masked > 0 ? masked : section.integer("num", 1, 1);
    require(anchors * fields == last_.channels,
            "{} anchors of {} classes need filters={} in the layer before, which has {}", anchors,
            fields - kBoxFields, anchors * fields, last_.channels);
    const auto stretch = static_cast<float>(section.real("scale_x_y", 1));
    std::vector<uint8_t> isSize;
    std::vector<float> factors;
    std::vector<float> offsets;
    for (int64_t channel = 0; channel < last_.channels; ++channel) {
      isSize.push_back(channel % fields == 2 || channel % fields == 3 ? 1 : 0);
      factors.push_back(channel % fields < 2 ? stretch : 1);
      offsets.push_back((1 - factors.back()) / 2);
    }
    const Shape perChannel{last_.channels, 1, 1};
    std::string squashed = addNode("Sigmoid", {last_.tensor});
    if (stretch != 1) {
      squashed = addNode("Mul", {squashed, addConstant(tensorOf(DType::Float32, perChannel, factors))});
      squashed = addNode("Add", {squashed, addConstant(tensorOf(DType::Float32, perChannel, offsets))});
    }
    addNode("Where", {addConstant(tensorOf(DType::Bool, perChannel, isSize)), last_.tensor, squashed});
  }

  DarknetBatchNorm batchNorm_;
  ModelFile file_{.opset = kOpset};
  WeightsFile weights_;
  std::vector<Layer> layers_;
  Layer last_;
  std::string kind_;  // Of the layer that is being added.
};

}  // namespace
}  // namespace hone::darknet

std::filesystem::path hone::weightsBeside(const std::filesystem::path& config) {
  namespace fs = std::filesystem;
  fs::path usual = fs::path(config).replace_extension(".weights");
  if (std::error_code unreadable; !fs::exists(usual, unreadable)) {
    for (const fs::path& file : fs::directory_iterator(fs::absolute(config).parent_path(), unreadable)) {
      if (file.stem() == config.stem() && hasExtension(file, ".weights")) {
        return config.parent_path() / file.filename();
      }
    }
  }
  return usual;
}

hone::DarknetModel hone::importDarknet(const std::filesystem::path& config, std::filesystem::path weights,
                                       DarknetBatchNorm batchNorm, const ImportOptions& options) {
  using namespace darknet;
  std::error_code unreadable;  // readFile says why.
  require(std::filesystem::file_size(config, unreadable) <= kMostConfigBytes || unreadable,
          "{}: a .cfg file may have at most {} MiB", config.string(), kMostConfigBytes >> 20);
  const std::string text = readFile(config);
  try {
    const std::vector<Section> sections = parseConfig(text);
    require(!sections.empty() && (sections[0].kind() == "net" || sections[0].kind() == "network"),
            "a Darknet .cfg file starts with [net]");
    if (weights.empty()) {
      weights = weightsBeside(config);
    }
    const BatchNormChoice choice = chooseBatchNorm(batchNorm, sections, weights);
    Translation translation(sections[0], !options.inputShapes.empty(), choice.formula);
    std::for_each(sections.begin() + 1, sections.end(),
                  [&](const Section& section) { translation.add(section); });
    const bool hasBatchNorm = translation.hasBatchNorm();
    return {importPart(std::move(translation).finish(weights), options),
            hasBatchNorm ? std::optional(choice) : std::nullopt};
  } catch (const UserError& error) {
    throw UserError("{}: {}", config.string(), error.what());
  }
}
