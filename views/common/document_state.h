#pragma once

#include "views/common/document.h"
#include "views/common/schedule_choices.h"

namespace hone {

// Private to the document*.cpp files.
struct Document::State {
  // What an opened file brings. A preview keeps the earlier one, to go back to.
  struct Opened {
    ModelPtr model;
    Project settings;
    Target target;
    ModelPtr drawn;
  };

  State(Document& owner, std::filesystem::path workerPath) : self(owner), worker(std::move(workerPath)) {}

  void startOpening(const Project& project, bool isAnotherFile);
  void showPreview(Opened opened);
  void adopt(Opened opened);
  void abandonOpening();
  void replace(Opened opened, ModelPtr newPreview);
  void cancelModelJobs();

  Document& self;
  std::filesystem::path worker;

  ModelPtr model;
  ModelPtr preview;
  ModelPtr drawn;
  Project settings;
  Target target;
  QString projectFile;
  Project request;
  Project openedWith;  // The settings that `model`, or a preview that stays, came from.
  Opened beforePreview;
  bool restoring = false;

  Job openJob{Job::Overlap::Allowed};

  Messages messages;
  LinkedSelection selection{self};
  ScheduleChoices schedules{self};
  Profiler profiler{self};
  JobTracker jobs{messages};  // Last, so that it is gone before the jobs above signal their end.
};

}  // namespace hone
