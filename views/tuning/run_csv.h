#pragma once

#include <string>

namespace hone {

struct RunSet;

std::string trialsAsCsv(const RunSet& set);
std::string summaryAsCsv(const RunSet& set);  // A row for each group of runs, with medians and ranges.

}  // namespace hone
