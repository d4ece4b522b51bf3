#pragma once

#include <QWidget>

#include "driver/tune.h"

class QComboBox;
class QLineEdit;
class QSpinBox;

namespace hone {

// The settings of a tuning run.
class TuningForm : public QWidget {
  Q_OBJECT

 public:
  TuningForm();

  // All but the target.
  TuneOptions options() const;
  void setRecordsFile(const QString& file);

 signals:
  void recordsFileChosen(const QString& file);  // Empty asks for the default.
  void threadsChosen(int threads);

 private:
  QLayout* makeBudgetRow();
  QLayout* makeRecordsRow();
  void browseForRecords();

  QComboBox* costModel_;
  QComboBox* budgetKind_;
  QSpinBox* seconds_;
  QSpinBox* trials_;
  QSpinBox* threads_;
  QLineEdit* records_;
};

}  // namespace hone
