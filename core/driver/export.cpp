#include "driver/export.h"

#include <array>

#include "codegen/targets.h"
#include "driver/export_examples.h"
#include "driver/run_inputs.h"
#include "support/error.h"
#include "support/files.h"
#include "support/progress_part.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

void requireReplaceable(const fs::path& file, const Model& model, const CompileOptions& options) {
  std::error_code absent;
  if ((fs::exists(file, absent) && !fs::is_regular_file(file, absent)) ||
      fs::equivalent(file, model.file, absent) || fs::equivalent(file, options.tuningRecords, absent)) {
    throw UserError("{} is a folder, the model or the records; give the library another name", file.string());
  }
}

void check(const fs::path& finished, const Model& model, const ExportOptions& output, ExportReport& report,
           const Progress& progress) {
  Library library(finished, report.threads);
  const std::vector<Tensor> inputs = runnableInputs(library);
  report.verification = verifyLibrary(library, inputs, {}, &model, {}, partOf(progress, 0, 0.8));
  if (!report.verification->agrees()) {
    throw ExportRefused(output.library, report.verification->divergence.value());
  }
  report.time = timeLibraries(std::array{&library}, inputs, 0, partOf(progress, 0.8, 1))[0];
}

}  // namespace

ExportRefused::ExportRefused(const fs::path& library, Divergence found)
    : std::runtime_error(
          fmt::format("{} was not written: on random inputs it disagrees with the unoptimised graph. {}",
                      library.string(), toText(found))),
      divergence(std::move(found)) {}

ExportReport exportModel(const Model& model, const CompileOptions& options, const ExportOptions& output,
                         const Progress& progress) {
  ExportReport report{.cExample = output.cExample ? cExamplePath(output.library) : "",
                      .pythonLoader = output.pythonLoader ? pythonLoaderPath(output.library) : "",
                      .threads = options.threads == 0 ? usableCores() : options.threads};
  requireReplaceable(report.cExample, model, options);
  requireReplaceable(report.pythonLoader, model, options);
  const bool checks = output.check && hostCanRun(options.target);
  const double compiling = checks ? 0.5 : 1;

  // Like the library, the examples are finished in a folder beside their destination, and then renamed.
  std::optional<TemporaryFolder> folder;
  std::vector<fs::path> staged;
  const auto stage = [&](const fs::path& destination, const std::string& text) {
    if (!folder) {
      folder.emplace(fs::absolute(output.library).parent_path());
    }
    writeFile(folder->path() / staged.emplace_back(destination).filename(), text);
  };
  const auto review = [&](const fs::path& finished) {
    const LibraryDescription description = describeLibrary(finished);
    report.cpuFeatures = description.features;
    report.needs = systemNeedsOf(finished);
    if (output.cExample) {
      stage(report.cExample, cExampleText(description, output.library, options.prefix));
    }
    if (output.pythonLoader) {
      stage(report.pythonLoader, pythonLoaderText(output.library, options.prefix));
    }
    if (checks) {
      check(finished, model, output, report, partOf(progress, compiling, 1));
    }
  };
  report.compiled = compile(model, options, output.library, partOf(progress, 0, compiling), review);
  for (const fs::path& destination : staged) {
    fs::rename(folder->path() / destination.filename(), destination);
  }
  return report;
}

}  // namespace hone
