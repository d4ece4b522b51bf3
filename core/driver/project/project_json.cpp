#include "driver/project/project_json.h"

#include <fmt/format.h>

#include <algorithm>

#include "driver/options/json_file.h"
#include "support/error.h"

namespace hone::project_json {
namespace {

namespace fs = std::filesystem;

// A file that is further away, such as an installed sample, is unlikely to move with the project.
constexpr int kMostLevelsUp = 2;

std::string storedPath(const fs::path& file, const fs::path& folder) {
  if (folder.empty() || file.empty()) {
    return file.string();
  }
  const fs::path base = realFolder(folder);
  const fs::path relative = (realFolder(file.parent_path()) / file.filename()).lexically_relative(base);
  const auto levelsUp = std::ranges::count(relative, fs::path(".."));
  const bool climbsToRoot = levelsUp == std::distance(base.begin(), base.end()) - 1;
  return (levelsUp > kMostLevelsUp || climbsToRoot ? fs::absolute(file) : relative).string();
}

std::string readPath(const fs::path& path, const fs::path& folder) {
  return (path.empty() || path.is_absolute() ? path : (realFolder(folder) / path).lexically_normal())
      .string();
}

// The field's value, with `change` applied to each path in it.
Json withPaths(const Field& field, const Json& value, const fs::path& folder,
               std::string (*change)(const fs::path& file, const fs::path& folder)) {
  if (field.member.kind != FieldMember::Kind::Paths) {
    return field.member.kind == FieldMember::Kind::Path ? Json(change(value.get<std::string>(), folder))
                                                        : value;
  }
  Json list = Json::array();
  for (const std::string& file : value.get<std::vector<std::string>>()) {
    list.push_back(change(file, folder));
  }
  return list;
}

}  // namespace

// ".." means something else beyond a symbolic link, so both ends are resolved.
fs::path realFolder(const fs::path& folder) {
  std::error_code unreadable;
  const fs::path absolute = fs::absolute(folder.empty() ? "." : folder);
  const fs::path real = fs::weakly_canonical(absolute, unreadable);
  return unreadable ? absolute : real;
}

Json writeFields(const Fields& fields, const fs::path& folder) {
  Json object = Json::object();
  for (const Field& field : fields) {
    Json& value = object[std::string(field.name)];
    if (!field.nested.empty()) {
      value = writeFields(field.nested, folder);
    } else {
      value = withPaths(field, field.value(), folder, storedPath);
    }
  }
  return object;
}

void readFields(const Fields& fields, const Json& object, const fs::path& folder) {
  readEachKey(object, [&](const std::string& key, const Json& value) {
    const auto field = std::ranges::find(fields, key, &Field::name);
    if (field == fields.end()) {
      throw UserError("a project has no such field");
    }
    if (!field->nested.empty()) {
      readFields(field->nested, value, folder);
    } else {
      field->setValue(withPaths(*field, value, folder, readPath));
    }
  });
}

void readEachKey(const Json& object,
                 const std::function<void(const std::string& key, const Json& value)>& read) {
  if (!object.is_object()) {
    throw UserError("it must be an object, in braces");
  }
  for (const auto& item : object.items()) {
    try {
      read(item.key(), item.value());
    } catch (const Json::exception& error) {
      throw UserError("\"{}\": {}", item.key(), reasonOf(error));
    } catch (const UserError& error) {
      throw UserError("\"{}\": {}", item.key(), error.what());
    }
  }
}

Json linesOf(std::string_view text) {
  Json lines = Json::array();
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find('\n', start), text.size());
    lines.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return lines;
}

std::string textOfLines(const Json& lines) {
  return fmt::to_string(fmt::join(lines.get<std::vector<std::string>>(), "\n"));
}

}  // namespace hone::project_json
