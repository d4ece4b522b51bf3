#include "views/common/profiler.h"

#include <utility>

#include "codegen/targets.h"
#include "driver/inspect/profile.h"
#include "views/common/document.h"

namespace hone {

bool Profiler::canMeasure() const { return document_.canStartTiming() && hostCanRun(document_.target()); }

void Profiler::measure() {
  if (!canMeasure()) {
    return;
  }
  job_.start(
      [model = document_.model(), settings = document_.settings()](const JobContext& job) {
        const CompileOptions options = compileOptionsOf(settings, findUnfitSchedules(settings, *model));
        return std::make_shared<const Profile>(profileModel(*model, options, job.progress));
      },
      [this](std::shared_ptr<const Profile> measured) {
        profile_ = std::move(measured);
        emit changed();
      });
}

void Profiler::drop() {
  job_.cancel();
  if (std::exchange(profile_, nullptr)) {
    emit changed();
  }
}

}  // namespace hone
