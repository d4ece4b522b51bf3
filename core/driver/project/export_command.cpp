#include "driver/project/export_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/options/field.h"
#include "driver/project/merge_work.h"
#include "driver/project/project_file.h"

namespace hone {
namespace {

namespace fs = std::filesystem;

std::string absoluteText(const fs::path& path) { return path.empty() ? "" : fs::absolute(path).string(); }

// Standing alone, a value that starts with a hyphen would be read as a flag.
std::string flagWith(std::string_view flag, const std::string& value) {
  return fmt::format(" {}{}{}", flag, value.starts_with('-') ? "=" : " ", shellWord(value));
}

std::string flagsFor(const Fields& changed) {
  using Kind = FieldMember::Kind;
  std::string flags;
  for (const Field& field : changed) {
    if (field.flag.empty()) {
      continue;
    }
    if (field.member.kind == Kind::Switch) {
      flags += fmt::format(" {}", field.flag);
    } else if (field.member.isList()) {
      for (const std::string& item : field.value().get<std::vector<std::string>>()) {
        flags += flagWith(field.flag, field.member.kind == Kind::Paths ? absoluteText(item) : item);
      }
    } else {
      flags +=
          flagWith(field.flag, field.member.kind == Kind::Path ? absoluteText(field.text()) : field.text());
    }
  }
  return flags;
}

}  // namespace

std::string shellWord(std::string_view text) {
  const auto isPlain = [](unsigned char c) {
    return c < 0x80 && (std::isalnum(c) != 0 ||
                        std::string_view("_-+.,/:@").find(static_cast<char>(c)) != std::string_view::npos);
  };
  if (!text.empty() && std::ranges::all_of(text, isPlain)) {
    return std::string(text);
  }
  std::string word = "'";
  for (char c : text) {
    word += c == '\'' ? R"('\'')" : std::string(1, c);
  }
  return word + "'";
}

fs::path projectForCommand(const Project& project, const fs::path& library, const InputFiles& inputs) {
  if (project.schedules.empty() && !project.opening.quantization.namesLayers()) {
    return {};
  }
  const auto named = [&](std::string_view suffix) {
    return library.parent_path() /
           fmt::format("{}_export{}{}", library.stem().string(), suffix, kProjectExtension);
  };
  const bool isInUse = std::ranges::any_of(inputs, [usual = named("")](const fs::path& input) {
    std::error_code absent;
    return fs::equivalent(usual, input, absent);
  });
  return named(isInUse ? "_2" : "");
}

Project contentsForCommand(Project project, const fs::path& file) {
  const Project earlier = fs::exists(file) && !fs::is_empty(file) ? readProject(file) : Project();
  project.work = earlier.work;
  setAsideSchedulesOf(earlier, project);
  return project;
}

std::string exportCommand(Project project, ExportOptions output, const InputFiles& inputs) {
  std::string command = "hone compile";
  if (const fs::path file = projectForCommand(project, output.library, inputs); !file.empty()) {
    command += flagWith("--project", absoluteText(file));
  } else {
    // A project may name records that no run has made yet, whereas the flag may not.
    if (std::error_code absent; !project.run && !fs::exists(project.tuningRecords, absent)) {
      project.tuningRecords.clear();
    }
    command += " " + shellWord(absoluteText(project.model)) + flagsFor(changedFieldsOf(project));
  }
  return command + flagWith("-o", absoluteText(output.library)) + flagsFor(changedFieldsOf(output));
}

}  // namespace hone
