#pragma once

#include "measure/measurer.h"
#include "store/dataset_file.h"

namespace hone {

inline constexpr int kSequencesPerProgram = 32;

// The program of this number, with its baseline and up to kSequencesPerProgram different, legal schedules.
// None is measured yet.
DatasetProgram drawProgram(const DatasetSettings& settings, int64_t number);

// Checks and times each sample, and drops those that fail or hang.
void measureProgram(DatasetProgram& program, Measurer& measurer);

}  // namespace hone
