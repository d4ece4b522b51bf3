#pragma once

#include "app/cli/report.h"
#include "driver/compile/export.h"

// The part of `hone compile` that goes beyond the library and its header.
namespace hone::cli {

Json withExportFields(Json result, const ExportReport& report);
void printExport(const ExportReport& report);

}  // namespace hone::cli
