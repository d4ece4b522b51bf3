#include "driver/compile/export.h"

#include <algorithm>
#include <array>

#include "codegen/targets.h"
#include "driver/compile/export_examples.h"
#include "driver/model/given_sizes.h"
#include "driver/run/run_inputs.h"
#include "support/edited_source.h"
#include "support/files.h"
#include "support/progress_part.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

void check(const fs::path& finished, const Model& model, const ExportOptions& output, ExportReport& report,
           const Progress& progress) {
  Library library(finished, report.threads);
  const Sample inputs = typicalInputs(model, library);
  const Progress checking = partOf(progress, 0, 0.8);
  const auto verify = [&](const Sample& sample, const std::string& source, const Progress& part) {
    report.verification = verifyLibrary(library, sample, {}, &model, toleranceFor(model), part);
    if (!report.verification->agrees()) {
      throw ExportRefused(output.library, source, report.verification->divergence.value());
    }
  };
  if (model.samples.empty()) {
    verify(inputs, "random inputs", checking);
  }
  const auto share = 1 / static_cast<double>(std::max<size_t>(model.samples.size(), 1));
  for (const fs::path& file : model.samples) {
    const double done = share * static_cast<double>(report.checkedSamples++);
    verify(openSamples(model, file).read(1)[0], file.string(), partOf(checking, done, done + share));
  }
  report.time = timeLibraries(std::array{&library}, inputs, 0, partOf(progress, 0.8, 1))[0];
}

}  // namespace

ExportRefused::ExportRefused(const fs::path& library, std::string_view inputs, Divergence found)
    : std::runtime_error(fmt::format("{} was not written: on {} it disagrees with the unoptimised graph. {}",
                                     library.string(), inputs, toText(found))),
      divergence(std::move(found)) {}

void requireExportable(const ExportOptions& output, const InputFiles& inputs) {
  requireLibraryReplaceable(output.library, inputs);
  if (output.cExample) {
    requireReplaceable(cExamplePath(output.library), FileKind::CExample, inputs);
  }
  if (output.pythonLoader) {
    requireReplaceable(pythonLoaderPath(output.library), FileKind::PythonLoader, inputs);
  }
}

ExportReport exportModel(const Model& model, const CompileOptions& options, const ExportOptions& output,
                         const Progress& progress) {
  requireExportable(output, {model.file, options.tuningRecords});
  ExportReport report{.cExample = output.cExample ? cExamplePath(output.library) : "",
                      .pythonLoader = output.pythonLoader ? pythonLoaderPath(output.library) : "",
                      .threads = options.threads == 0 ? usableCores() : options.threads};
  const bool checks = output.check && hostCanRun(options.target);
  if (checks) {
    requireExecutableFolder(folderOf(output.library));
  }
  const double compiling = checks ? 0.5 : 1;

  // Like the library, the examples are finished in a folder beside their destination, and then renamed.
  const TemporaryFolder folder(folderOf(output.library));
  std::vector<FinishedFile> examples;
  const auto stage = [&](const fs::path& destination, const std::string& text) {
    examples.push_back({folder.path() / destination.filename(), destination});
    writeFile(examples.back().file, text);
  };
  const auto review = [&](const fs::path& finished) {
    const LibraryDescription description = describeLibrary(finished);
    report.cpuFeatures = description.features;
    report.needs = systemNeedsOf(finished);
    if (output.cExample) {
      stage(report.cExample, cExampleText(description, output.library, options.prefix, options.soname));
    }
    if (output.pythonLoader) {
      stage(report.pythonLoader, pythonLoaderText(output.library, options.prefix));
    }
    if (checks) {
      check(finished, model, output, report, partOf(progress, compiling, 1));
    }
    for (const fs::path& source :
         {fs::path(output.library).replace_extension(".h"), report.cExample, report.pythonLoader}) {
      if (const std::optional<fs::path> copy = keepIfEdited(source)) {
        report.keptFiles.push_back(*copy);
      }
    }
  };
  report.compiled = compile(model, options, output.library, partOf(progress, 0, compiling), review);
  moveIntoPlace(examples);
  return report;
}

}  // namespace hone
