#pragma once

#include "import/model/imported_model.h"
#include "import/model/model_file.h"

namespace hone {

// As importModelFile, but for the part of the file that lies between the options' input and output tensors.
ImportedModel importPart(onnx_import::ModelFile file, const ImportOptions& options);

}  // namespace hone
