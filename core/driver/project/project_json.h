#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "driver/options/field.h"

// How a project's values are written. Private to this folder. A `folder` is the project's, as in toText.
namespace hone::project_json {

using Json = FieldValue;

std::filesystem::path realFolder(const std::filesystem::path& folder);

// An object with a key for each field. In reading, a key may be missing, and an unknown one is a UserError.
Json writeFields(const Fields& fields, const std::filesystem::path& folder);
void readFields(const Fields& fields, const Json& object, const std::filesystem::path& folder);

// Every error of `read` becomes a UserError that names the key.
void readEachKey(const Json& object,
                 const std::function<void(const std::string& key, const Json& value)>& read);

// A text is a list of its lines, which a person can edit and compare.
Json linesOf(std::string_view text);
std::string textOfLines(const Json& lines);

}  // namespace hone::project_json
