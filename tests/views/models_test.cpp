// The data behind the widgets: item models, graph scenes and syntax tokens.

#include <QAbstractItemModelTester>
#include <QSortFilterProxyModel>
#include <QTest>
#include <algorithm>

#include "views/common/text.h"
#include "views/graph/comparison.h"
#include "views/graph/graph_models.h"
#include "views/graph/inspector.h"
#include "views/kernels/syntax.h"
#include "views/kernels/task_table_model.h"
#include "views/tuning/task_progress_model.h"

namespace hone {
namespace {

QString textAt(const QAbstractItemModel& model, int row, int column) {
  return model.index(row, column).data().toString();
}

const SceneBox& boxNamed(const Scene& scene, const QString& name) {
  return scene.boxes.at(std::ranges::find(scene.boxes, name, &SceneBox::name) - scene.boxes.begin());
}

QStringList tokensOf(const QString& line, Language language, TokenKind kind) {
  QStringList found;
  for (const Token& token : tokenize(line, language)) {
    if (token.kind == kind) {
      found << line.mid(token.start, token.length);
    }
  }
  return found;
}

}  // namespace

class ModelsTest : public QObject {
  Q_OBJECT

  ModelPtr model_;

  int stepOf(std::string_view pass) const {
    return static_cast<int>(std::ranges::find(model_->steps, pass, &PassStep::pass) - model_->steps.begin());
  }

  int stepCount() const { return static_cast<int>(model_->steps.size()); }

 private slots:
  void initTestCase() {
    QLocale::setDefault(QLocale::c());
    model_ = std::make_shared<Model>(openModel(HONE_SAMPLE_MODEL));
  }

  void everyPassHasATitleAndACount() {
    PassListModel passes;
    const QAbstractItemModelTester tester(&passes);
    passes.setModel(model_);
    QCOMPARE(passes.rowCount(), stepCount());
    for (int step = 0; step < stepCount(); ++step) {
      QVERIFY(textAt(passes, step, PassListModel::Title) != toQString(model_->steps[step].pass));
    }
    QVERIFY(textAt(passes, stepCount() - 1, PassListModel::Nodes).toInt() <
            textAt(passes, 0, PassListModel::Nodes).toInt());
  }

  void rewritesAreListedWithTheirNodes() {
    RewriteListModel rewrites;
    const QAbstractItemModelTester tester(&rewrites);
    QStringList subjects;
    for (int step = 0; step < stepCount(); ++step) {
      rewrites.setStep(model_, step);
      QCOMPARE(rewrites.rowCount(), std::ssize(model_->steps[step].rewrites));
      for (int row = 0; step == stepOf("eliminate-no-ops") && row < rewrites.rowCount(); ++row) {
        subjects << textAt(rewrites, row, RewriteListModel::Subject);
      }
    }
    QVERIFY(subjects.contains("shortcut"));
  }

  void tasksSortByValueAndFollowSchedules() {
    TaskTableModel tasks;
    QSortFilterProxyModel sorted;
    sorted.setSourceModel(&tasks);
    sorted.setSortRole(TableModel::kSortRole);
    const QAbstractItemModelTester tester(&tasks);
    tasks.setModel(model_);
    sorted.sort(TaskTableModel::Flops);
    for (int row = 1; row < sorted.rowCount(); ++row) {
      const auto flopsAt = [&](int at) {
        return model_->tasks[sorted.mapToSource(sorted.index(at, 0)).row()].flops;
      };
      QVERIFY(flopsAt(row - 1) <= flopsAt(row));
    }

    std::vector<ChosenSchedule> schedules(model_->tasks.size());
    schedules[1].tuned = true;
    tasks.setSchedules(schedules);
    QCOMPARE(textAt(tasks, 0, TaskTableModel::Tuned), "Default");
    QCOMPARE(textAt(tasks, 1, TaskTableModel::Tuned), "Tuned");
    tasks.setModel(model_);
    QVERIFY(tasks.scheduleOf(1) == nullptr);
  }

  void progressCountsEachTasksTrials() {
    TaskProgressModel progress;
    const QAbstractItemModelTester tester(&progress);
    progress.restart(model_);
    progress.addTrials(
        std::vector<TrialEvent>{{.task = 1, .taskBestGflops = 2}, {.task = 1, .taskBestGflops = 7}});
    QCOMPARE(textAt(progress, 0, TaskProgressModel::Trials), "0");
    QCOMPARE(textAt(progress, 1, TaskProgressModel::Trials), "2");
    QCOMPARE(textAt(progress, 1, TaskProgressModel::BestGflops), "7.0");
  }

  void constantsAreFoldedIntoTheirUsers() {
    const Comparison imported = compareStep(model_->steps, 0);
    QVERIFY(imported.before == nullptr);
    QCOMPARE(std::ranges::count(imported.after->boxes, "Constant", &SceneBox::title), 0);
    QCOMPARE(boxNamed(*imported.after, "stem_conv").constants, "32×3×3×3");
    QCOMPARE(boxNamed(*imported.after, "stem_conv").shape, "1×32×32×32");
  }

  void marksComeFromTheRewrites() {
    const Comparison folding = compareStep(model_->steps, stepOf("fold-constants"));
    QCOMPARE(boxNamed(*folding.before, "batch_vector").mark, Mark::Removed);
    QCOMPARE(boxNamed(*folding.before, "flatten").mark, Mark::Changed);

    const Comparison noOps = compareStep(model_->steps, stepOf("eliminate-no-ops"));
    QCOMPARE(boxNamed(*noOps.before, "shortcut").mark, Mark::Removed);
    QCOMPARE(boxNamed(*noOps.after, "stem_relu").mark, Mark::None);

    const Comparison layout = compareStep(model_->steps, stepOf("transform-layout"));
    QCOMPARE(boxNamed(*layout.before, "block_conv1").mark, Mark::Changed);
    QVERIFY(std::ranges::count(layout.after->boxes, Mark::Added, &SceneBox::mark) > 0);

    const Comparison fusion = compareStep(model_->steps, stepOf("fuse-operators"));
    QCOMPARE(boxNamed(*fusion.before, "block_add").mark, Mark::Fused);
    QVERIFY(std::ranges::count(fusion.after->boxes, Mark::Fused, &SceneBox::mark) > 0);

    const Comparison memory = compareStep(model_->steps, stepOf("plan-memory"));
    QVERIFY(std::ranges::count(memory.after->boxes, Mark::Changed, &SceneBox::mark) > 0);
  }

  void everyNodeCanBeFoundAndDescribed() {
    for (int step = 0; step < stepCount(); ++step) {
      const Comparison comparison = compareStep(model_->steps, step);
      for (const NodePtr& node : model_->steps[step].graph.nodes()) {
        QVERIFY(comparison.after->boxOfNode.at(node->id) < std::ssize(comparison.after->boxes));
        QCOMPARE(describeNode(*model_, step, node->id).first().lines, QStringList{titleOf(*node)});
      }
    }
  }

  void bothSidesEndTogether() {
    const Comparison fusion = compareStep(model_->steps, stepOf("fuse-operators"));
    const QRectF before = fusion.before->layout.bounds;
    const QRectF after = fusion.after->layout.bounds;
    QVERIFY(after.height() < before.height());
    QCOMPARE(fusion.heights.toAfter(before.top()), after.top());
    QCOMPARE(fusion.heights.toAfter(before.bottom()), after.bottom());
    QCOMPARE(fusion.heights.toBefore(fusion.heights.toAfter(before.center().y())), before.center().y());
  }

  void codeIsSplitIntoTokens() {
    const QString ir = "  %v1 = fadd <8 x float> %a, %b ; 2 adds";
    QCOMPARE(tokensOf(ir, Language::LlvmIr, TokenKind::Keyword), QStringList{"fadd"});
    QCOMPARE(tokensOf(ir, Language::LlvmIr, TokenKind::Name), QStringList({"%v1", "%a", "%b"}));
    QCOMPARE(tokensOf(ir, Language::LlvmIr, TokenKind::Number), QStringList{"8"});
    QCOMPARE(tokensOf(ir, Language::LlvmIr, TokenKind::Comment), QStringList{"; 2 adds"});
    QCOMPARE(tokensOf("split out x1 28 6", Language::Schedule, TokenKind::Number), QStringList({"28", "6"}));
    QCOMPARE(tokensOf("input a: f32[64]", Language::Kernel, TokenKind::Type), QStringList{"f32"});
  }

  void toolTipsShowMarkupAsText() { QVERIFY(plainToolTip("<b>x</b>").contains("&lt;b&gt;x")); }
};

}  // namespace hone

QTEST_GUILESS_MAIN(hone::ModelsTest)
#include "models_test.moc"
