#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "plan/plan.h"
#include "support/progress.h"
#include "target/target.h"

namespace hone {

struct CodeCache;

// Sees the finished library before it takes its name, and may throw to keep it from doing so.
using LibraryReview = std::function<void(const std::filesystem::path& finished)>;

// Writes the library and its header. Both are finished before either replaces an earlier file.
void exportLibrary(const Plan& plan, const Target& target, const std::string& prefix,
                   const std::filesystem::path& library, const std::filesystem::path& header,
                   const Progress& progress, const LibraryReview& review = {}, const std::string& soname = {},
                   CodeCache* earlier = nullptr);

}  // namespace hone
