#pragma once

#include <memory>

#include "views/run/job_dialog.h"

namespace hone {

class ModelRunner;
class RunForm;
class RunResults;

// Runs the model as an export would compile it, times it and checks its outputs.
class RunDialog : public JobDialog {
  Q_OBJECT

 public:
  RunDialog(Document& document, QWidget* parent);

 private:
  void start() override;
  void chooseWhereToSave();

  RunForm* form_;
  RunResults* results_;
  std::shared_ptr<ModelRunner> runner_;  // Null until a run, and again once what it compiled is out of date.
  std::vector<Tensor> outputs_;
  Job saveJob_{Job::Overlap::Allowed};
};

void showRunDialog(Document& document, QWidget* parent);

}  // namespace hone
