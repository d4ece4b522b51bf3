#include "import/onnx/read_model.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <unordered_set>

#include "import/onnx/legacy_opsets.h"
#include "import/onnx/messages.h"
#include "import/onnx/name_scope.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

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
    case onnx::AttributeProto::STRINGS:
      return fmt::to_string(fmt::join(proto.strings(), ","));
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

// Adds those of `names` that are new to `seen`.
void addUnseen(std::vector<std::string>& list, const std::vector<std::string>& names,
               std::unordered_set<std::string_view>& seen) {
  for (const std::string& name : names) {
    if (!name.empty() && seen.insert(name).second) {
      list.push_back(name);
    }
  }
}

FileNode readNode(const onnx::NodeProto& proto, const SourcePtr& source) {
  FileNode node{
      .op = isDefaultDomain(proto.domain()) ? proto.op_type() : proto.domain() + "." + proto.op_type(),
      .name = proto.name(),
      .scope = readScope(proto),
      .inputs = {proto.input().begin(), proto.input().end()},
      .outputs = {proto.output().begin(), proto.output().end()},
      .source = std::make_shared<const NodeSource>(NodeSource{proto, source}),
      .definesOperator = source->definesOperator};
  for (const onnx::AttributeProto& attribute : proto.attribute()) {
    const std::string& name = attribute.name();
    if (attribute.type() == onnx::AttributeProto::TENSOR) {
      node.tensorAttributes[name] = lazyTensor(attribute.t(), source);
    } else if (attribute.type() == onnx::AttributeProto::SPARSE_TENSOR) {
      node.tensorAttributes[name == "sparse_value" ? "value" : name] =
          lazyTensor(attribute.sparse_tensor(), source);
    } else if (attribute.type() == onnx::AttributeProto::GRAPH) {
      node.subgraphs[name] = std::make_shared<const ModelFile>(readGraph(attribute.g(), source));
    } else if (name != "value_string" && name != "value_strings") {
      node.attributes[name] = readAttribute(attribute);
    } else {
      node.tensorAttributes["value"] = []() -> Tensor { throw UserError("strings are not supported"); };
    }
  }
  std::unordered_set<std::string_view> seen;
  for (const auto& [name, subgraph] : node.subgraphs) {
    addUnseen(node.captures, subgraph->captures, seen);
  }
  return node;
}

std::vector<std::string> findCaptures(const ModelFile& graph) {
  std::unordered_set<std::string_view> seen;
  for (const FileInput& input : graph.inputs) {
    seen.insert(input.name);
  }
  for (const auto& [name, tensor] : graph.initializers) {
    seen.insert(name);
  }
  for (const FileNode& node : graph.nodes) {
    seen.insert(node.outputs.begin(), node.outputs.end());
  }
  std::vector<std::string> captures;
  for (const FileNode& node : graph.nodes) {
    addUnseen(captures, node.inputs, seen);
    addUnseen(captures, node.captures, seen);
  }
  addUnseen(captures, graph.outputs, seen);
  return captures;
}

FileInput readInput(const onnx::ValueInfoProto& proto) try {
  const onnx::TypeProto& held =
      proto.type().has_optional_type() ? proto.type().optional_type().elem_type() : proto.type();
  require(held.has_tensor_type(), "only tensors are supported");
  const auto& type = held.tensor_type();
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

// A model of nothing but calls may leave the default domain to its functions.
int64_t readOpset(const onnx::ModelProto& model) {
  std::vector lists{&model.opset_import()};
  for (const onnx::FunctionProto& function : model.functions()) {
    lists.push_back(&function.opset_import());
  }
  for (const auto* list : lists) {
    for (const auto& entry : *list) {
      if (isDefaultDomain(entry.domain())) {
        require(entry.version() >= kOldestOpset && entry.version() <= kNewestOpset,
                "it uses opset {}, and Hone reads {} to {}. Export it again, or use onnx.version_converter",
                entry.version(), kOldestOpset, kNewestOpset);
        return entry.version();
      }
    }
  }
  // With only other domains, the refusal of their operators says more than this could.
  require(!model.opset_import().empty(), "it names no ONNX opset; it may be truncated");
  return kNewestOpset;
}

size_t countNodes(const onnx::GraphProto& graph, int depth = 0) {
  require(depth <= kMostNesting, "its subgraphs are nested more than {} deep, which is the limit",
          kMostNesting);
  size_t count = graph.node_size();
  for (const onnx::NodeProto& node : graph.node()) {
    for (const onnx::AttributeProto& attribute : node.attribute()) {
      count += attribute.has_g() ? countNodes(attribute.g(), depth + 1) : 0;
    }
  }
  return count;
}

void checkSize(const onnx::GraphProto& graph) {
  const size_t count = countNodes(graph);
  require(count <= kMostNodes, "it has {} nodes, and the limit is {}", count, kMostNodes);
}

void parse(std::string bytes, onnx::ModelProto& model) {
  require(!bytes.empty(), "the file is empty");
  const bool isWhole = model.ParseFromString(bytes) && model.has_graph();
  // Protobuf gives up a little beyond Hone's limit of nesting, and keeps what it has read.
  checkSize(model.graph());
  if (isWhole) {
    return;
  }
  // Exporters write the IR version first, so it has been read even if the rest is lost.
  constexpr char kIrVersionTag = 0x08;
  require(bytes[0] != kIrVersionTag, "the file starts like an ONNX model, but is truncated or damaged");
  throw UserError("the file is not an ONNX model");
}

// An input that has an initializer is a constant.
void readDeclarations(const onnx::GraphProto& graph, ModelFile& file) {
  file.inputs.clear();
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (file.initializers.contains(input.name())) {
      continue;
    }
    try {
      file.inputs.push_back(readInput(input));
    } catch (const UserError& error) {
      file.inputs.push_back({input.name()});
      file.inputFaults[input.name()] = error.what();
    }
  }
  for (const auto* list : {&graph.value_info(), &graph.output()}) {
    for (const onnx::ValueInfoProto& tensor : *list) {
      if (dtypeFromOnnx(tensor.type().tensor_type().elem_type())) {
        file.declaredTensors[tensor.name()] = readInput(tensor);
      }
    }
  }
}

ModelMetadata readMetadata(const onnx::ModelProto& model) {
  ModelMetadata metadata{
      .producerName = model.producer_name(),
      .producerVersion = model.producer_version(),
      .domain = model.domain(),
      .description = model.doc_string(),
      .version = model.has_model_version() ? std::optional(model.model_version()) : std::nullopt,
      .graphName = model.graph().name(),
      .graphDescription = model.graph().doc_string()};
  for (const auto& entry : model.metadata_props()) {
    metadata.properties[entry.key()] = entry.value();
  }
  for (const onnx::ValueInfoProto& output : model.graph().output()) {
    std::vector<std::string> names;
    for (const auto& dimension : output.type().tensor_type().shape().dim()) {
      names.push_back(dimension.dim_param() == "?" || dimension.dim_param() == "-1" ? ""
                                                                                    : dimension.dim_param());
    }
    metadata.outputDimensions[output.name()] = names;
  }
  return metadata;
}

double elementCount(const onnx::TensorProto& tensor) {
  return std::abs(
      std::accumulate(tensor.dims().begin(), tensor.dims().end(), 1.0, std::multiplies<double>()));
}

}  // namespace

ModelFile readGraph(const onnx::GraphProto& graph, const SourcePtr& source) {
  ModelFile result{.opset = source->opset};
  for (const onnx::TensorProto& initializer : graph.initializer()) {
    result.initializers[initializer.name()] = lazyTensor(initializer, source);
    result.weightSizes[initializer.name()] = elementCount(initializer);
  }
  for (const onnx::SparseTensorProto& initializer : graph.sparse_initializer()) {
    result.initializers[initializer.values().name()] = lazyTensor(initializer, source);
  }
  for (const onnx::ValueInfoProto& input : graph.input()) {
    if (!result.initializers.contains(input.name())) {
      result.inputs.push_back({input.name()});
    }
  }
  for (const onnx::ValueInfoProto& output : graph.output()) {
    result.outputs.push_back(output.name());
  }
  for (const onnx::NodeProto& node : graph.node()) {
    result.nodes.push_back(readNode(node, source));
    if (node.op_type() == "Constant" && node.output_size() == 1 && node.attribute_size() == 1) {
      result.weightSizes[node.output(0)] = elementCount(node.attribute(0).t());
    }
  }
  upgradeLegacyNodes(result.nodes, result.opset);
  result.captures = findCaptures(result);
  return result;
}

ModelFile parseModelFile(std::string bytes, const std::filesystem::path& file) {
  const auto model = std::make_shared<onnx::ModelProto>();
  parse(std::move(bytes), *model);
  const auto source = std::make_shared<const Source>(Source{model, file, readOpset(*model)});
  inlineLocalFunctions(*model);
  checkSize(model->graph());

  ModelFile result = readGraph(model->graph(), source);
  readDeclarations(model->graph(), result);
  result.metadata = readMetadata(*model);
  return result;
}

}  // namespace hone::onnx_import
