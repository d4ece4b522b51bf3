#include "driver/options/precision_options.h"

#include "driver/options/field.h"
#include "driver/precision/plan_file.h"

namespace hone {

Fields fieldsOf(PrecisionOptions& options) {
  return {
      {.name = "max_error",
       .member = &options.maxError,
       .flag = "--max-error",
       .valueName = "E",
       .help =
           Field::tr("Lower the layers' precision as far as keeps each output within this relative error"),
       .label = Field::tr("Largest error"),
       .range = {.least = 0, .most = 1, .excludesLeast = true},
       .decimals = 5},
      {.name = "fixed_layers",
       .member = {[&] { return jsonOf(options.fixedLayers); },
                  [&](const FieldValue& json) { options.fixedLayers = precisionsOf(json); }}},
  };
}

}  // namespace hone
