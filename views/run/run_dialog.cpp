#include "views/run/run_dialog.h"

#include "driver/run/run_inputs.h"
#include "support/replace_file.h"
#include "views/common/file_dialog.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/result_widgets.h"
#include "views/run/run_form.h"
#include "views/run/run_results.h"

namespace hone {

RunDialog::RunDialog(Document& document, QWidget* parent)
    : JobDialog(document, "run", tr("Running the model"), {}, parent),
      form_(new RunForm(document)),
      results_(new RunResults(document)) {
  setWindowTitle(tr("Run Model"));
  setStartText(tr("Run"));
  arrange(
      form_, results_,
      tr("The model is compiled as it would be exported. Its times, best classes and outputs appear here."));
  resize(940, 540);

  const auto forget = [this] { runner_.reset(); };
  for (const auto changed :
       {&Document::modelChanged, &Document::settingsChanged, &Document::recordsChanged}) {
    connect(&document, changed, this, forget);
  }
  connect(this, &QDialog::finished, this, forget);
  connect(this, &QDialog::finished, &job(), &Job::cancel);
  connect(results_, &RunResults::saveRequested, this, &RunDialog::chooseWhereToSave);
  connect(&saveJob_, &Job::failed, this, [this](const Problem& problem) { complain(problem.message); });
}

void RunDialog::start() {
  if (const QString complaint = form_->complaint(); !complaint.isEmpty()) {
    complain(complaint);
    return;
  }
  if (!runner_) {
    // Unloading a large library would stall this thread.
    runner_.reset(new ModelRunner(document().model(), document().compileOptions()),
                  [](ModelRunner* unused) { runInBackground([unused] { delete unused; }); });
  }
  const RunRequest request = form_->request();
  job().start([runner = runner_,
               request](const JobContext& context) { return runner->run(request, context.progress); },
              [this, request](const RunResult& result) {
                outputs_ = result.outputs;
                results_->setResult(result, request.reference);
                showResults(true);
                if (result.verification && result.verification->divergence) {
                  const Divergence& divergence = *result.verification->divergence;
                  document().messages().warn(tr("The outputs differ from their reference"),
                                             Verdict::explain(divergence), divergence.node);
                }
              });
}

void RunDialog::chooseWhereToSave() {
  QFileDialog* dialog =
      makeSaveDialog(this, tr("Save Outputs"), QFileInfo(document().file()).dir().filePath("outputs.npz"),
                     tr("NumPy archives (*.npz)"));
  connect(dialog, &QFileDialog::fileSelected, this, [this](const QString& file) {
    saveJob_.start(
        [outputs = outputs_, file, inputs = document().inputFiles()](const JobContext&) {
          requireNotAnInput(toPath(file), inputs);
          writeOutputs(toPath(file), outputs);
          return file;
        },
        [this](const QString& written) { document().messages().announce(tr("Saved the outputs"), written); });
  });
  present(dialog);
}

void showRunDialog(Document& document, QWidget* parent) { JobDialog::bringUp<RunDialog>(document, parent); }

}  // namespace hone
