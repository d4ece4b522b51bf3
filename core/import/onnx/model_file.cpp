#include "import/onnx/model_file.h"

#include <onnx/onnx_pb.h>

#include <type_traits>

#include "import/onnx/external_data.h"
#include "import/onnx/name_scope.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

constexpr int64_t kOldestOpset = 7;
constexpr int64_t kNewestOpset = 29;

struct Source {
  onnx::ModelProto model;
  std::filesystem::path file;
};
using SourcePtr = std::shared_ptr<const Source>;

bool isDefaultDomain(const std::string& domain) { return domain.empty() || domain == "ai.onnx"; }

template <typename Field>
Tensor fromField(const TensorType& type, const Field& field) {
  require(field.size() == type.elementCount(), "it has {} values, but its type is {}", field.size(),
          toText(type));
  Tensor tensor(type);
  for (int i = 0; i < field.size(); ++i) {
    if constexpr (std::is_floating_point_v<typename Field::value_type>) {
      writeScalar(tensor.data(), type.dtype, i, {.real = field[i]});
    } else {
      writeScalar(tensor.data(), type.dtype, i, {.integer = static_cast<int64_t>(field[i])});
    }
  }
  return tensor;
}

Tensor readTensor(const onnx::TensorProto& proto, const SourcePtr& source) {
  const Integers extents(proto.dims().begin(), proto.dims().end());
  checkExtents(extents);
  const TensorType type{supportedType(proto.data_type()), shapeOf(extents)};
  if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
    std::map<std::string, std::string> entries;
    for (const auto& entry : proto.external_data()) {
      entries[entry.key()] = entry.value();
    }
    return readExternalData(source->file, entries, type);
  }
  if (proto.has_raw_data()) {
    const std::string& raw = proto.raw_data();
    require(std::ssize(raw) == type.byteCount(), "it has {} bytes, but its type is {}", raw.size(),
            toText(type));
    // Weights are most of a model, so the tensor keeps the parsed message alive and does not copy from it.
    return {type, {source, reinterpret_cast<std::byte*>(const_cast<char*>(raw.data()))}};
  }
  switch (type.dtype) {
    case DType::Float32:
      return fromField(type, proto.float_data());
    case DType::Float64:
      return fromField(type, proto.double_data());
    case DType::Int64:
      return fromField(type, proto.int64_data());
    case DType::UInt32:
      return fromField(type, proto.uint64_data());
    default:
      return fromField(type, proto.int32_data());
  }
}

LazyTensor lazyTensor(const onnx::TensorProto& proto, const SourcePtr& source) {
  return [&proto, source] { return readTensor(proto, source); };
}

Attribute readAttribute(const onnx::AttributeProto& proto) {
  switch (proto.type()) {
    case onnx::AttributeProto::INT:
      return proto.i();
    case onnx::AttributeProto::FLOAT:
      return proto.f();
    case onnx::AttributeProto::STRING:
      return proto.s();
    case onnx::AttributeProto::INTS:
      return Integers(proto.ints().begin(), proto.ints().end());
    case onnx::AttributeProto::FLOATS:
      return std::vector<double>(proto.floats().begin(), proto.floats().end());
    default:  // No supported operator takes these, so the node is refused when its turn comes.
      return onnx::AttributeProto::AttributeType_Name(proto.type());
  }
}

std::string readScope(const onnx::NodeProto& proto) {
  for (const auto& entry : proto.metadata_props()) {
    if (entry.key() == "pkg.torch.onnx.name_scopes") {
      return scopeFromModuleList(entry.value());
    }
  }
  return scopeFromName(proto.name());
}

FileNode readNode(const onnx::NodeProto& proto, const SourcePtr& source) {
  FileNode node{
      .op = isDefaultDomain(proto.domain()) ? proto.op_type() : proto.domain() + "." + proto.op_type(),
      .name = proto.name(),
      .scope = readScope(proto),
      .inputs = {proto.input().begin(), proto.input().end()},
      .outputs = {proto.output().begin(), proto.output().end()}};
  for (const onnx::AttributeProto& attribute : proto.attribute()) {
    if (attribute.type() == onnx::AttributeProto::TENSOR) {
      node.tensorAttributes[attribute.name()] = lazyTensor(attribute.t(), source);
    } else {
      node.attributes[attribute.name()] = readAttribute(attribute);
    }
  }
  return node;
}

FileInput readInput(const onnx::ValueInfoProto& proto) try {
  require(proto.type().has_tensor_type(), "only plain tensors are supported");
  const auto& type = proto.type().tensor_type();
  FileInput input{proto.name(), supportedType(type.elem_type())};
  if (type.has_shape()) {
    input.shape.emplace();
    for (const auto& dimension : type.shape().dim()) {
      if (dimension.has_dim_value() && dimension.dim_value() >= 0) {
        input.shape->emplace_back(dimension.dim_value());
      } else {
        input.shape->emplace_back(dimension.dim_param().empty() ? "?" : dimension.dim_param());
      }
    }
  }
  return input;
} catch (const UserError& error) {
  throw UserError("input '{}': {}", proto.name(), error.what());
}

int64_t readOpset(const onnx::ModelProto& model) {
  for (const auto& entry : model.opset_import()) {
    if (isDefaultDomain(entry.domain())) {
      require(entry.version() >= kOldestOpset && entry.version() <= kNewestOpset,
              "it uses opset {}, and Hone reads {} to {}. Export it again, or use onnx.version_converter",
              entry.version(), kOldestOpset, kNewestOpset);
      return entry.version();
    }
  }
  throw UserError("it names no ONNX opset; it may be truncated");
}

void parse(std::string bytes, onnx::ModelProto& model) {
  require(!bytes.empty(), "the file is empty");
  if (model.ParseFromString(bytes) && model.has_graph()) {
    return;
  }
  // Exporters write the IR version first, so it has been read even if the rest is lost.
  constexpr char kIrVersionTag = 0x08;
  require(bytes[0] != kIrVersionTag, "the file starts like an ONNX model, but is truncated or damaged");
  throw UserError("the file is not an ONNX model");
}

}  // namespace

DType supportedType(int64_t code) {
  const int narrowed = static_cast<int>(code);
  require(narrowed == code && onnx::TensorProto::DataType_IsValid(narrowed), "the element type {} is unknown",
          code);
  const std::optional<DType> type = dtypeFromOnnx(narrowed);
  require(type.has_value(), "the element type {} is not supported",
          onnx::TensorProto::DataType_Name(narrowed));
  return *type;
}

ModelFile parseModelFile(std::string bytes, const std::filesystem::path& file) {
  const auto source = std::make_shared<Source>();
  source->file = file;
  parse(std::move(bytes), source->model);
  const onnx::GraphProto& graph = source->model.graph();
  require(graph.sparse_initializer().empty(), "sparse initializers are not supported");

  ModelFile result{.opset = readOpset(source->model)};
  for (const onnx::TensorProto& initializer : graph.initializer()) {
    result.initializers[initializer.name()] = lazyTensor(initializer, source);
  }
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (!result.initializers.contains(input.name())) {
      result.inputs.push_back(readInput(input));
    }
  }
  for (const onnx::ValueInfoProto& output : graph.output()) {
    result.outputs.push_back(output.name());
  }
  for (const onnx::NodeProto& node : graph.node()) {
    result.nodes.push_back(readNode(node, source));
  }
  return result;
}

}  // namespace hone::onnx_import
