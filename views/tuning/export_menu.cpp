#include "views/tuning/export_menu.h"

#include <QBuffer>

#include "support/replace_file.h"
#include "views/common/document.h"
#include "views/common/file_dialog.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/tuning/chart/chart.h"
#include "views/tuning/run_csv.h"
#include "views/tuning/run_set.h"

namespace hone {

ExportMenu::ExportMenu(Document& document, QWidget* parent)
    : QMenu(tr("&Export Results"), parent),
      document_(document),
      trials_(makeAction(this, "exportTrials", tr("&Trials as CSV…"))),
      summary_(makeAction(this, "exportSummary", tr("&Summary as CSV…"))) {
  setObjectName("exportResultsMenu");
  addActions({trials_, summary_});
  addSeparator();
  connect(trials_, &QAction::triggered, this, [this] { exportCsv("trials", trialsAsCsv); });
  connect(summary_, &QAction::triggered, this, [this] { exportCsv("summary", summaryAsCsv); });
}

void ExportMenu::addChart(Chart* chart, const QString& title) {
  QAction* save = addAction(tr("%1 as PNG…").arg(title), this, [this, chart] { exportChart(*chart); });
  save->setObjectName(chart->objectName() + "Export");
  auto* showAll = new QAction(tr("Show All"), chart);
  connect(showAll, &QAction::triggered, chart, &Chart::showAll);
  chart->addActions({showAll, save});
  chart->setContextMenuPolicy(Qt::ActionsContextMenu);
  charts_.append({save, chart});
}

void ExportMenu::setRuns(std::shared_ptr<const RunSet> set) {
  set_ = std::move(set);
  trials_->setEnabled(!set_->trials.empty());
  summary_->setEnabled(!set_->comparison.groups.empty());
  for (const auto& [action, chart] : charts_) {
    action->setEnabled(!chart->figure().isEmpty());
  }
}

// The shown set may be growing, so the stored one is what is written.
void ExportMenu::exportCsv(const QString& name, std::string (*write)(const RunSet&)) {
  askAndSave(name + ".csv", tr("CSV files (*.csv)"),
             [write, database = set_->database, runs = set_->ids(), model = document_.model()] {
               return write(readRunSet(database, runs, *model));
             });
}

void ExportMenu::exportChart(const Chart& chart) {
  askAndSave(chart.objectName().remove("Chart") + ".png", tr("PNG images (*.png)"),
             [image = chart.toImage()] {
               QBuffer png;
               image.save(&png, "PNG");
               return png.data().toStdString();
             });
}

void ExportMenu::askAndSave(const QString& name, const QString& filter,
                            std::function<std::string()> contents) {
  const QFileInfo model(document_.file());
  QFileDialog* dialog = makeSaveDialog(parentWidget(), tr("Export Results"),
                                       model.dir().filePath(model.completeBaseName() + '-' + name), filter);
  connect(
      dialog, &QFileDialog::fileSelected, this, [this, contents = std::move(contents)](const QString& file) {
        // A job for each file, since a later one must not cancel it.
        auto* job = new Job;
        job->setParent(this);
        connect(job, &Job::failed, this, [this, job](const Problem& problem) {
          document_.messages().report(tr("Could not export the results"), problem);
          job->deleteLater();
        });
        job->start(
            [contents, path = toPath(file), inputs = document_.inputFiles()](const JobContext& /*context*/) {
              replaceFile(path, contents(), inputs);
              return true;
            },
            [this, job, file](bool /*done*/) {
              document_.messages().announce(tr("Exported the results"), file);
              job->deleteLater();
            });
      });
  present(dialog);
}

}  // namespace hone
