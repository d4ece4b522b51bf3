#pragma once

#include <string>

#include "app/cli/report.h"
#include "store/rows.h"

namespace hone::cli {

// What `hone runs` and `hone compare` share.

Json describeRun(const RunSummary& run);

// Prints a list of objects that have the fields of `example`. A nested object's fields are columns of their
// own, named OUTER_INNER; `options` is one cell of JSON, since its fields vary. Lists are left out.
void printCsv(const Json& example, const Json& rows);

// With spaces for its control characters, so that it keeps to its cell of a table.
std::string onOneLine(std::string text);

}  // namespace hone::cli
