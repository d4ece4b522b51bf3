#pragma once

#include "store/sqlite.h"

// The versions of the tuning database's tables. No other code knows of any but the newest.
namespace hone {

// Throws UserError if this Hone does not read the database's version.
void requireKnownVersion(const SqlConnection& connection);
bool isOfNewestVersion(const SqlConnection& connection);

// Brings the tables of any known version, or of an empty database, up to the newest.
void migrate(const SqlConnection& connection);

}  // namespace hone
