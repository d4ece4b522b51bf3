#include "driver/options/json_file.h"

#include "support/error.h"
#include "support/files.h"

namespace hone {
namespace {

using Json = nlohmann::ordered_json;

constexpr uintmax_t kMostBytes = 4 << 20;
constexpr int kMostDepth = 8;  // Deeper values have no meaning here, and copying one would recurse.

}  // namespace

Json parseJson(std::string_view text, std::string_view kind) {
  const auto limitDepth = [kind](int depth, Json::parse_event_t, const Json&) {
    if (depth > kMostDepth) {
      throw UserError("this is not a Hone {}: it is nested too deeply", kind);
    }
    return true;
  };
  try {
    return Json::parse(text, limitDepth, /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    throw UserError("this is not a Hone {}: {}", kind, reasonOf(error));
  }
}

std::string jsonText(const Json& json) {
  try {
    return json.dump(2) + '\n';
  } catch (const Json::type_error&) {
    throw UserError("only names and paths that are UTF-8 can be saved; rename the file");
  }
}

void readSmallFile(const std::filesystem::path& file, std::string_view kind,
                   const std::function<void(std::string_view text)>& read) {
  if (std::error_code absent; std::filesystem::file_size(file, absent) > kMostBytes && !absent) {
    throw UserError("{}: this is not a Hone {}: it is larger than {} MB", file.string(), kind,
                    kMostBytes >> 20);
  }
  const std::string text = readFile(file);
  try {
    read(text);
  } catch (const Json::exception& error) {
    throw UserError("{}: this is not a Hone {}: {}", file.string(), kind, reasonOf(error));
  } catch (const UserError& error) {
    throw UserError("{}: {}", file.string(), error.what());
  }
}

void requireSmall(std::string_view text, const std::filesystem::path& file, std::string_view remedy) {
  if (text.size() > kMostBytes) {
    throw UserError("{} would be larger than {} MB, and could not be opened; {}", file.string(),
                    kMostBytes >> 20, remedy);
  }
}

// Without the library's "[json.exception.type_error.302] ".
std::string_view reasonOf(const Json::exception& error) {
  const std::string_view text = error.what();
  return text.substr(text.find(' ') + 1);
}

}  // namespace hone
