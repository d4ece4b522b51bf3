// Writes the sample model: a small image classifier with seeded weights, and with the waste that exporters
// leave behind, so that each graph pass has something to show.

#include <onnx/checker.h>
#include <onnx/defs/parser.h>

#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr const char* kModelText = R"(
<ir_version: 8, opset_import: ["" : 17], producer_name: "hone">
sample (float[1,3,64,64] image) => (float[1,10] probabilities)
<float contrast = {2.0}, float one = {1.0}, int64 batch_axis = {0}, int64[1] new_axis = {0},
 int64[1] rest = {-1}, int64[0] nothing = {}>
{
  [normalize]     scaled = Div(image, contrast)
  [stem_conv]     stem = Conv<strides=[2,2], pads=[1,1,1,1]>(scaled, stem_w)
  [stem_bn]       stem_norm = BatchNormalization(stem, stem_scale, stem_shift, stem_mean, stem_var)
  [stem_relu]     stem_out = Relu(stem_norm)

  [block_conv1]   block1 = Conv<pads=[1,1,1,1]>(stem_out, block1_w)
  [block_bn]      block_norm = BatchNormalization(block1, block_scale, block_shift, block_mean, block_var)
  [block_relu1]   block1_out = Relu(block_norm)
  [block_conv2]   block2 = Conv<pads=[1,1,1,1]>(block1_out, block2_w, block2_b)
  [shortcut]      skipped = Identity(stem_out)
  [block_add]     summed = Add(block2, skipped)
  [block_relu2]   block_out = Relu(summed)
  [unused]        never_read = Sigmoid(block_out)

  [pool]          pooled = MaxPool<kernel_shape=[2,2], strides=[2,2]>(block_out)
  [pool_again]    pooled_again = MaxPool<kernel_shape=[2,2], strides=[2,2]>(block_out)
  [depthwise]     spatial = Conv<group=32, pads=[1,1,1,1]>(pooled, depthwise_w, depthwise_b)
  [pointwise]     mixed = Conv(pooled_again, pointwise_w, pointwise_b)
  [spatial_relu]  spatial_out = Relu(spatial)
  [mixed_relu]    mixed_out = LeakyRelu<alpha=0.1>(mixed)
  [join]          joined = Concat<axis=1>(spatial_out, mixed_out)
  [average]       averaged = GlobalAveragePool(joined)

  [shape]         dims = Shape(averaged)
  [batch]         batch_size = Gather(dims, batch_axis)
  [batch_vector]  batch_dims = Unsqueeze(batch_size, new_axis)
  [flat_shape]    flat_dims = Concat<axis=0>(batch_dims, nothing, rest)
  [flatten]       features = Reshape(averaged, flat_dims)
  [dropout]       kept = Dropout(features)
  [classifier]    logits = Gemm<transB=1>(kept, classifier_w, classifier_b)
  [temperature]   tempered = Mul(logits, one)
  [softmax]       probabilities = Softmax(tempered)
})";

class Weights {
 public:
  explicit Weights(onnx::GraphProto& graph) : graph_(graph) {}

  // He's scale keeps the size of activations about the same from layer to layer.
  void addFilter(const std::string& layer, const std::vector<int64_t>& shape) {
    const float fanIn = static_cast<float>(elementCount(shape)) / static_cast<float>(shape[0]);
    const float bound = std::sqrt(6 / fanIn);
    add(layer + "_w", shape, -bound, bound);
  }

  void addFilterAndBias(const std::string& layer, const std::vector<int64_t>& shape) {
    addFilter(layer, shape);
    add(layer + "_b", {shape[0]}, -0.1F, 0.1F);
  }

  void addBatchNorm(const std::string& layer, int64_t channels) {
    add(layer + "_scale", {channels}, 0.5F, 1.5F);
    add(layer + "_shift", {channels}, -0.2F, 0.2F);
    add(layer + "_mean", {channels}, -0.2F, 0.2F);
    add(layer + "_var", {channels}, 0.5F, 1.5F);
  }

 private:
  static int64_t elementCount(const std::vector<int64_t>& shape) {
    int64_t count = 1;
    for (const int64_t extent : shape) {
      count *= extent;
    }
    return count;
  }

  void add(const std::string& name, const std::vector<int64_t>& shape, float low, float high) {
    onnx::TensorProto& tensor = *graph_.add_initializer();
    tensor.set_name(name);
    tensor.set_data_type(onnx::TensorProto::FLOAT);
    tensor.mutable_dims()->Add(shape.begin(), shape.end());
    std::uniform_real_distribution<float> distribution(low, high);
    for (int64_t remaining = elementCount(shape); remaining > 0; --remaining) {
      tensor.add_float_data(distribution(random_));
    }
  }

  onnx::GraphProto& graph_;
  std::mt19937 random_{1};
};

onnx::ModelProto makeSample() {
  onnx::ModelProto model;
  if (const auto status = onnx::OnnxParser::Parse(model, kModelText); !status.IsOK()) {
    throw std::runtime_error(status.ErrorMessage());
  }
  Weights weights(*model.mutable_graph());
  weights.addFilter("stem", {32, 3, 3, 3});
  weights.addBatchNorm("stem", 32);
  weights.addFilter("block1", {32, 32, 3, 3});
  weights.addBatchNorm("block", 32);
  weights.addFilterAndBias("block2", {32, 32, 3, 3});
  weights.addFilterAndBias("depthwise", {32, 1, 3, 3});
  weights.addFilterAndBias("pointwise", {64, 32, 1, 1});
  weights.addFilterAndBias("classifier", {10, 96});
  onnx::checker::check_model(model, /*full_check=*/true);
  return model;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    throw std::runtime_error("usage: make_sample OUTPUT.onnx");
  }
  const onnx::ModelProto model = makeSample();
  std::ofstream file(argv[1], std::ios::binary);
  if (!model.SerializeToOstream(&file) || !file.flush()) {
    throw std::runtime_error(std::string("cannot write ") + argv[1]);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
