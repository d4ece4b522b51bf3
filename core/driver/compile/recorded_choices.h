#pragma once

#include <map>
#include <string>

#include "driver/compile/compile_options.h"
#include "driver/model/model.h"
#include "store/rows.h"

namespace hone {

using ChoiceRecords = std::map<std::string, ChoiceTrialRow>;  // By site.

// Those that suit the options' target, threads and run. There are none if the database cannot be read, which
// choosing the schedules reports.
ChoiceRecords choiceRecordsFor(const CompileOptions& options);
// A trial that lost leaves the site to its default, which may depend on other answers.
void noteOutcome(const ChoiceTrialRow& trial, ChoiceOverrides& answers);
ChoiceOverrides answersIn(const ChoiceRecords& records);
// By answer. Empty if the site was not timed.
std::map<std::string, double> secondsOfAnswers(const ChoiceRecords& records, const std::string& site);

// The model with these recorded answers, but for any that would take away a kernel which has a schedule of
// the user's own in `options`.
Model withRecordedChoices(const Model& model, ChoiceOverrides recorded, const CompileOptions& options,
                          const Progress& progress);

}  // namespace hone
