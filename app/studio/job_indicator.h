#pragma once

#include <QWidget>

namespace hone {

class Job;

// A job's progress and its cancel button, for the status bar. It shows only while the job runs.
class JobIndicator : public QWidget {
  Q_OBJECT

 public:
  JobIndicator(const char* id, Job& job, const QString& activity);
};

}  // namespace hone
