#pragma once

#include "support/progress.h"

namespace hone {

// For a part of a job: its own 0 to 1 is reported as `from` to `to`.
inline Progress partOf(const Progress& whole, double from, double to) {
  return {whole.stop, [whole, from, to](std::string_view activity, double fraction) {
            whole.update(activity, from + (to - from) * fraction);
          }};
}

}  // namespace hone
