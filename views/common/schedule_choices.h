#pragma once

#include <QObject>
#include <vector>

#include "driver/compile/recorded_choices.h"
#include "driver/project/project.h"
#include "views/common/job.h"

namespace hone {

class Document;

// The schedule that an export would use for each task, chosen in the background, and the warnings about the
// user's schedules and drafts that fit no kernel. It is the document's; views use Document::schedules().
class ScheduleChoices : public QObject {
  Q_OBJECT

 public:
  explicit ScheduleChoices(Document& document);

  const std::vector<ChosenSchedule>& chosen() const { return chosen_; }
  const std::vector<UnfitSchedule>& unfit() const { return unfit_; }

  const ChoiceRecords& choiceRecords() const { return choiceRecords_; }

  void refresh();  // Chooses them again, for the document's model and settings.
  void cancel() { job_.cancel(); }
  void clear();
  // A schedule that was edited since the settings were `earlier` counts as fit until refresh() ends.
  void forgiveEditsSince(const Project& earlier);
  void warnOfDraftsWithNoKernel();

 signals:
  void changed();

 private:
  struct Outcome;

  static Outcome chooseOrFallBack(const Model& model, const Project& settings);
  void adopt(const Outcome& outcome);
  void followRecordedGraph();

  Document& document_;
  std::vector<ChosenSchedule> chosen_;
  std::vector<UnfitSchedule> unfit_;
  ChoiceRecords choiceRecords_;
  bool wantsOtherGraph_ = false;  // The records now answer some choice otherwise than the model does.
  Job job_;
};

}  // namespace hone
