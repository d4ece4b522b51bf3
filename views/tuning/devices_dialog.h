#pragma once

#include "views/run/job_dialog.h"

class QListWidget;
class QListWidgetItem;

namespace hone {

// The commands of the devices that tuning measures on. With none, it measures on this machine.
std::vector<std::string> runnersInUse();

// The user's runners: which are in use, and a test of each one's connection.
class DevicesDialog : public JobDialog {
  Q_OBJECT

 public:
  DevicesDialog(Document& document, QWidget* parent);

 private:
  void start() override;
  QListWidgetItem* addDevice(const QString& command, bool isInUse);
  void save() const;
  void exportProgram();

  QListWidget* devices_;
  QLabel* answers_;
};

}  // namespace hone
