#include "driver/tune/graph_search.h"

#include <algorithm>
#include <array>

#include "codegen/targets.h"
#include "cost/analysis/first_estimate.h"
#include "driver/compile/recorded_choices.h"
#include "driver/compile/task_sketches.h"
#include "driver/model/branch_choice.h"
#include "support/log.h"
#include "support/parallel.h"
#include "support/require.h"

namespace hone {
namespace {

constexpr Logger kLog("tune");

// Of a region's time. Two builds of one kernel may differ by nearly as much.
constexpr double kMarginToWin = 0.03;
constexpr double kLeastShareOfModel = 0.003;
constexpr double kLosingRatio = 1.01;  // Of the whole model.
constexpr int kMostRefills = 2;

// These wait for the other sites. The first must be timed alone, and the defaults of the others seldom lose.
constexpr auto kLateKinds = std::to_array<std::string_view>({kBranchesSite, "tail", "layout"});

ptrdiff_t tierOf(const Change& change) {
  const auto* late = std::ranges::find(kLateKinds, kindOfSite(change.name));
  return late == kLateKinds.end() ? -1 : late - kLateKinds.begin();
}

// What the kernels' default schedules are thought to take.
class Estimates {
 public:
  explicit Estimates(const ModelBench& bench) : bench_(bench) {}

  void learn(std::span<const ModelCall> calls, const Regions& regions, size_t side) {
    std::vector<std::pair<const Task*, double*>> missing;
    for (const Region& region : regions.changed) {
      for (const size_t call : region.calls[side]) {
        if (const auto [entry, isNew] = cycles_.try_emplace(calls[call].code);
            isNew && calls[call].task != nullptr) {
          missing.emplace_back(calls[call].task, &entry->second);
        }
      }
    }
    const Target& target = bench_.options().target;
    forEachInParallel(missing.size(), usableCores(), [&](size_t i) {
      bench_.progress().update("Estimating", 0);
      const Task& task = *missing[i].first;
      const Features features =
          extractFeatures(loopsToEstimate(*task.kernel, defaultScheduleOf(task, target), target),
                          {target, bench_.options().threads, task.flops});
      *missing[i].second = features.rows() == 0 ? 0 : estimatedCyclesOf(features);
    });
  }

  double cyclesOf(std::span<const ModelCall> calls, const std::vector<size_t>& some) const {
    double cycles = 0;
    for (const size_t call : some) {
      cycles += cycles_.at(calls[call].code) * static_cast<double>(calls[call].repeats);
    }
    return cycles;
  }

 private:
  const ModelBench& bench_;
  std::map<std::string, double> cycles_;  // By ModelCall::code.
};

class GraphSearch {
 public:
  GraphSearch(EntrantPtr start, const GraphSearchParts& parts)
      : parts_(parts), bench_(parts.bench), estimates_(bench_) {
    adopt(std::move(start));
    for (const ChoiceTrialRow& trial : parts.earlier) {
      tried_.insert({{trial.site, trial.answer}, {trial.site, trial.other}});
      heat_ = std::max(heat_, trial.heat);
    }
  }

  EntrantPtr run() && {
    Budget& budget = parts_.budget;
    for (double longest = bench_.firstBuildSeconds() / 2;
         budget.clock.seconds() + longest < parts_.deadline;) {
      const Stopwatch clock;
      if (!runHeat()) {
        break;
      }
      longest = std::max(longest, clock.seconds());
      budget.sitOutPause();
    }
    confirm();
    return best_;
  }

 private:
  void adopt(EntrantPtr entrant) {
    best_ = std::move(entrant);
    choices_.clear();
    for (ModelChoice& choice : choicesOf(best_->model)) {
      choices_.emplace(std::string(choice.site.name), std::move(choice));
    }
  }

  const std::string& answerOf(const Change& change) const {
    return choices_.at(change.name).alternatives[change.alternative];
  }

  void close(const Change& change) {
    tried_.insert({{change.name, answerOf(change)}, {change.name, choices_.at(change.name).answer}});
  }

  // Another answer there could take away a site that the user has answered.
  bool touchesUsers(const ModelChoice& choice) const {
    return std::ranges::any_of(best_->model.choices, [&](const auto& own) {
      const auto site = choices_.find(own.first);
      return site != choices_.end() && std::ranges::any_of(site->second.site.origins, [&](NodeId origin) {
               return choice.site.origins.contains(origin);
             });
    });
  }

  // Of the earliest tier that has any, those with the most time at stake first.
  std::vector<Change> openChanges() const {
    std::multimap<std::pair<ptrdiff_t, double>, Change> ranked;
    for (const auto& [site, choice] : choices_) {
      for (size_t i = 0; i < choice.alternatives.size() && !touchesUsers(choice); ++i) {
        if (choice.alternatives[i] == choice.answer || tried_.contains({site, choice.alternatives[i]})) {
          continue;
        }
        const Change change{site, choice.site.origins, i};
        const double seconds = best_->secondsReachedBy(change);
        if (seconds >= kLeastShareOfModel * best_->seconds &&
            (kindOfSite(site) != kBranchesSite || bench_.options().threads > 1)) {
          ranked.emplace(std::pair(tierOf(change), -seconds), change);
        }
      }
    }
    std::vector<Change> changes;
    for (const auto& [rank, change] : ranked) {
      if (rank.first == ranked.begin()->first.first) {
        changes.push_back(change);
      }
    }
    return changes;
  }

  Model modelWith(std::span<const Change> changes) const {
    ChoiceOverrides answers = best_->model.recordedChoices;
    std::ranges::for_each(changes, [&](const Change& change) { answers[change.name] = answerOf(change); });
    return withRecordedChoices(best_->model, answers, bench_.progress());
  }

  // Closes those that change no kernel or seem far slower, and returns the rest.
  std::vector<Change> promisingAmong(const std::vector<Change>& changes, const Model& rival) {
    const std::vector<ModelCall> calls = callsOf(rival, {});
    const Regions regions = regionsOf(best_->calls, calls, changes);
    estimates_.learn(best_->calls, regions, 0);
    estimates_.learn(calls, regions, 1);
    std::set<size_t> kept;
    for (const Region& region : regions.changed) {
      const double ratio =
          estimates_.cyclesOf(calls, region.calls[1]) / estimates_.cyclesOf(best_->calls, region.calls[0]);
      kLog.trace("{} is estimated at {:.2f} of the time", changes[region.changes[0]].name, ratio);
      if (ratio <= kHopelessRatio) {
        kept.insert(region.changes.begin(), region.changes.end());
      }
    }
    std::vector<Change> promising;
    for (size_t i = 0; i < changes.size(); ++i) {
      kept.contains(i) || kindOfSite(changes[i].name) == kBranchesSite ? promising.push_back(changes[i])
                                                                       : close(changes[i]);
    }
    return promising;
  }

  // Returns whether anything was left to try.
  bool runHeat() {
    std::vector<Change> changes;
    try {
      for (int refills = 0;; ++refills) {
        changes = refills <= kMostRefills ? independentAmong(openChanges(), best_->calls, Spacing::Adjacent)
                                          : changes;
        if (changes.empty()) {
          return refills > kMostRefills;
        }
        Model rival = modelWith(changes);
        const size_t count = changes.size();
        if (changes = promisingAmong(changes, rival); changes.size() == count) {
          judge(*bench_.build(std::move(rival)), changes);
          return true;
        }
      }
    } catch (const std::runtime_error& error) {
      // A run is not worth ending for a graph that nobody asked for.
      kLog.warning("some graph choices cannot be used: {}", error.what());
      std::vector<ChoiceTrialRow> trials;
      for (const Change& change : changes) {
        trials.push_back(trialOf(change, {}, false));
        trials.back().failure = error.what();
        close(change);
      }
      announce(trials);
      return true;
    }
  }

  void judge(Entrant& rival, std::span<const Change> changes) {
    std::vector<ChoiceTrialRow> trials;
    std::vector<Change> winners;
    for (const Duel& duel : bench_.runHeat(*best_, rival, changes)) {
      for (const size_t change : duel.changes) {
        if (trials.emplace_back(trialOf(changes[change], duel, duel.isWon(kMarginToWin))).won) {
          winners.push_back(changes[change]);
        }
      }
    }
    const EntrantPtr next = winners.empty() ? best_ : checked(modelWith(winners));
    std::ranges::for_each(changes, [&](const Change& change) { close(change); });
    announce(trials);
    adopt(next);
  }

  EntrantPtr checked(Model model) {
    EntrantPtr entrant = bench_.build(std::move(model));
    const ResultCheck::Verdict verdict = bench_.judge(*entrant);
    require(verdict.isAccepted, "the outputs differ by {:.2g} of their norm", verdict.error);
    return entrant;
  }

  ChoiceTrialRow trialOf(const Change& change, const Duel& duel, bool won) const {
    return {.site = change.name,
            .answer = answerOf(change),
            .other = choices_.at(change.name).answer,
            .won = won,
            .seconds = duel.after,
            .otherSeconds = duel.before,
            .modelSeconds = best_->seconds};
  }

  void announce(std::span<ChoiceTrialRow> trials) {
    ++heat_;
    for (ChoiceTrialRow& trial : trials) {
      trial.heat = heat_;
      trial.elapsedSeconds = parts_.budget.clock.seconds();
      kLog.debug("{}: {} takes {:.4f} ms, and {} {:.4f} ms{}", trial.site, trial.answer, trial.seconds * 1e3,
                 trial.other, trial.otherSeconds * 1e3, trial.won ? "; it wins" : "");
    }
    parts_.onHeat(trials);
  }

  // The winners meet the default graph once more, since some of them were only lucky. A profile runs no
  // branches side by side, so beside other winners only the whole, which must be no slower, judges those.
  void confirm() {
    std::vector<Change> changes;
    for (const auto& [site, choice] : choices_) {
      if (choice.source == ModelChoice::Source::Record) {
        changes.push_back({site, choice.site.origins,
                           static_cast<size_t>(std::ranges::find(choice.alternatives, choice.answer) -
                                               choice.alternatives.begin())});
      }
    }
    if (changes.empty()) {
      return;
    }
    if (changes.size() > 1) {
      std::erase_if(changes, [](const Change& change) { return kindOfSite(change.name) == kBranchesSite; });
    }
    const EntrantPtr& untuned = bench_.untuned();
    std::vector<ChoiceTrialRow> trials;
    for (const Change& change : changes) {
      trials.push_back(trialOf(change, {}, true));
      trials.back().other = choices_.at(change.name).byDefault;
      trials.back().modelSeconds = untuned->seconds;
    }
    ChoiceOverrides answers = best_->model.recordedChoices;
    for (const Duel& duel : bench_.runHeat(*untuned, *best_, changes)) {
      for (const size_t change : duel.changes) {
        ChoiceTrialRow& trial = trials[change];
        std::tie(trial.won, trial.seconds, trial.otherSeconds) =
            std::tuple(duel.after < duel.before, duel.after, duel.before);
        noteOutcome(trial, answers);
      }
    }
    EntrantPtr last = answers == best_->model.recordedChoices
                          ? best_
                          : bench_.build(withRecordedChoices(best_->model, answers, bench_.progress()));
    const std::vector<double> seconds = bench_.timeWhole(std::array{untuned, last});
    if (seconds[1] > kLosingRatio * seconds[0] || !bench_.judge(*last).isAccepted) {
      std::ranges::for_each(trials, [](ChoiceTrialRow& trial) { trial.won = false; });
      // Their sites may be gone under other winners, and be back now.
      for (const auto& [site, answer] : answers) {
        if (std::ranges::count(trials, site, &ChoiceTrialRow::site) == 0) {
          trials.push_back({.site = site, .answer = answer});
        }
      }
      last = untuned;
    }
    announce(trials);
    adopt(last);
  }

  const GraphSearchParts& parts_;
  ModelBench& bench_;
  Estimates estimates_;
  EntrantPtr best_;
  std::map<std::string, ModelChoice> choices_;           // Its own, by site.
  std::set<std::pair<std::string, std::string>> tried_;  // Sites and answers.
  int heat_ = 0;
};

}  // namespace

EntrantPtr searchGraph(EntrantPtr start, const GraphSearchParts& parts) {
  return GraphSearch(std::move(start), parts).run();
}

ChoiceTrialRow timeChoice(const Model& model, const ModelChoice& choice, const std::string& answer,
                          const CompileOptions& options, const Progress& progress) {
  const int threads = options.threads == 0 ? usableCores() : options.threads;
  TimingWatch watch(threads);
  ModelBench bench(model, options.target, threads, watch, {progress.stop});
  progress.update("Timing", 0.5);
  ChoiceOverrides own = model.choices;
  own[choice.site.name] = answer;
  const EntrantPtr rival = bench.build(withChoices(model, own, model.recordedChoices, bench.progress()));
  require(bench.judge(*rival).isAccepted, "the answer '{}' gives other results", answer);
  const std::vector<Duel> duels =
      bench.runHeat(*bench.untuned(), *rival, std::array{Change{choice.site.name, choice.site.origins}});
  require(!duels.empty(), "the answer '{}' changes no kernel", answer);
  return {.heat = 1,
          .site = choice.site.name,
          .answer = answer,
          .other = choice.answer,
          .won = duels[0].isWon(kMarginToWin),
          .seconds = duels[0].after,
          .otherSeconds = duels[0].before,
          .modelSeconds = bench.untuned()->seconds};
}

}  // namespace hone
