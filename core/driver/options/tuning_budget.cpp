#include "driver/options/tuning_budget.h"

#include "driver/options/field.h"

namespace hone {

Fields fieldsOf(TuningBudget& budget) {
  return {
      {.name = "seconds",
       .member = &budget.seconds,
       .flag = "--time",
       .valueName = "SECONDS",
       .help = Field::tr("Stop after this many seconds. With no limit on time or trials, a run stops once "
                         "little is left, within five minutes"),
       .label = Field::tr("Seconds"),
       .unset = Field::tr("No limit"),
       .range = Field::kPositive,
       .inRun = Field::InRun::Changeable},
      {.name = "trials",
       .member = &budget.trials,
       .flag = "--trials",
       .valueName = "N",
       .help = Field::tr("Stop after this many trials, across the model"),
       .label = Field::tr("Trials"),
       .unset = Field::tr("No limit"),
       .range = {.least = 1},
       .inRun = Field::InRun::Changeable},
      {.name = "early_stopping",
       .member = &budget.earlyStopping,
       .flag = "--early-stopping",
       .valueName = "N",
       .help = Field::tr("Leave a kernel after this many trials without a gain"),
       .label = Field::tr("Early stop"),
       .unset = Field::tr("Never"),
       .range = {.least = 1},
       .inRun = Field::InRun::Changeable},
  };
}

}  // namespace hone
