#pragma once

#include "views/common/field_editors.h"
#include "views/run/job_dialog.h"
#include "views/run/precision_layers_model.h"
#include "views/run/sample_row.h"

namespace hone {

class PrecisionCurve;

// Measures builds of lower precision against their error, and gives the document the plan of the chosen one.
class PrecisionDialog : public JobDialog {
  Q_OBJECT

 public:
  PrecisionDialog(Document& document, QWidget* parent);

 private:
  QWidget* makeForm();
  QWidget* makeResults();
  void start() override;
  void editWork(const std::function<void(PrecisionWork&)>& edit);
  void showWork();
  void showState();
  QString describeChoice() const;
  LayerPrecisions chosenPrecisions() const;  // The chosen build's, with the user's own choices.
  void usePlan(const QuantizationPlan& plan);

  PrecisionOptions options_;
  FieldEditors editors_;
  SampleRow samples_;
  PrecisionLayersModel layers_;
  PrecisionCurve* curve_;
  QLabel* state_;
  QLabel* summary_;
  QPushButton* useFloat_;
  QPushButton* apply_;
};

}  // namespace hone
