#pragma once

#include <QObject>
#include <memory>

#include "views/common/job.h"

namespace hone {

class Document;
struct Profile;

// Each kernel's measured time.
class Profiler : public QObject {
  Q_OBJECT

 public:
  explicit Profiler(const Document& document) : document_(document) {}

  // Null until measured, and again once the model, the target, the threads or a schedule changes.
  const std::shared_ptr<const Profile>& profile() const { return profile_; }
  bool canMeasure() const;  // Document::activityChanged() tells of a change.
  void measure();           // Does nothing unless it can.
  Job& job() { return job_; }

  void drop();
  // For the document, when its model is replaced. It signals the change once views know of the new model.
  void dropQuietly() { profile_ = nullptr; }

 signals:
  void changed();

 private:
  const Document& document_;
  std::shared_ptr<const Profile> profile_;
  Job job_;
};

}  // namespace hone
