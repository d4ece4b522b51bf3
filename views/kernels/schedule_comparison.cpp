#include "views/kernels/schedule_comparison.h"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QListView>
#include <QToolButton>
#include <algorithm>
#include <cmath>

#include "codegen/targets.h"
#include "driver/compile/task_sketches.h"
#include "driver/inspect/listing.h"
#include "driver/model/kernel_key.h"
#include "loops/passes.h"
#include "lower/lower.h"
#include "store/records.h"
#include "support/error.h"
#include "views/common/diff_view.h"
#include "views/common/text.h"
#include "views/common/widgets.h"
#include "views/kernels/syntax.h"

namespace hone {
namespace {

enum Level { Steps, LoweredLoops, OptimizedLoops, LlvmIr, Assembly };
constexpr Language kLanguages[] = {Language::Schedule, Language::Loops, Language::Loops, Language::LlvmIr,
                                   Language::Assembly};

QString textAt(int level, const Kernel& kernel, const std::string& text, const Target& target) {
  if (level == Steps) {
    return toQString(text);
  }
  const Schedule schedule = parseSchedule(text);
  if (level == LoweredLoops || level == OptimizedLoops) {
    const LoopProgram program = lower(kernel, schedule).program;
    return toQString(toText(level == LoweredLoops ? program : optimizeLoops(program, target)));
  }
  const KernelListing listing = listKernel(kernel, schedule, target);
  return toQString(level == LlvmIr ? listing.llvmIr : listing.assembly).replace('\t', "  ");
}

// There may be tens of thousands of trials, so nothing may measure every entry.
QComboBox* makeChooser(const char* id, const QString& name, QAbstractItemModel* titles) {
  auto* chooser = new QComboBox;
  chooser->setObjectName(id);
  chooser->setAccessibleName(name);
  chooser->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  chooser->setStyleSheet("QComboBox { combobox-popup: 0; }");
  chooser->setMaxVisibleItems(20);
  auto* list = new QListView;
  list->setUniformItemSizes(true);
  list->setLayoutMode(QListView::Batched);
  chooser->setView(list);
  chooser->setModel(titles);
  return chooser;
}

}  // namespace

ScheduleComparison::ScheduleComparison(Document& document, int task, const std::optional<Schedule>& edit,
                                       QWidget* parent)
    : QDialog(parent),
      kernel_(document.model()->tasks[task].general),
      target_(document.target()),
      first_(makeChooser("firstSchedule", tr("Left schedule"), &titles_)),
      second_(makeChooser("secondSchedule", tr("Right schedule"), &titles_)),
      level_(new QComboBox),
      summary_(makeLabel({}, "muted")),
      problem_(makeLabel({}, "complaint")),
      diff_(new DiffView("scheduleDiff")) {
  setObjectName("scheduleComparison");
  setWindowTitle(tr("Compare Schedules of %1").arg(toQString(document.model()->tasks[task].name)));
  resize(parent->window()->size() * 0.88);
  level_->setObjectName("comparedLevel");
  level_->setAccessibleName(tr("Level"));
  level_->addItems({tr("Schedule"), tr("Loop IR, as scheduled"), tr("Loop IR, after the passes"),
                    tr("LLVM IR"), tr("Assembly")});
  summary_->setObjectName("comparisonSummary");
  problem_->setWordWrap(true);
  problem_->hide();
  diff_->setMessage(tr("Reading the records…"));
  QAction* previous = makeAction(this, "previousDifference", tr("Previous Difference"), Qt::ALT | Qt::Key_Up);
  QAction* next = makeAction(this, "nextDifference", tr("Next Difference"), Qt::ALT | Qt::Key_Down);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);

  auto* choosers = new QHBoxLayout;
  choosers->addWidget(first_, 1);
  choosers->addWidget(second_, 1);
  auto* footer = new QHBoxLayout;
  footer->addWidget(level_);
  footer->addWidget(makeIconButton(previous, "up"));
  footer->addWidget(makeIconButton(next, "down"));
  footer->addWidget(summary_, 1);
  footer->addWidget(buttons);
  auto* layout = new QVBoxLayout(this);
  layout->addLayout(choosers);
  layout->addWidget(problem_);
  layout->addWidget(diff_, 1);
  layout->addLayout(footer);

  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(&document, &Document::modelChanged, this, &QDialog::reject);
  connect(previous, &QAction::triggered, diff_, &DiffView::previousChange);
  connect(next, &QAction::triggered, diff_, &DiffView::nextChange);
  connect(diff_, &DiffView::compared, this, [this] {
    summary_->setText(diff_->changeCount() == 0 ? tr("They are the same.")
                                                : tr("Differences: %L1").arg(diff_->changeCount()));
  });
  connect(&job_, &Job::failed, this, [this](const Problem& problem) { diff_->setMessage(problem.message); });
  for (QComboBox* chooser : {first_, second_, level_}) {
    connect(chooser, &QComboBox::currentIndexChanged, this, &ScheduleComparison::compare);
  }
  job_.start([model = document.model(), task, options = document.compileOptions(),
              edit](const JobContext&) { return gather(*model, task, options, edit); },
             [this](Choices choices) { showChoices(std::move(choices)); });
}

ScheduleComparison::Choices ScheduleComparison::gather(const Model& model, int task, CompileOptions options,
                                                       const std::optional<Schedule>& edit) {
  const Task& subject = model.tasks[task];
  Choices choices;
  const auto add = [&](const QString& title, std::string schedule) {
    choices.titles << title;
    choices.schedules.push_back(std::move(schedule));
  };
  const auto addFavourite = [&](const QString& title, const Schedule& schedule) {
    choices.first = std::exchange(choices.second, static_cast<int>(choices.titles.size()));
    add(title, toText(schedule));
  };
  addFavourite(tr("Default"), defaultScheduleOf(subject, options.target));
  const std::map<std::string, Schedule> kept = std::exchange(options.schedules, {});
  std::vector<std::pair<QString, TrialRow>> trials;
  try {
    if (!options.tuningRecords.empty()) {
      if (const ChosenSchedule best = chooseSchedules(model, options)[task]; best.tuned) {
        addFavourite(tr("Best: run %1, %L2× the default's speed").arg(best.run).arg(best.speedup, 0, 'f', 2),
                     best.schedule);
      }
      const TuningRecords records(options.tuningRecords);
      std::map<int64_t, int64_t> runOfTask;
      for (const RunSummary& run : records.runs()) {
        for (const TaskRow& row : records.tasks(run.id)) {
          runOfTask[row.id] = run.id;
        }
      }
      std::map<int64_t, int> counts;
      const int threads = options.threads == 0 ? usableCores() : options.threads;
      for (TrialRow& trial : records.trialsOf(*subject.kernel, options.target, threads)) {
        const QString title = tr("Run %1, this kernel's trial %L2: %3")
                                  .arg(runOfTask[trial.task])
                                  .arg(++counts[trial.task])
                                  .arg(trial.seconds ? formatDuration(*trial.seconds) : tr("failed"));
        trials.emplace_back(title, std::move(trial));
      }
    }
  } catch (const UserError& error) {
    choices.problem = tr("Could not read the trials: %1").arg(toQString(error.what()));
  }
  if (const auto own = kept.find(keyAmong(kept, subject)); own != kept.end()) {
    addFavourite(tr("Kept for export"), own->second);
  }
  if (edit) {
    addFavourite(tr("In the editor"), *edit);
  }
  std::ranges::sort(trials, {}, [](const auto& trial) {
    return std::pair(trial.second.seconds.value_or(HUGE_VAL), trial.second.id);
  });
  for (auto& [title, trial] : trials) {
    add(title, std::move(trial.schedule));
  }
  return choices;
}

void ScheduleComparison::showChoices(Choices choices) {
  titles_.setStringList(choices.titles);
  first_->setCurrentIndex(choices.first);
  second_->setCurrentIndex(choices.second);
  problem_->setText(choices.problem);
  problem_->setVisible(!choices.problem.isEmpty());
  schedules_ = std::move(choices.schedules);
  compare();
}

void ScheduleComparison::compare() {
  if (schedules_.empty()) {
    return;
  }
  const int level = level_->currentIndex();
  summary_->clear();
  diff_->setMessage(level == Steps ? QString() : tr("Compiling…"));
  diff_->setHighlighter([level](const QString& line) { return colorsOf(line, kLanguages[level]); });
  diff_->setTitles(first_->currentText(), second_->currentText());
  job_.start(
      [level, kernel = kernel_, target = target_, first = schedules_.at(first_->currentIndex()),
       second = schedules_.at(second_->currentIndex())](const JobContext&) {
        return std::pair(textAt(level, *kernel, first, target), textAt(level, *kernel, second, target));
      },
      [this](const std::pair<QString, QString>& texts) { diff_->setTexts(texts.first, texts.second); });
}

}  // namespace hone
