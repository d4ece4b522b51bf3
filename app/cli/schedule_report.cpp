#include "app/cli/schedule_report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <span>

#include "codegen/targets.h"

namespace hone::cli {
namespace {

struct Words {
  const char* field;
  const char* phrase;
};

// In the order of ScheduleSource, and of PassedOver::Reason.
constexpr std::array<Words, 5> kSources = {{{"no_record", "with no record"},
                                            {"default_won", "where the default won"},
                                            {"record", "tuned and faster than the default"},
                                            {"user", "with your own schedule"},
                                            {"predicted", "predicted by a cost model, and not measured"}}};
constexpr std::array<Words, 6> kReasons = {{{"other_target", "for another target"},
                                            {"other_threads", "for another number of threads"},
                                            {"other_shapes", "for other shapes"},
                                            {"failed", "whose trials all failed"},
                                            {"no_longer_lowers", "that no longer lower"},
                                            {"too_large", "whose weights exceed the limit on size"}}};

const Words& wordsFor(ScheduleSource source) { return kSources.at(static_cast<size_t>(source)); }
const Words& wordsFor(PassedOver::Reason reason) { return kReasons.at(static_cast<size_t>(reason)); }

std::string someOf(const std::vector<std::string>& names) {
  constexpr size_t kShown = 3;
  const size_t shown = std::min(names.size(), kShown);
  return fmt::format("{}{}", fmt::join(std::span(names).first(shown), ", "),
                     shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
}

}  // namespace

Json describeSchedules(const Model& model, const std::vector<ChosenSchedule>& schedules) {
  Json list = Json::array();
  for (const ChosenSchedule& chosen : schedules) {
    Json passedOver = Json::array();
    for (const PassedOver& why : chosen.passedOver) {
      passedOver.push_back({{"reason", wordsFor(why.reason).field}, {"detail", why.detail}});
    }
    list.push_back({{"kernel", model.tasks[list.size()].name},
                    {"source", wordsFor(chosen.source).field},
                    {"device", chosen.device == Processor::Gpu ? "gpu" : "cpu"},
                    {"run", chosen.tuned ? Json(chosen.run) : Json()},
                    {"threads", chosen.tuned ? Json(chosen.threads) : Json()},
                    {"speedup", chosen.tuned ? Json(chosen.speedup) : Json()},
                    {"passed_over", passedOver}});
  }
  return list;
}

void printSchedules(const Model& model, const std::vector<ChosenSchedule>& schedules, int threads) {
  std::vector<std::string> counts;
  for (ScheduleSource source : {ScheduleSource::Record, ScheduleSource::DefaultWon, ScheduleSource::Predicted,
                                ScheduleSource::User, ScheduleSource::NoRecord}) {
    if (const auto count = std::ranges::count(schedules, source, &ChosenSchedule::source); count > 0) {
      counts.push_back(fmt::format("{} {}", count, wordsFor(source).phrase));
    }
  }
  if (!counts.empty()) {
    fmt::print("Kernels: {}.\n", fmt::join(counts, "; "));
  }

  const int wanted = threads == 0 ? usableCores() : threads;
  std::map<std::string, std::vector<std::string>> kernelsByNote;
  for (size_t i = 0; i < schedules.size(); ++i) {
    const ChosenSchedule& chosen = schedules[i];
    const auto note = [&](const std::string& text) { kernelsByNote[text].push_back(model.tasks[i].name); };
    if (chosen.source == ScheduleSource::NoRecord) {
      note("Not tuned");
    } else if (chosen.tuned && chosen.threads != wanted) {
      note(fmt::format("Tuned for --threads {}, the nearest to {}", chosen.threads, wanted));
    }
    for (const auto& [reason, detail] : chosen.passedOver) {
      // Each kernel's other shapes are its own, and would take a line each.
      note(fmt::format("Passed over records {}{}", wordsFor(reason).phrase,
                       reason == PassedOver::Reason::OtherShapes ? "" : fmt::format(" ({})", detail)));
    }
  }
  for (const auto& [note, kernels] : kernelsByNote) {
    fmt::print("{}: {}.\n", note, someOf(kernels));
  }
}

void printPartition(const Model& model, const std::vector<ChosenSchedule>& schedules, const Target& target) {
  if (!target.hasGpu()) {
    return;
  }
  std::map<GpuObstacle, std::vector<std::string>> onCpu;
  size_t onGpu = 0;
  for (size_t i = 0; i < schedules.size(); ++i) {
    if (schedules[i].device == Processor::Gpu) {
      ++onGpu;
    } else {
      onCpu[model.tasks[i].gpuObstacle].push_back(model.tasks[i].name);
    }
  }
  fmt::print("{} of {} kernels run on the GPU.\n", onGpu, schedules.size());
  for (const auto& [obstacle, kernels] : onCpu) {
    fmt::print("On the CPU, as {}: {}.{}\n",
               obstacle == GpuObstacle::None ? "its schedule is for one" : describe(obstacle),
               someOf(kernels),
               obstacle == GpuObstacle::OpenShape ? " --input-shapes fixes those of the inputs." : "");
  }
  if (target.gpu.api == GpuApi::Cuda) {
    fmt::print(
        "Hone's CUDA back end has not yet run on hardware: compile with --check where there is a GPU.\n");
  }
}

}  // namespace hone::cli
