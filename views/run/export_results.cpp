#include "views/run/export_results.h"

#include <QGridLayout>
#include <QLabel>

#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/run/result_widgets.h"

namespace hone {
namespace {

QString joined(const std::vector<std::string>& words) {
  QStringList list;
  for (const std::string& word : words) {
    list << toQString(word);
  }
  return list.join(", ");
}

}  // namespace

ExportResults::ExportResults(Document& document)
    : verdict_(new Verdict(document, "exportVerdict")),
      facts_(new QWidget),
      size_(new ResultFigure("exportSize", tr("Size"))),
      latency_(new ResultFigure("exportLatency", tr("Expected latency"))),
      kernels_(new ResultFigure("exportKernels", tr("Kernels tuned"))),
      features_(makeParagraph("exportFeatures")),
      system_(makeParagraph("exportSystem")),
      files_(makeParagraph("exportFiles")) {
  setAttribute(Qt::WA_StyledBackground);
  auto* figures = new QHBoxLayout;
  figures->setContentsMargins(0, 0, 0, 8);
  for (ResultFigure* figure : {size_, latency_, kernels_}) {
    figures->addWidget(figure, 1);
  }
  auto* rows = new QGridLayout(facts_);
  rows->setContentsMargins({});
  rows->setHorizontalSpacing(14);
  rows->setColumnStretch(1, 1);
  rows->addLayout(figures, 0, 0, 1, 2);
  for (const auto& [caption, value] : {std::pair(tr("CPU features"), features_),
                                       std::pair(tr("System"), system_), std::pair(tr("Files"), files_)}) {
    const int row = rows->rowCount();
    rows->addWidget(makeLabel(caption, "muted"), row, 0, Qt::AlignTop);
    rows->addWidget(value, row, 1);
    value->setAlignment(Qt::AlignTop);
  }

  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(14, 12, 14, 8);
  column->setSpacing(12);
  column->addWidget(verdict_);
  column->addWidget(facts_);
  column->addStretch();
}

void ExportResults::showReport(const ExportReport& report, bool checkWasAsked,
                               const std::filesystem::path& project) {
  const CompileReport& compiled = report.compiled;
  if (report.verification) {
    verdict_->showAgreement(tr("Exported. It agrees with the unoptimised graph"), *report.verification);
  } else {
    verdict_->showNotice(tr("Exported without a check"),
                         checkWasAsked ? tr("This machine cannot run the target.") : QString());
  }
  const QString working = formatBytes(compiled.arenaBytes);
  size_->setValue(
      formatBytes(compiled.libraryBytes),
      compiled.preparedBytes == 0
          ? tr("%1 working memory").arg(working)
          : tr("%1 working memory\n%2 prepared weights").arg(working, formatBytes(compiled.preparedBytes)));
  if (report.time) {
    latency_->setValue(formatDuration(report.time->median),
                       tr("Here, threads: %1").arg(QLocale().toString(report.threads)));
  } else {
    latency_->setValue({}, tr("Not measured"));
  }
  QStringList unmeasured;
  for (const auto& [source, text] : {std::pair(ScheduleSource::User, tr("Edited: %1")),
                                     {ScheduleSource::Predicted, tr("Predicted: %1")}}) {
    if (const qint64 count = std::ranges::count(compiled.schedules, source, &ChosenSchedule::source)) {
      unmeasured << text.arg(QLocale().toString(count));
    }
  }
  kernels_->setValue(QLocale().toString(compiled.tunedKernels) + " / " + QLocale().toString(compiled.kernels),
                     unmeasured.join(", "));
  features_->setText(report.cpuFeatures.empty() ? tr("Only the architecture's base")
                                                : joined(report.cpuFeatures));
  system_->setText(
      tr("glibc %1 or later (%2)").arg(toQString(report.needs.glibc), joined(report.needs.libraries)));
  QStringList names;
  for (const auto& file :
       {compiled.library, compiled.header, report.cExample, report.pythonLoader, project}) {
    if (!file.empty()) {
      names << pathText(file.filename());
    }
  }
  for (const std::filesystem::path& copy : report.keptFiles) {
    names << describeKept(copy);
  }
  files_->setText(names.join('\n'));
  facts_->show();
}

QString ExportResults::describeKept(const std::filesystem::path& copy) {
  return tr("The earlier %1 may have been edited, so it was kept as %2")
      .arg(pathText(copy.stem()), pathText(copy.filename()));
}

void ExportResults::showRefusal(const Divergence& divergence) {
  verdict_->showDivergence(tr("Not exported: it differs from the unoptimised graph"), divergence);
  facts_->hide();
}

}  // namespace hone
