#pragma once

#include <QMenu>
#include <memory>

#include "views/common/job.h"

namespace hone {

class Chart;
class Document;
struct RunSet;

// Saves the runs that are shown as CSV, and their charts as PNG.
class ExportMenu : public QMenu {
  Q_OBJECT

 public:
  ExportMenu(Document& document, QWidget* parent);

  void addChart(Chart* chart, const QString& title);  // It gets a context menu too.
  void setRuns(std::shared_ptr<const RunSet> set);

 private:
  void exportCsv(const QString& name, std::string (*write)(const RunSet&));
  void exportChart(const Chart& chart);
  void askAndSave(const QString& name, const QString& filter, std::function<std::string()> contents);

  Document& document_;
  std::shared_ptr<const RunSet> set_;
  QAction* trials_;
  QAction* summary_;
  QList<std::pair<QAction*, Chart*>> charts_;
};

}  // namespace hone
