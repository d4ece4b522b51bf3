#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

// Hone's small files of JSON, which people may edit. `kind` is what messages call one, as in "project".
namespace hone {

// Both throw UserError.
nlohmann::ordered_json parseJson(std::string_view text, std::string_view kind);
std::string jsonText(const nlohmann::ordered_json& json);

// Gives `read` the file's text. Every UserError names the file.
void readSmallFile(const std::filesystem::path& file, std::string_view kind,
                   const std::function<void(std::string_view text)>& read);
// Throws UserError if readSmallFile would refuse a file that holds `text`. `remedy` says what to do.
void requireSmall(std::string_view text, const std::filesystem::path& file, std::string_view remedy);

std::string_view reasonOf(const nlohmann::json::exception& error);

}  // namespace hone
