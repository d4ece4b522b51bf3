#pragma once

#include "driver/project/project_json.h"

// The versions of the project format. No other code knows of any but the newest.
namespace hone::project_json {

// The fields of a project of any format, as the newest has them. Throws UserError if it is no project, or is
// a newer Hone's.
Json migrated(Json project);

Json withNewestFormat(const Json& fields);

}  // namespace hone::project_json
