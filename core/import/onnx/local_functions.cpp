#include <algorithm>
#include <map>
#include <tuple>

#include "import/onnx/messages.h"
#include "ops/operator.h"

namespace hone::onnx_import {
namespace {

using Nodes = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

// Each call copies its function, constants and all.
constexpr size_t kMostInlinedBytes = size_t{1} << 30;

template <typename List>
const onnx::AttributeProto* findAttribute(const List& attributes, const std::string& name) {
  const auto found = std::find_if(attributes.begin(), attributes.end(),
                                  [&](const auto& each) { return each.name() == name; });
  return found == attributes.end() ? nullptr : &*found;
}

class Instance {
 public:
  Instance(const onnx::FunctionProto& function, const onnx::NodeProto& call)
      : function_(function), call_(call) {
    require(call.input_size() <= function.input_size() && call.output_size() <= function.output_size(),
            "it has {} inputs and {} outputs, but its function has {} and {}", call.input_size(),
            call.output_size(), function.input_size(), function.output_size());
    // Unlike a node's name, an output's is unique.
    const auto output = std::find_if(call.output().begin(), call.output().end(),
                                     [](const std::string& name) { return !name.empty(); });
    require(output != call.output().end(), "it has no outputs");
    prefix_ = fmt::format("{}<{}>", *output, call.op_type());
    for (int i = 0; i < function.input_size(); ++i) {
      names_[function.input(i)] = i < call.input_size() ? call.input(i) : "";
    }
  }

  onnx::GraphProto build() && {
    Nodes copies;  // For an output that is also an input, or another output.
    for (int i = 0; i < call_.output_size(); ++i) {
      if (!call_.output(i).empty() && !names_.emplace(function_.output(i), call_.output(i)).second) {
        onnx::NodeProto& copy = *copies.Add();
        copy.set_op_type("Identity");
        copy.add_input(names_[function_.output(i)]);
        copy.add_output(call_.output(i));
      }
    }
    onnx::GraphProto graph;
    *graph.mutable_node() = function_.node();
    adapt(graph);
    graph.mutable_node()->MergeFrom(copies);
    return graph;
  }

 private:
  void rename(std::string& name) const {
    if (!name.empty()) {
      const auto found = names_.find(name);
      name = found == names_.end() ? prefix_ + name : found->second;
    }
  }

  void adapt(onnx::GraphProto& graph) const {
    for (auto* values : {graph.mutable_input(), graph.mutable_output()}) {
      for (onnx::ValueInfoProto& value : *values) {
        rename(*value.mutable_name());
      }
    }
    for (onnx::TensorProto& tensor : *graph.mutable_initializer()) {
      rename(*tensor.mutable_name());
    }
    for (onnx::SparseTensorProto& tensor : *graph.mutable_sparse_initializer()) {
      rename(*tensor.mutable_values()->mutable_name());
    }
    for (onnx::NodeProto& node : *graph.mutable_node()) {
      node.set_name(labelOf(call_) + "/" + labelOf(node));
      for (auto* names : {node.mutable_input(), node.mutable_output()}) {
        for (std::string& name : *names) {
          rename(name);
        }
      }
      bindAttributes(node);
    }
  }

  // A reference to an attribute that has neither a value nor a default leaves the node without it.
  void bindAttributes(onnx::NodeProto& node) const {
    google::protobuf::RepeatedPtrField<onnx::AttributeProto> written;
    written.Swap(node.mutable_attribute());
    for (onnx::AttributeProto& attribute : written) {
      const std::string& reference = attribute.ref_attr_name();
      if (reference.empty()) {
        if (attribute.has_g()) {
          adapt(*attribute.mutable_g());
        }
        *node.add_attribute() = std::move(attribute);
        continue;
      }
      const onnx::AttributeProto* value = findAttribute(call_.attribute(), reference);
      if (value != nullptr || (value = findAttribute(function_.attribute_proto(), reference)) != nullptr) {
        (*node.add_attribute() = *value).set_name(attribute.name());
      }
    }
  }

  const onnx::FunctionProto& function_;
  const onnx::NodeProto& call_;
  std::string prefix_;
  std::unordered_map<std::string, std::string> names_;
};

class Inliner {
 public:
  explicit Inliner(const onnx::ModelProto& model) {
    for (const onnx::FunctionProto& function : model.functions()) {
      functions_[{function.domain(), function.name(), function.overload()}] = &function;
    }
  }

  // Counting first refuses functions that multiply each other before anything is copied.
  size_t countNodes(const Nodes& nodes, int depth) {
    size_t count = 0;
    for (const onnx::NodeProto& node : nodes) {
      ++count;
      if (const onnx::FunctionProto* function = calledBy(node)) {
        requireDepth(depth + 1, node);
        if (!sizes_.contains(function)) {
          const size_t size = countNodes(function->node(), depth + 1);
          sizes_[function] = size;
        }
        count += sizes_[function];
      }
      for (const onnx::AttributeProto& attribute : node.attribute()) {
        count += attribute.has_g() ? countNodes(attribute.g().node(), depth + 1) : 0;
      }
      require(count <= kMostNodes, "with its functions inlined it has more than {} nodes, which is the limit",
              kMostNodes);
    }
    return count;
  }

  void inlineCalls(onnx::GraphProto& graph, int depth) {
    Nodes nodes;
    nodes.Swap(graph.mutable_node());
    append(nodes, graph, depth);
  }

 private:
  static void requireDepth(int depth, const onnx::NodeProto& call) {
    require(depth <= kMostNesting,
            "the function '{}' calls itself, or functions are nested more than {} deep, which is the limit",
            call.op_type(), kMostNesting);
  }

  const onnx::FunctionProto* calledBy(const onnx::NodeProto& node) const {
    const auto found = functions_.find({node.domain(), node.op_type(), node.overload()});
    return found == functions_.end() ? nullptr : found->second;
  }

  void append(Nodes& nodes, onnx::GraphProto& graph, int depth) {
    for (onnx::NodeProto& node : nodes) {
      if (const onnx::FunctionProto* function = calledBy(node)) {
        requireDepth(depth + 1, node);
        onnx::GraphProto body = bodyOf(*function, node);
        append(*body.mutable_node(), graph, depth + 1);
        continue;
      }
      for (onnx::AttributeProto& attribute : *node.mutable_attribute()) {
        if (attribute.has_g()) {
          inlineCalls(*attribute.mutable_g(), depth + 1);
        }
      }
      *graph.add_node() = std::move(node);
    }
  }

  onnx::GraphProto bodyOf(const onnx::FunctionProto& function, const onnx::NodeProto& call) try {
    onnx::GraphProto body = instantiate(function, call);
    bytes_ += body.ByteSizeLong();
    require(bytes_ <= kMostInlinedBytes, "the inlined functions take more than {} GiB, which is the limit",
            kMostInlinedBytes >> 30);
    return body;
  } catch (const UserError& error) {
    throw UserError("node '{}' ({}): {}", labelOf(call), call.op_type(), error.what());
  }

  using Key = std::tuple<std::string_view, std::string_view, std::string_view>;
  std::map<Key, const onnx::FunctionProto*> functions_;
  std::unordered_map<const onnx::FunctionProto*, size_t> sizes_;
  size_t bytes_ = 0;
};

}  // namespace

onnx::GraphProto instantiate(const onnx::FunctionProto& function, const onnx::NodeProto& call) {
  return Instance(function, call).build();
}

void inlineLocalFunctions(onnx::ModelProto& model) {
  if (!model.functions().empty()) {
    Inliner inliner(model);
    inliner.countNodes(model.graph().node(), 0);
    inliner.inlineCalls(*model.mutable_graph(), 0);
  }
}

}  // namespace hone::onnx_import
