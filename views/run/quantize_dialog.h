#pragma once

#include "views/common/field_editors.h"
#include "views/run/job_dialog.h"
#include "views/run/layers_model.h"
#include "views/run/sample_row.h"

namespace hone {

// Calibrates the model, reports what int8 does for each layer, and gives the document the chosen plan.
class QuantizeDialog : public JobDialog {
  Q_OBJECT

 public:
  QuantizeDialog(Document& document, QWidget* parent);

 private:
  QWidget* makeForm();
  QWidget* makeResults();
  void start() override;
  void showWork();
  void followEdit();
  void offerPercentile();
  void keepReport(QuantizationReport report, const std::string& fingerprint);
  void usePlan(const QuantizationPlan& plan);
  void showState();

  QuantizeOptions options_;
  FieldEditors editors_;
  SampleRow samples_;
  QLabel* state_;
  QPushButton* useFloat_;
  QLabel* summary_;
  QPushButton* apply_;
  LayersModel layers_;
};

}  // namespace hone
