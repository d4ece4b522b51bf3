#include "driver/verify/result_check.h"

#include <algorithm>
#include <functional>

#include "driver/verify/verify_steps.h"
#include "kernel/rounding.h"
#include "support/error.h"

namespace hone {
namespace {

// Of the norm of an output, in a model that never rounds to 16 bits.
constexpr double kMaxRelativeError = 1e-4;

}  // namespace

ResultCheck::ResultCheck(Library& untuned, std::span<const Tensor> inputs)
    : inputs_(inputs), expected_(untuned.run(inputs)) {}

ResultCheck::Verdict ResultCheck::judge(const Model& model, Library& library,
                                        const Progress& progress) const {
  double error = 0;
  for (size_t i = 0; const Tensor& actual : library.run(inputs_)) {
    error = std::max(error, relativeError(actual, expected_[i++]));
  }
  const Tolerance tolerance = toleranceFor(model);
  return {error, error <= (tolerance.relative > kFloatTolerance ? tolerance.relative : kMaxRelativeError) ||
                     verifyEachKernel(model, library, inputs_, tolerance, progress).value().agrees()};
}

// By halves, so that one doubtful schedule among many takes few compilations to find.
std::set<std::string> ResultCheck::findDoubtful(const Model& model, const CompileOptions& options,
                                                const Progress& progress) const {
  using Group = std::span<const std::pair<std::string, Schedule>>;
  CompileOptions accepted = options;
  accepted.schedules.clear();
  const auto tryToAccept = [&](Group group) {
    CompileOptions tried = accepted;
    tried.schedules.insert(group.begin(), group.end());
    Library library = loadCompiled(model, tried, progress);
    const bool isAccepted = judge(model, library, progress).isAccepted;
    if (isAccepted) {
      accepted = std::move(tried);
    }
    return isAccepted;
  };
  std::set<std::string> doubtful;
  // `failing` is known to fail beside those accepted so far. So if its first half passes, the rest need no
  // trial.
  const std::function<void(Group)> narrow = [&](Group failing) {
    if (failing.size() == 1) {
      doubtful.insert(failing[0].first);
      return;
    }
    const Group first = failing.first(failing.size() / 2);
    const Group second = failing.subspan(first.size());
    if (tryToAccept(first)) {
      narrow(second);
      return;
    }
    narrow(first);
    if (!tryToAccept(second)) {
      narrow(second);
    }
  };
  expect(!options.schedules.empty(), "a library that is not accepted has a schedule of its own");
  narrow(std::vector<Group::value_type>(options.schedules.begin(), options.schedules.end()));
  return doubtful;
}

}  // namespace hone
