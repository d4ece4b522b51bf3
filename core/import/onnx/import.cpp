#include "import/onnx/import.h"

#include "import/convert/import_part.h"
#include "import/onnx/read_model.h"

namespace hone {

ImportedModel importOnnxWithScopes(const std::filesystem::path& file, const ImportOptions& options) {
  std::string bytes = onnx_import::readModelBytes(file);
  try {
    return importPart(onnx_import::parseModelFile(std::move(bytes), file), options);
  } catch (const UnsupportedModel& refusal) {
    throw refusal.withMessage(fmt::format("{}: {}", file.string(), refusal.what()));
  } catch (const UserError& error) {
    throw UserError("{}: {}", file.string(), error.what());
  }
}

}  // namespace hone
