#include "views/tuning/figures.h"

#include <algorithm>
#include <array>
#include <functional>

#include "views/common/text.h"
#include "views/tuning/labels.h"

namespace hone {
namespace {

using Style = Series::Style;

constexpr size_t kMostBandPoints = 400;
constexpr size_t kFeaturesShown = 8;
constexpr std::array<std::string_view, 4> kCauses = {"crash", "timeout", "wrong", "error"};

template <typename Point>
double placeOn(CurveAxis axis, const Point& point) {
  if (axis == CurveAxis::ElapsedSeconds) {
    return point.elapsedSeconds;
  }
  return axis == CurveAxis::Trials ? point.trials : point.taskTrials;
}

// The curves' median, and for several their range, where any of them changes.
void trace(Series& series, const std::vector<const Curve*>& curves, CurveAxis axis,
           const std::function<double(double)>& valueOf) {
  std::vector<double> places;
  for (const Curve* curve : curves) {
    for (const CurvePoint& point : *curve) {
      places.push_back(placeOn(axis, point));
      if (curves.size() == 1) {
        series.points.push_back({places.back(), valueOf(point.seconds)});
      }
    }
  }
  if (curves.size() == 1) {
    return;
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  const size_t count = std::min(places.size(), kMostBandPoints);
  for (size_t i = 0; i < count; ++i) {
    const double x = places[count > 1 ? i * (places.size() - 1) / (count - 1) : 0];
    if (const std::optional<Spread> spread = spreadAt(curves, axis, x)) {
      const auto [low, high] = std::minmax({valueOf(spread->min), valueOf(spread->max)});
      series.points.push_back({x, valueOf(spread->median)});
      series.low.push_back({x, low});
      series.high.push_back({x, high});
    }
  }
}

// One of a run's error measures, held as a Curve so that seeds combine as times do. For the whole model it is
// the median of the tasks' latest values, since pooled tasks would flatter the cost model.
Curve errorCurveOf(const RunAnalysis& run, std::optional<int> onlyTask,
                   std::optional<double> ModelError::* measure) {
  std::vector<std::pair<CurvePoint, int>> points;
  for (int task = 0; task < std::ssize(run.tasks); ++task) {
    for (const ErrorPoint& point : run.tasks[task].errorCurve) {
      if (task == onlyTask.value_or(task) && point.error.*measure) {
        points.push_back({{point, point.taskTrials, *(point.error.*measure)}, task});
      }
    }
  }
  std::ranges::sort(points, {}, [](const auto& point) { return point.first.trials; });
  const size_t stride = points.size() / kMostBandPoints + 1;
  std::map<int, double> latest;
  Curve curve;
  for (size_t i = 0; i < points.size(); ++i) {
    latest[points[i].second] = points[i].first.seconds;
    if ((points.size() - 1 - i) % stride == 0) {
      std::vector<double> values;
      for (const auto& [task, value] : latest) {
        values.push_back(value);
      }
      std::ranges::sort(values);
      curve.push_back(points[i].first);
      curve.back().seconds = (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
    }
  }
  return curve;
}

QString numbered(const RunSummary& run) { return QString::number(run.id) + ": " + Labels::run(run); }

}  // namespace

QString labelOf(const RunGroup& group, const Comparison& comparison) {
  return group.runs.size() == 1 ? numbered(comparison.runs[group.runs.front()].summary)
                                : toQString(group.label);
}

Figures::Figures(const RunSet& set, const FigureOptions& options)
    : set_(set), options_(options), lineOfRun_(set.comparison.runs.size()) {
  const auto add = [this](const QString& name, const std::vector<size_t>& runs) {
    for (const size_t run : runs) {
      lineOfRun_[run] = lines_.size();
    }
    lines_.push_back({name, static_cast<int>(lines_.size()), runs});
  };
  if (isOverlay() && options.groupSeeds) {
    for (const RunGroup& group : set.comparison.groups) {
      add(labelOf(group, set.comparison), group.runs);
    }
    return;
  }
  for (size_t run = 0; run < set.comparison.runs.size(); ++run) {
    add(numbered(set.comparison.runs[run].summary), {run});
  }
}

CurveAxis Figures::axis() const {
  if (options_.byTime) {
    return CurveAxis::ElapsedSeconds;
  }
  return options_.task ? CurveAxis::TaskTrials : CurveAxis::Trials;
}

Figure Figures::againstAxis(const QString& yTitle) const {
  const QString trials = options_.task ? tr("Trials of this kernel") : tr("Trials");
  return {.xTitle = options_.byTime ? tr("Seconds") : trials, .yTitle = yTitle, .wholeX = !options_.byTime};
}

std::vector<Series> Figures::seriesForLines(Style style) const {
  std::vector<Series> series;
  for (const Line& line : lines_) {
    series.push_back({.name = isOverlay() ? line.name : QString(), .style = style, .color = line.color});
  }
  return series;
}

Figure Figures::throughput() const {
  Figure figure = againstAxis(tr("GFLOPS"));
  figure.series = seriesForLines(Style::Steps);
  for (const Line& line : lines_) {
    std::vector<const Curve*> curves;
    for (const size_t run : line.runs) {
      const RunAnalysis& analysis = set_.comparison.runs[run];
      curves.push_back(options_.task ? &analysis.tasks[*options_.task].curve : &analysis.curve);
    }
    const double flops = options_.task ? set_.first().tasks[*options_.task].task.flops : set_.first().flops;
    trace(figure.series[line.color], curves, axis(),
          [flops](double seconds) { return flops / seconds / 1e9; });
  }
  if (set_.comparison.runs.size() != 1) {
    figure.yFromZero = false;
    return figure;
  }

  Series best = std::move(figure.series.front());
  best.name = options_.task ? tr("Best so far") : tr("All kernels, best so far");
  best.color = 1;
  Series timed{.name = tr("Trial"), .style = Style::Dots};
  Series failed{.name = tr("Failed"), .style = Style::Crosses, .color = kFailureColor};
  const CurveAxis along = axis();
  for (int tag = 0; tag < std::ssize(set_.trials); ++tag) {
    if (const PlottedTrial& trial = set_.trials[tag]; shows(trial)) {
      (trial.failure.empty() ? timed : failed).points.push_back({placeOn(along, trial), trial.gflops, tag});
    }
  }
  figure.series = {std::move(timed), std::move(failed), std::move(best)};
  return figure;
}

Figure Figures::latency() const {
  const bool small =
      !set_.isEmpty() &&
      set_.first().defaultSeconds.value_or(
          set_.first().choiceTrials.empty() ? 1 : set_.first().choiceTrials.back().modelSeconds) < 1e-3;
  const double unit = small ? 1e-6 : 1e-3;
  Figure figure{.xTitle = tr("Seconds"),
                .yTitle = small ? tr("Latency (µs)") : tr("Latency (ms)"),
                .yFromZero = false,
                .series = seriesForLines(Style::Steps)};
  for (const Line& line : lines_) {
    std::vector<const Curve*> curves;
    for (const size_t run : line.runs) {
      curves.push_back(&set_.comparison.runs[run].curve);
    }
    trace(figure.series[line.color], curves, CurveAxis::ElapsedSeconds,
          [unit](double seconds) { return seconds / unit; });
  }
  if (set_.comparison.runs.size() == 1) {
    addChoices(figure, set_.first(), unit);
  }
  return figure;
}

// Each dot is the model with one other answer, and the cross is the run's result.
void Figures::addChoices(Figure& figure, const RunAnalysis& run, double unit) {
  Series lost{.name = tr("Graph choice"), .style = Style::Dots, .color = kMutedColor};
  Series won{.name = tr("One that won"), .style = Style::Dots, .color = 1};
  for (const ChoiceTrialRow& trial : run.choiceTrials) {
    if (trial.heat > 0 && trial.otherSeconds > 0) {
      (trial.won ? won : lost)
          .points.push_back(
              {trial.elapsedSeconds, (trial.modelSeconds + trial.seconds - trial.otherSeconds) / unit});
    }
  }
  Series whole{.name = tr("Whole model"), .style = Style::Crosses, .color = 2};
  if (run.summary.tunedModelSeconds) {
    whole.points.push_back({run.summary.seconds, *run.summary.tunedModelSeconds / unit});
  }
  for (Series* series : {&lost, &won, &whole}) {
    if (!series->points.empty()) {
      figure.series.front().name = tr("Kernels alone");
      figure.series.push_back(std::move(*series));
    }
  }
}

Figure Figures::modelError() const {
  Figure figure = againstAxis({});
  for (const Line& line : lines_) {
    for (const auto measure : {&ModelError::spearman, &ModelError::rmse}) {
      std::vector<Curve> curves;
      for (const size_t run : line.runs) {
        curves.push_back(errorCurveOf(set_.comparison.runs[run], options_.task, measure));
      }
      std::vector<const Curve*> pointers;
      for (const Curve& curve : curves) {
        pointers.push_back(&curve);
      }
      Series& series =
          figure.series.emplace_back(Series{.color = line.color, .dashed = measure == &ModelError::rmse});
      trace(series, pointers, axis(), std::identity());
    }
  }
  // The legend explains the two kinds of line; the colours are those of the other charts.
  for (const bool dashed : {false, true}) {
    const auto first = std::ranges::find_if(figure.series, [dashed](const Series& series) {
      return series.dashed == dashed && !series.points.empty();
    });
    if (first != figure.series.end()) {
      first->name = dashed ? tr("Error (RMSE)") : tr("Rank correlation");
    }
  }
  return figure;
}

Figure Figures::predictions() const {
  Figure figure{.xTitle = tr("Measured (best so far = 1)"),
                .yTitle = tr("Predicted"),
                .series = seriesForLines(Style::Dots)};
  for (int tag = 0; tag < std::ssize(set_.trials); ++tag) {
    if (const PlottedTrial& trial = set_.trials[tag];
        shows(trial) && trial.predicted && trial.failure.empty()) {
      figure.series[lineOfRun_[trial.run]].points.push_back({trial.throughput, *trial.predicted, tag});
    }
  }
  if (!figure.isEmpty()) {
    figure.series.push_back({.color = kMutedColor, .dashed = true, .points = {{0, 0}, {1, 1}}});
  }
  return figure;
}

Figure Figures::failures() const {
  Figure figure{.xTitle = tr("Trials"), .wholeX = true, .series = seriesForLines(Style::Bars)};
  std::vector<std::string_view> causes(kCauses.begin(), kCauses.end());
  std::map<std::pair<size_t, size_t>, int> counts;  // By line and cause.
  for (const PlottedTrial& trial : set_.trials) {
    if (!trial.failure.empty() && shows(trial)) {
      const auto cause = static_cast<size_t>(std::ranges::find(causes, trial.failure) - causes.begin());
      if (cause == causes.size()) {
        causes.push_back(trial.failure);
      }
      ++counts[{lineOfRun_[trial.run], cause}];
    }
  }
  for (const std::string_view cause : causes) {
    figure.categories << Labels::failure(cause);
  }
  for (const auto& [key, count] : counts) {
    figure.series[key.first].points.push_back({static_cast<double>(count), static_cast<double>(key.second)});
  }
  if (figure.series.size() == 1 && !isOverlay()) {
    figure.series.front().color = kFailureColor;
  }
  return figure;
}

Figure Figures::phases() const {
  Figure figure{.xTitle = tr("Seconds"), .stacked = true};
  for (const Line& line : lines_) {
    figure.categories << line.name;
  }
  for (const auto& [name, phase] : kPhases) {
    Series series{
        .name = Labels::phase(name), .style = Style::Bars, .color = static_cast<int>(figure.series.size())};
    for (const Line& line : lines_) {
      const PhaseSeconds& seconds = line.runs.size() == 1 ? set_.comparison.runs[line.runs.front()].phases
                                                          : set_.comparison.groups[line.color].phases;
      if (seconds.*phase > 0) {
        series.points.push_back({seconds.*phase, static_cast<double>(line.color)});
      }
    }
    figure.series.push_back(std::move(series));
  }
  return figure;
}

Figure Figures::features() const {
  std::map<std::string, std::vector<double>> shares;  // For each line, the mean over its runs.
  for (const Line& line : lines_) {
    for (const size_t run : line.runs) {
      for (const auto& [name, share] : set_.importances[run]) {
        shares.try_emplace(name, lines_.size()).first->second[line.color] +=
            share / static_cast<double>(line.runs.size());
      }
    }
  }
  std::vector<std::pair<std::string, std::vector<double>>> ranked(shares.begin(), shares.end());
  std::ranges::sort(ranked, std::greater(), [](const auto& entry) { return std::ranges::max(entry.second); });
  ranked.resize(std::min(ranked.size(), kFeaturesShown));

  Figure figure{.xTitle = tr("Share of the gain (%)"), .series = seriesForLines(Style::Bars)};
  for (const auto& [name, values] : ranked) {
    for (const Line& line : lines_) {
      if (values[line.color] > 0) {
        figure.series[line.color].points.push_back(
            {values[line.color] * 100, static_cast<double>(figure.categories.size())});
      }
    }
    figure.categories << toQString(name);
  }
  return figure;
}

}  // namespace hone
