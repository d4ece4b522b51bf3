#include "import/onnx/function_body.h"

#include <onnx/defs/schema.h>

#include <algorithm>
#include <set>

#include "import/convert/unsupported.h"
#include "import/model/cut_model.h"
#include "import/onnx/messages.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

const onnx::OpSchema* schemaOf(const std::string& op, int64_t opset) {
  return onnx::OpSchemaRegistry::Schema(op, static_cast<int>(opset), onnx::ONNX_DOMAIN);
}

// A body is imported at the opset that it was written for, so one that is newer than the model serves too.
int nearestVersion(const std::vector<int>& ascending, int64_t opset) {
  const auto later = std::ranges::upper_bound(ascending, opset);
  return later == ascending.begin() ? *later : *std::prev(later);
}

onnx::TypeProto typeProto(const std::optional<TensorType>& type) {
  onnx::TypeProto proto;
  if (type) {
    proto.mutable_tensor_type()->set_elem_type(onnxCodeOf(type->dtype));
    onnx::TensorShapeProto& shape = *proto.mutable_tensor_type()->mutable_shape();
    for (const Expr& extent : type->shape) {
      auto& dimension = *shape.add_dim();
      if (const std::optional<int64_t> size = extent.asInteger()) {
        dimension.set_dim_value(*size);
      }
    }
  }
  return proto;
}

onnx::FunctionProto buildFunction(const onnx::OpSchema& schema, const onnx::NodeProto& node, int64_t opset,
                                  const std::vector<std::optional<TensorType>>& inputTypes) {
  onnx::FunctionProto function;
  if (schema.HasContextDependentFunction()) {
    std::vector<onnx::TypeProto> types;
    std::ranges::transform(inputTypes, std::back_inserter(types), typeProto);
    const int version = nearestVersion(schema.context_dependent_function_opset_versions(), opset);
    require(schema.BuildContextDependentFunction(onnx::FunctionBodyBuildContextImpl(node, types), function,
                                                 version),
            "ONNX has no definition of it for these attributes and inputs");
  } else {
    function = *schema.GetFunction(nearestVersion(schema.function_opset_versions(), opset));
  }
  for (const auto& [name, attribute] : schema.attributes()) {
    if (attribute.default_value.type() != onnx::AttributeProto::UNDEFINED) {
      (*function.add_attribute_proto() = attribute.default_value).set_name(name);
    }
  }
  return function;
}

onnx::FunctionProto definitionOf(const onnx::NodeProto& node, int64_t opset,
                                 const std::vector<std::optional<TensorType>>& inputTypes) try {
  const onnx::OpSchema& schema = *schemaOf(node.op_type(), opset);
  schema.Verify(node);
  return buildFunction(schema, node, opset, inputTypes);
} catch (const std::runtime_error& error) {
  throw UserError("{}", error.what());
} catch (const std::logic_error& error) {  // Its builders write text, which odd attributes can spoil.
  throw UserError("ONNX has no definition of it for these attributes and inputs: {}", error.what());
}

int64_t opsetOf(const onnx::FunctionProto& function, int64_t fallback) {
  for (const auto& entry : function.opset_import()) {
    if (isDefaultDomain(entry.domain())) {
      return entry.version();
    }
  }
  return fallback;
}

void nameNodes(onnx::GraphProto& graph, const std::string& name) {
  for (onnx::NodeProto& node : *graph.mutable_node()) {
    node.set_name(name);
    for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
      if (attribute.has_g()) {
        nameNodes(*attribute.mutable_g(), name);
      }
    }
  }
}

}  // namespace

bool hasFunctionBody(const std::string& op, int64_t opset) {
  const onnx::OpSchema* schema = schemaOf(op, opset);
  return schema != nullptr && (schema->HasFunction() || schema->HasContextDependentFunction());
}

ModelFile functionBody(const FileNode& node, const std::vector<std::optional<TensorType>>& inputTypes,
                       const std::unordered_set<std::string>& used) {
  require(node.source != nullptr, "the operator is not supported");
  const auto& [proto, source] = *node.source;
  require(hasFunctionBody(node.op, source->opset), "the operator is not supported");
  const onnx::FunctionProto function = definitionOf(proto, source->opset, inputTypes);
  const auto graph = std::make_shared<onnx::GraphProto>(instantiate(function, proto));
  nameNodes(*graph, node.label());

  ModelFile body = readGraph(*graph, std::make_shared<const Source>(Source{
                                         graph, source->file, opsetOf(function, source->opset), true}));
  std::ranges::copy_if(node.outputs, std::back_inserter(body.outputs),
                       [&](const std::string& output) { return used.contains(output); });
  dropUnneededNodes(body);
  for (FileNode& inner : body.nodes) {
    inner.scope = node.scope;
  }
  const auto unsupported = findUnsupportedOperators(body);
  if (!unsupported.empty()) {
    throw UserError("ONNX defines it through {}, which is not supported", unsupported.begin()->first);
  }
  return body;
}

std::vector<std::string> onnxOperators() {
  std::set<std::string> names;
  for (const onnx::OpSchema& schema : onnx::OpSchemaRegistry::get_all_schemas()) {
    if (isDefaultDomain(schema.domain())) {
      names.insert(schema.Name());
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace hone::onnx_import
