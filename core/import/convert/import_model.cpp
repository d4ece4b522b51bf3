#include "import/convert/import_model.h"

#include <algorithm>

#include "graph/control.h"
#include "import/convert/control_flow.h"
#include "import/convert/import_nodes.h"
#include "import/convert/open_ranks.h"
#include "import/convert/sequence.h"
#include "import/convert/unsupported.h"
#include "import/model/keep_float32.h"
#include "import/model/node_order.h"
#include "support/log.h"

namespace hone {
namespace {

using namespace onnx_import;

constexpr Logger kLog("import");

using Memory = GraphBuilder::Memory;
using NodeImporter = std::function<void(GraphBuilder&, const FileNode&, const TensorNames& used)>;

std::shared_ptr<Memory> newMemory(const ModelFile& file, const ImportOptions& options) {
  return std::make_shared<Memory>(InputDimensions(file.inputs, options.inputShapes, options.typicalShapes));
}

struct Imported {
  ImportedModel model;
  bool hasMetAssumption = false;
};

Imported importWith(const ModelFile& file, const std::shared_ptr<Memory>& memory,
                    const NodeImporter& importOne) {
  const TensorNames used = usedTensors(file);
  ImportedModel model;
  const std::unique_ptr<GraphBuilder> graph = buildGraph(file, memory, [&](GraphBuilder& attempt) {
    model.scopes.assign(attempt.nextId(), {});
    importInOrder(attempt, file, OpenOutputs::Refused, [&](const FileNode& node) {
      importOne(attempt, node, used);
      model.scopes.resize(attempt.nextId(), node.scope);
    });
  });
  for (const FileNode* node : sortNodes(file.nodes)) {
    for (const std::string& output : node->outputs) {
      if (const std::optional<NodeId> id = graph->find(output)) {
        model.tensorNames.emplace(*id, output);
      }
    }
  }
  for (const std::string& output : file.outputs) {
    requireTensor(graph->node(graph->resolve(output)), output);
  }
  model.dimensionNames = graph->dimensionNames();
  const bool hasMetAssumption = graph->hasMetAssumption();
  const Graph declared = nestSubgraphs(std::move(*graph).finish());
  model.graph = keepFloat32(declared);
  model.scopes.resize(model.graph.nextId());
  forEachNodeWithin(model.graph, [&](const Graph&, const NodePtr& node) {
    if (node->id >= declared.nextId()) {
      model.scopes[node->id] = model.scopes[node->inputs[0]];
    }
  });
  return {std::move(model), hasMetAssumption};
}

bool haveSameRanks(const Graph& a, const Graph& b) {
  return std::ranges::equal(a.outputs(), b.outputs(), [&](const GraphOutput& x, const GraphOutput& y) {
    const TensorType& type = a.node(x.node).type;
    return type.dtype == b.node(y.node).type.dtype && type.rank() == b.node(y.node).type.rank();
  });
}

// First with the assumptions that make a graph fast, and then, if it made any, without them.
ImportedModel importWithFallback(const ModelFile& file, const ImportOptions& options) {
  const NodeImporter importOne = [&](GraphBuilder& graph, const FileNode& node, const TensorNames& used) {
    importNode(graph, node, file.opset, used);
  };
  const std::shared_ptr<Memory> fast = newMemory(file, options);
  const std::shared_ptr<Memory> general = newMemory(file, options);
  const auto importWithoutAssuming = [&]() -> std::optional<Imported> {
    if (!fast->hasAssumed && !fast->inputs.hasJoinedByName()) {
      return std::nullopt;
    }
    general->mayAssume = false;
    general->inputs.distrustNames();
    general->weights = fast->weights;
    general->warned = fast->warned;
    try {
      return importWith(file, general, importOne);
    } catch (const UserError& error) {
      kLog.info("open dimensions that broadcast must be equal, as otherwise: {}", error.what());
    } catch (const UnsupportedNode&) {
      kLog.info("open dimensions that broadcast must be equal, as otherwise a branch is unsupported");
    }
    return std::nullopt;
  };
  Imported first;
  try {
    first = importWith(file, fast, importOne);
  } catch (const UserError&) {
    if (std::optional<Imported> only = importWithoutAssuming()) {
      return std::move(only->model);
    }
    throw;
  }
  ImportedModel model = std::move(first.model);
  general->inputs.takeTypicalValuesOf(fast->inputs);
  if (std::optional<Imported> other = importWithoutAssuming();
      other &&
      (first.hasMetAssumption || other->hasMetAssumption ||
       general->inputs.types() != fast->inputs.types()) &&
      haveSameRanks(model.graph, other->model.graph)) {
    model.fallback = std::make_shared<const Fallback>(std::move(other->model.graph),
                                                      std::move(other->model.dimensionNames));
  }
  return model;
}

// Imports the node if it can, and else puts an Unsupported node in its place.
void importOrMark(GraphBuilder& graph, const FileNode& node, int64_t opset, const TensorNames& used) {
  Node mark{.op = std::string(kUnsupportedOp), .name = node.label(), .attributes = {{"op", node.op}}};
  for (const auto* names : {&node.inputs, &node.captures}) {
    for (const std::string& name : *names) {
      try {
        mark.inputs.push_back(graph.resolve(name));
      } catch (const UserError&) {
        continue;  // A skipped input, or an initializer of a type that only this operator knows.
      }
    }
  }
  bool isUnsupported = !findUnsupportedOperators(node, opset).empty();
  if (std::ranges::none_of(mark.inputs, [&](NodeId id) { return graph.node(id).op == kUnsupportedOp; })) {
    const NodeId first = graph.nextId();
    try {
      return importNode(graph, node, opset, used);
    } catch (const UnsupportedNode&) {
      isUnsupported = true;
    } catch (const UserError&) {
      isUnsupported = true;  // Its own message comes once the operators in the list are gone.
    }
    discardNodesFrom(graph, first);
  }
  if (!isUnsupported) {
    mark.attributes["blocked"] = 1;
  }
  const NodeId id = graph.add(std::move(mark));
  for (const std::string& output : node.outputs) {
    if (used.contains(output)) {
      graph.bind(output, id);
    }
  }
}

[[noreturn]] void refuseWithPartialGraph(const ModelFile& file, const ImportOptions& options) {
  std::string list;
  try {
    refuseUnsupportedOperators(file);
  } catch (const UserError& error) {
    list = error.what();
  }
  expect(!list.empty(), "an unsupported node is in the list of them");
  std::shared_ptr<const ImportedModel> partial;
  try {
    partial = std::make_shared<const ImportedModel>(
        importWith(file, newMemory(file, options),
                   [&](GraphBuilder& graph, const FileNode& node, const TensorNames& used) {
                     importOrMark(graph, node, file.opset, used);
                   })
            .model);
  } catch (const UserError&) {
    throw UserError("{}", list);
  }
  throw UnsupportedModel(list, std::move(partial));
}

// A cut may have dropped the input or the dimension that a key names.
InputShapes shapesOfKeptInputs(const InputShapes& given, const std::vector<FileInput>& inputs,
                               const std::vector<std::string>& dropped, std::string_view flag) {
  InputShapes shapes = shapesByInput(given, inputs, flag);
  std::erase_if(shapes, [&](const auto& shape) {
    const bool namesNoInput = std::ranges::count(inputs, shape.first, &FileInput::name) == 0;
    return std::ranges::count(dropped, shape.first) > 0 ||
           (!dropped.empty() && namesNoInput && shape.second.size() == 1);
  });
  return shapes;
}

ImportedModel importOrRefuse(const ModelFile& file, const ImportOptions& options) {
  // One in a subgraph counts only once import reaches it, since a branch that is never taken may hold
  // anything.
  const bool isUnsupported = std::ranges::any_of(file.nodes, [&](const FileNode& node) {
    return findConverter(node.op) == nullptr && !findUnsupportedOperators(node, file.opset).empty();
  });
  if (isUnsupported) {
    refuseWithPartialGraph(file, options);
  }
  try {
    ImportedModel model = importWithFallback(file, options);
    model.typicalShapes = options.typicalShapes;
    return model;
  } catch (const UnsupportedNode&) {
    refuseWithPartialGraph(file, options);
  }
}

}  // namespace

ImportedModel importModelFile(const ModelFile& file, ImportOptions options) {
  options.inputShapes =
      shapesOfKeptInputs(options.inputShapes, file.inputs, file.droppedInputs, "--input-shapes");
  const std::vector<FileInput> inputs = withFixedShapes(file.inputs, options.inputShapes);
  if (!options.typicalShapes.empty() || !options.sample) {
    options.typicalShapes =
        shapesOfKeptInputs(options.typicalShapes, inputs, file.droppedInputs, "--typical-shapes");
    return importOrRefuse(file, options);
  }
  options.typicalShapes = options.sample->shapesFor(inputs);
  try {
    return importOrRefuse(file, options);
  } catch (const UnfitSizes& error) {
    throw UserError("the shapes in {} do not fit: {}", options.sample->name, error.reason);
  }
}

}  // namespace hone
