#include "views/run/export_dialog.h"

#include <QAction>
#include <QClipboard>
#include <QFontDatabase>
#include <QGridLayout>
#include <QGuiApplication>
#include <QLabel>
#include <QPlainTextEdit>
#include <QToolButton>
#include <variant>

#include "codegen/targets.h"
#include "driver/project/export_command.h"
#include "driver/project/project_file.h"
#include "support/error.h"
#include "support/text.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/export_form.h"
#include "views/run/export_results.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

using Outcome = std::variant<ExportReport, Divergence>;

Outcome exportWithProject(const Model& model, const Project& project, const ExportOptions& output,
                          const InputFiles& inputs, const Progress& progress) try {
  requireExportable(project, output, inputs);
  const CompileOptions options = compileOptionsOf(project, findUnfitSchedules(project, model));
  ExportReport report = exportModel(model, options, output, progress);
  if (const std::filesystem::path file = projectForCommand(project, output.library, inputs); !file.empty()) {
    writeProject(contentsForCommand(project, file), file);
  }
  return report;
} catch (const ExportRefused& refusal) {
  return refusal.divergence;
}

// A GPU's driver is slow the first time that it is asked, so only the document's own GPU is known.
bool isKnownToRunHere(const std::string& description, const Document& document) try {
  if (description == document.settings().target) {
    return hostCanRun(document.target());
  }
  const Target target = parseTarget(description);
  return target.gpu.api == GpuApi::None && hostCanRun(target);
} catch (const UserError&) {
  return false;
}

}  // namespace

ExportDialog::ExportDialog(Document& document, QWidget* parent)
    : JobDialog(document, "export", tr("Exporting"), tr("The export failed"), parent),
      form_(new ExportForm(document)),
      results_(new ExportResults(document)),
      command_(new QPlainTextEdit) {
  setWindowTitle(tr("Export Library"));
  arrange(form_, results_,
          tr("Writes a self-contained library and its C header. Its size, latency and needs appear here."),
          makeCommandBox());
  resize(940, 500);
  connect(form_, &ExportForm::changed, this, &ExportDialog::followForm);
}

QWidget* ExportDialog::makeCommandBox() {
  command_->setObjectName("exportCommand");
  command_->setReadOnly(true);
  command_->setTabChangesFocus(true);
  command_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
  command_->setFixedHeight(4 * command_->fontMetrics().lineSpacing());
  QAction* copy = makeAction(this, "exportCopy", tr("Copy the Command"));
  connect(copy, &QAction::triggered, this,
          [this] { QGuiApplication::clipboard()->setText(command_->toPlainText()); });

  auto* box = new QWidget;
  auto* grid = new QGridLayout(box);
  grid->setContentsMargins({});
  grid->setSpacing(2);
  grid->addWidget(makeLabel(tr("The same from the command line"), "heading"), 0, 0);
  grid->addWidget(makeIconButton(copy, "copy"), 0, 1);
  grid->addWidget(command_, 1, 0, 1, 2);
  return box;
}

void ExportDialog::showEvent(QShowEvent* event) {
  form_->refresh();
  JobDialog::showEvent(event);
}

void ExportDialog::followForm() {
  const Project project = form_->project();
  ExportOptions output = form_->options();
  // The window skips a check that it cannot make, whereas --check fails.
  output.check = output.check && isKnownToRunHere(project.target, document());
  command_->setPlainText(toQString(exportCommand(project, output, document().inputFiles())));
  setStartText(form_->replacesFiles() ? tr("Replace") : tr("Export"));
}

// The choices become the document's, so that its project reproduces this export.
bool ExportDialog::adoptSettings(const Project& project) {
  if (!isIdentifier(project.library.prefix)) {
    complain(tr("The prefix must be a C identifier: letters, digits and underscores, and no digit first."));
    return false;
  }
  try {
    parseTarget(project.target);
  } catch (const UserError& error) {
    complain(toQString(error.what()));
    return false;
  }
  document().setSettings(project);
  return true;
}

void ExportDialog::start() {
  const ExportOptions output = form_->options();
  const Project project = form_->project();
  if (!output.library.has_filename()) {
    complain(tr("Give the library a file name."));
    return;
  }
  if (!adoptSettings(project)) {
    return;
  }
  const InputFiles inputs = document().inputFiles();
  job().start(
      [model = document().model(), project, output, inputs](const JobContext& context) {
        return exportWithProject(*model, project, output, inputs, context.progress);
      },
      [this, project, output, inputs](const Outcome& outcome) {
        showResults(true);
        form_->refresh();
        if (const auto* divergence = std::get_if<Divergence>(&outcome)) {
          results_->showRefusal(*divergence);
          document().messages().report(tr("The library failed its check, and was not exported"),
                                       {Verdict::explain(*divergence)}, divergence->node);
          return;
        }
        const auto& report = std::get<ExportReport>(outcome);
        results_->showReport(report, output.check, projectForCommand(project, output.library, inputs));
        QStringList details{pathText(report.compiled.library)};
        for (const std::filesystem::path& copy : report.keptFiles) {
          details << ExportResults::describeKept(copy);
        }
        document().messages().announce(tr("Exported %1, with %2 of %3 kernels tuned")
                                           .arg(formatBytes(report.compiled.libraryBytes),
                                                QLocale().toString(report.compiled.tunedKernels),
                                                QLocale().toString(report.compiled.kernels)),
                                       details.join('\n'));
      });
}

void showExportDialog(Document& document, QWidget* parent) {
  JobDialog::bringUp<ExportDialog>(document, parent);
}

}  // namespace hone
