#include "views/run/export_form.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QDir>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include "driver/compile/export_examples.h"
#include "driver/options/shared_fields.h"
#include "driver/project/export_command.h"
#include "store/records.h"
#include "store/run_target.h"
#include "views/common/file_field.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

// The settings that an export changes, besides its run.
Fields exportedFieldsOf(Project& project) {
  return joined({{targetField(project.target)}, fieldsOf(project.library)});
}

void copyValues(const Fields& from, const Fields& into) {
  for (const Field& field : from) {
    fieldNamed(into, field.name).setValue(field.value());
  }
}

}  // namespace

ExportForm::ExportForm(Document& document)
    : document_(document),
      editors_(joined({exportedFieldsOf(edited_), fieldsOf(output_)}), "export",
               [&document] { return toPath(document.file()); }),
      library_(new FileField(document, "exportLibrary", tr("Library"), tr("Shared libraries (*.so)"),
                             FileField::Mode::Save)),
      run_(new QComboBox),
      replaced_(makeParagraph("exportReplaced", "muted")) {
  run_->setObjectName("exportRun");
  run_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);

  auto* rows = new QFormLayout(this);
  rows->setContentsMargins({});
  rows->addRow(tr("Library"), library_);
  editors_.addRow(rows, "target");
  rows->addRow(tr("Tuning run"), run_);
  editors_.addOtherRows(rows);
  rows->addRow(replaced_);

  followSettings();
  connect(library_, &FileField::changed, this, &ExportForm::refresh);
  connect(run_, &QComboBox::currentIndexChanged, this, &ExportForm::refresh);
  connect(&editors_, &FieldEditors::edited, this, &ExportForm::refresh);
  connect(&document, &Document::settingsChanged, this, &ExportForm::followSettings);
  connect(&document, &Document::modelChanged, this, &ExportForm::followSettings);
  connect(&document, &Document::recordsChanged, this, &ExportForm::readRuns);
}

// A field follows only its own setting, so a change elsewhere does not undo what was typed here.
void ExportForm::followSettings() {
  Project earlier = std::exchange(shown_, document_.settings());
  const bool isAnother = shown_.model != earlier.model;
  if (isAnother) {
    const QString name = pathText(shown_.model.filename().replace_extension(".so"));
    const bool isBeside = QFileInfo(pathText(shown_.model.parent_path())).isWritable();
    library_->editor()->setText(isBeside ? name : QDir::home().filePath(name));
  }
  const Fields settings = exportedFieldsOf(shown_);
  copyValues(isAnother ? settings : differingFields(settings, exportedFieldsOf(earlier)),
             exportedFieldsOf(edited_));
  editors_.showValues();
  if (isAnother || shown_.run != earlier.run || shown_.tuningRecords != earlier.tuningRecords) {
    showRuns({}, shown_.run);
    readRuns();
  }
  refresh();
}

void ExportForm::readRuns() {
  runsJob_.start(
      [file = document_.settings().tuningRecords](const JobContext&) {
        std::error_code absent;
        return fs::exists(file, absent) ? TuningRecords(file).runs() : std::vector<RunSummary>();
      },
      [this](const std::vector<RunSummary>& runs) { showRuns(runs, project().run); });
}

void ExportForm::showRuns(const std::vector<RunSummary>& runs, std::optional<int64_t> chosen) {
  run_->clear();
  run_->addItem(runs.empty() && !chosen ? tr("None yet") : tr("The best of all runs"));
  for (const RunSummary& run : runs) {
    QStringList facts{toQString(run.name.empty() ? run.costModel : run.name), toQString(fullTargetOf(run)),
                      tr("trials: %1").arg(QLocale().toString(run.trials))};
    if (run.tunedModelSeconds) {
      facts << formatDuration(*run.tunedModelSeconds);
    }
    run_->addItem(tr("Run %1").arg(run.id) + " · " + facts.join(" · "), qint64{run.id});
  }
  if (chosen && run_->findData(qint64{*chosen}) < 0) {
    run_->addItem(tr("Run %1").arg(*chosen), qint64{*chosen});
  }
  run_->setCurrentIndex(chosen ? run_->findData(qint64{*chosen}) : 0);
  run_->view()->setMinimumWidth(run_->view()->sizeHintForColumn(0));
}

Project ExportForm::project() const {
  Project project = document_.settings();
  project.target = edited_.target;
  project.library = edited_.library;
  project.run =
      run_->currentData().isValid() ? std::optional<int64_t>(run_->currentData().toLongLong()) : std::nullopt;
  return project;
}

ExportOptions ExportForm::options() const {
  ExportOptions output = output_;
  output.library = library_->path();
  if (output.library.has_filename() && !output.library.has_extension()) {
    output.library += ".so";
  }
  return output;
}

void ExportForm::refresh() {
  const ExportOptions output = options();
  QStringList names;
  for (const fs::path& file : {output.library, fs::path(output.library).replace_extension(".h"),
                               output.cExample ? cExamplePath(output.library) : "",
                               output.pythonLoader ? pythonLoaderPath(output.library) : "",
                               projectForCommand(project(), output.library, document_.inputFiles())}) {
    if (std::error_code absent; fs::is_regular_file(file, absent)) {
      names << pathText(file.filename());
    }
  }
  replacesFiles_ = !names.empty();
  replaced_->setText(replacesFiles_ ? tr("Exporting replaces %1.").arg(QLocale().createSeparatedList(names))
                                    : QString());
  setRole(replaced_, "muted");
  try {
    if (replacesFiles_) {
      requireExportable(project(), output, document_.inputFiles());
    }
  } catch (const UserError& refusal) {
    replacesFiles_ = false;
    replaced_->setText(toQString(refusal.what()));
    setRole(replaced_, "complaint");
  }
  emit changed();
}

void requireExportable(const Project& project, const ExportOptions& output, const InputFiles& inputs) {
  requireExportable(output, inputs);
  if (const fs::path file = projectForCommand(project, output.library, inputs); !file.empty()) {
    requireReplaceable(file, FileKind::Project, inputs);
    contentsForCommand(project, file);  // The work in it must be readable to be kept.
  }
}

}  // namespace hone
