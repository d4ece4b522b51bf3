#include "import/convert/import_part.h"

#include <algorithm>

#include "expr/symbol.h"
#include "import/convert/import_model.h"
#include "import/convert/unsupported.h"
#include "import/model/cut_model.h"
#include "support/log.h"

namespace hone {
namespace {

using namespace onnx_import;

constexpr Logger kLog("import");

// An unsupported operator says more than the type of its input does, and its refusal may suggest a cut.
void requireReadableInputs(const ModelFile& file) {
  for (const FileInput& input : file.inputs) {
    if (const auto fault = file.inputFaults.find(input.name); fault != file.inputFaults.end()) {
      refuseUnsupportedOperators(file);
      throw UserError("{}", fault->second);
    }
  }
}

ImportedModel importCut(const ModelFile& file, const ImportOptions& options) {
  requireReadableInputs(file);
  ImportedModel model = importModelFile(file, options);
  model.metadata = file.metadata;
  return model;
}

// The type that the nodes before a tensor give it, if Hone can import them.
std::optional<FileInput> computedInput(ModelFile file, const std::string& tensor, ImportOptions options) try {
  cutModel(file, {}, {tensor});
  for (InputShapes* shapes : {&options.inputShapes, &options.typicalShapes}) {
    std::erase_if(*shapes, [&](const auto& entry) {
      return std::ranges::count(file.inputs, entry.first, &FileInput::name) == 0;
    });
  }
  options.sample.reset();  // It is for the inputs after the cut.
  const ImportedModel model = importCut(file, options);
  const TensorType& type = model.graph.node(model.graph.outputs()[0].node).type;
  FileInput input{tensor, type.dtype};
  input.shape.emplace();
  for (const Expr& size : type.shape) {
    if (size.asInteger()) {
      input.shape->emplace_back(*size.asInteger());
    } else {
      const bool isNamed = isSymbol(size) && model.dimensionNames.contains(size->name);
      input.shape->emplace_back(isNamed ? model.dimensionNames.at(size->name) : "?");
    }
  }
  return input;
} catch (const UserError&) {
  return std::nullopt;
}

// Files often declare the shapes that they had before their inputs were opened, so those come second.
FileInput inputAt(const ModelFile& file, const NamedTensor& tensor, const ImportOptions& options) {
  std::optional<FileInput> input = computedInput(file, tensor.name, options);
  if (const auto declared = file.declaredTensors.find(tensor.name);
      !input && declared != file.declaredTensors.end()) {
    input = declared->second;
  }
  if (!input && !tensor.type) {
    kLog.warning("the file gives '{0}' no type, so it is taken as f32. For another, write it as in '{0}:i64'",
                 tensor.name);
  }
  FileInput result = input.value_or(FileInput{tensor.name});
  result.dtype = tensor.type.value_or(result.dtype);
  return result;
}

}  // namespace

ImportedModel importPart(ModelFile file, const ImportOptions& options) {
  if (!options.inputTensors.empty() || !options.outputTensors.empty()) {
    std::vector<FileInput> inputs;
    for (const NamedTensor& tensor : tensorsNamed(file, options.inputTensors, kInputTensorsFlag)) {
      inputs.push_back(inputAt(file, tensor, options));
    }
    std::vector<std::string> outputs;
    for (const NamedTensor& tensor : tensorsNamed(file, options.outputTensors, kOutputTensorsFlag)) {
      outputs.push_back(tensor.name);
    }
    cutModel(file, inputs, outputs.empty() ? file.outputs : outputs);
  }
  return importCut(file, options);
}

}  // namespace hone
