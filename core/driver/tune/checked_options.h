#pragma once

#include <functional>

#include "driver/tune/tune_options.h"

namespace hone {

// With the default limit, the number of threads and what the runners report filled in. Throws UserError on a
// value out of range, and on options that do not go together.
TuneOptions checkedOptions(TuneOptions options, const std::function<bool()>& shouldStop = {});

}  // namespace hone
