#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QHeaderView>
#include <QSignalSpy>
#include <QTemporaryDir>
#include <QTest>
#include <QTextBlock>
#include <QToolTip>
#include <QTreeView>

#include "driver/inspect/profile.h"
#include "driver/model/kernel_key.h"
#include "driver/tune/tune.h"
#include "studio/studio_user.h"
#include "support/files.h"
#include "views/common/diff_view.h"
#include "views/common/text.h"
#include "views/common/theme.h"
#include "views/common/workspace.h"
#include "views/kernels/code_view.h"
#include "views/kernels/memory_chart.h"
#include "views/kernels/roofline_chart.h"
#include "views/kernels/schedule_editor.h"
#include "views/kernels/task_table_model.h"

using namespace hone;

namespace {

constexpr const char* kProduct = R"(kernel 1
input a: f32[48, 32]
input b: f32[32, 64]
product[i: 48, j: 64] = sum(k: 32) a[i, k] * b[k, j]
out[i: 48, j: 64] = sqrt(abs(product[i, j]))
)";

constexpr const char* kTiled = R"(schedule 1
# Rows of four.
split out i 4
unroll out i.1
vectorize out j
reorder product i k j
vectorize product j
)";

int lineWith(const CodePane& pane, const QString& fragment) {
  const QStringList lines = pane.lines();
  expect(!lines.filter(fragment).isEmpty(), "a line has " + fragment.toStdString());
  return static_cast<int>(lines.indexOf(lines.filter(fragment).first()));
}

QStringList markedIn(const CodePane& pane, Kinship kinship = Kinship::Counterpart) {
  const QStringList lines = pane.lines();
  QStringList marked;
  for (int line = 0; line < lines.size(); ++line) {
    if (pane.kinshipAt(line) == kinship) {
      marked << lines[line].trimmed();
    }
  }
  return marked;
}

class KernelsUser : public StudioUser {
 public:
  explicit KernelsUser(const QString& file) {
    open(file);
    press(Qt::Key_2, Qt::ControlModifier);
    waitForListings();
  }

  CodeView& view(const char* id) { return *find<CodeView>(id); }
  ScheduleEditor& editor() { return *find<ScheduleEditor>(); }
  QString status() { return textOf("scheduleStatus"); }
  QString scheduleTitle() { return find<Dock>("scheduleDock")->windowTitle(); }
  bool isEnabled(const char* action) { return find<QAction>(action)->isEnabled(); }

  QString cell(int row, int column) {
    return find<QTreeView>("taskTable")->model()->index(row, column).data().toString();
  }
  // Which schedule wins a real run is a matter of timing.
  bool hasRecord(int row) {
    return QStringList{"Tuned", "Default won"}.contains(cell(row, TaskTableModel::Tuned));
  }

  void waitForListings() {
    waitUntil("the kernel is listed", [this] {
      return !view("assemblyCode").lines().isEmpty() && !view("assemblyCode").isStale() &&
             !view("expressionCode").lines().isEmpty();
    });
  }

  void write(const QString& schedule) {
    const QStringList before = view("loopCode").lines();
    fill("scheduleCode", schedule);
    waitUntil("the loops follow", [&] { return view("loopCode").lines() != before; });
    waitForListings();
  }

  void clickLine(const char* id, const QString& fragment) {
    const int line = lineWith(view(id), fragment);
    view(id).reveal(line);
    QTest::mouseClick(view(id).viewport(), Qt::LeftButton, {}, view(id).rectOfLine(line).center());
  }

  void clickStep(const QString& fragment) {
    const QTextCursor start(editor().document()->findBlockByNumber(lineWith(editor(), fragment)));
    QTest::mouseClick(editor().viewport(), Qt::LeftButton, {},
                      editor().cursorRect(start).center() + QPoint(9, 0));
  }

  void clickTab(const QString& title) {
    for (QTabBar* bar : window().findChildren<QTabBar*>()) {
      for (int tab = 0; bar->isVisible() && tab < bar->count(); ++tab) {
        if (bar->tabText(tab) == title) {
          QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
        }
      }
    }
  }
};

NodeId nodeNamed(const Model& model, const char* name) {
  const std::vector<NodePtr>& nodes = model.steps[0].graph.nodes();
  return (*std::ranges::find(nodes, name, &Node::name))->id;
}

// The item is painted where the chart looks for clicks on it.
void verifyIsDrawn(KernelChart& chart, int item) {
  const QImage picture = chart.grab().toImage();
  const QPoint middle = chart.rectOf(item).center().toPoint();
  QVERIFY(picture.rect().contains(middle));
  QVERIFY(picture.pixelColor(middle) != theme().surface);
}

}  // namespace

class KernelsTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;
  QString product_ = folder_.filePath("product.hk");

 private slots:
  void initTestCase() {
    prepareStudioTests();
    writeFile(toPath(product_), kProduct);
  }

  void cleanup() { forgetStudioState(); }

  void aNodeAndItsLinesSelectEachOther() {
    KernelsUser user(HONE_SAMPLE_MODEL);
    const Model& model = *user.document().model();
    user.document().selection().selectNode(nodeNamed(model, "block_relu2"));
    user.waitUntil("the node is marked",
                   [&] { return markedIn(user.view("expressionCode")).contains("# Relu block_relu2"); });
    user.waitForListings();
    QCOMPARE(user.find<QTreeView>("taskTable")->currentIndex().row(), user.document().selection().task());
    QCOMPARE(markedIn(user.view("expressionCode")).size(), 2);
    QVERIFY(!markedIn(user.view("loopCode")).filter("max(").isEmpty());
    QVERIFY(!markedIn(user.view("assemblyCode")).filter("max").isEmpty());

    const std::optional<int> task = user.document().selection().task();
    user.clickLine("expressionCode", "# Add");
    QCOMPARE(user.document().selection().task(), task);
    user.press(Qt::Key_G, Qt::ControlModifier);
    QVERIFY(!user.view("loopCode").isVisible());
    const LinkedSelection& selection = user.document().selection();
    QCOMPARE(model.steps[selection.step()].graph.node(*selection.node()).op, "Add");
  }

  void stepsLoopsAndInstructionsMarkEachOther() {
    KernelsUser user(product_);
    user.write(kTiled);
    user.clickStep("split out i 4");
    QCOMPARE(markedIn(user.view("loopCode")),
             QStringList({"for out.i.0 in 0..12:", "unrolled out.i.1 in 0..4:"}));
    QVERIFY(!markedIn(user.view("assemblyCode")).filter("sqrt").isEmpty());

    user.clickLine("loopCode", "for product.k");
    QCOMPARE(markedIn(user.editor()), {"reorder product i k j"});
    QVERIFY(markedIn(user.view("expressionCode")).last().startsWith("product["));
    const QStringList body = markedIn(user.view("llvmCode"), Kinship::Nested);
    QVERIFY(!body.filter("fmul").isEmpty() && body.filter("sqrt").isEmpty());

    user.clickLine("assemblyCode", "sqrt");
    QCOMPARE(markedIn(user.editor()), QStringList({"split out i 4", "unroll out i.1", "vectorize out j"}));
    QCOMPARE(markedIn(user.view("llvmCode")).filter("sqrt").size(), 1);
    user.press(Qt::Key_Down, Qt::ShiftModifier);
    user.press(Qt::Key_C, Qt::ControlModifier);
    const CodeView& assembly = user.view("assemblyCode");
    QCOMPARE(QApplication::clipboard()->text(),
             assembly.lines().mid(lineWith(assembly, "sqrt"), 2).join('\n') + '\n');
  }

  void theLoopsCanBeSteppedThrough() {
    KernelsUser user(product_);
    user.write(kTiled);
    const auto* chooser = user.find<QComboBox>("loopStep");
    const auto loops = [&] { return user.view("loopCode").lines().join('\n'); };
    QVERIFY(loops().contains("vectorized product.j"));
    user.press(Qt::Key_Up, Qt::AltModifier);
    QVERIFY(loops().contains("for product.j") && loops().contains("vectorized out.j"));
    QVERIFY(markedIn(user.editor()).contains("reorder product i k j"));

    user.choose("hideUnchangedLoopSteps");
    while (!chooser->currentText().startsWith("Pass: unroll")) {
      QVERIFY(user.isEnabled("nextLoopStep") && !chooser->currentText().contains("no change"));
      user.press(Qt::Key_Down, Qt::AltModifier);
    }
    QVERIFY(!loops().contains("unrolled") && loops().count("sqrt") == 4);
    user.press(Qt::Key_D, Qt::ControlModifier);
    const auto* diff = user.find<DiffView>("loopDiff");
    user.waitUntil("the step is compared", [&] { return diff->changeCount() > 0; });
    QVERIFY(diff->isVisible() && diff->lines(DiffView::Before).filter("unrolled").size() == 1);

    user.write(QString(kTiled).replace("i 4", "i 3"));
    QCOMPARE(loops().count("sqrt"), 3);  // An edit stays at the same pass.

    user.view("llvmCode").setFocus();
    user.press(Qt::Key_M, Qt::ControlModifier);
    QVERIFY(user.view("llvmCode").isVisible() && !user.editor().isVisible());
    user.press(Qt::Key_M, Qt::ControlModifier);
    QVERIFY(user.editor().isVisible() && user.view("assemblyCode").isVisible());
  }

  void oneSearchCoversEveryPane() {
    KernelsUser user(product_);
    user.press(Qt::Key_F, Qt::ControlModifier);
    user.fill("codeSearch", "SQRT");
    QCOMPARE(user.view("expressionCode").currentLine(), lineWith(user.view("expressionCode"), "sqrt"));
    QVERIFY(user.textOf("codeMatches").contains("Tensor expression 1") &&
            user.textOf("codeMatches").contains("Assembly"));
    user.press(Qt::Key_Return);
    QCOMPARE(user.view("loopCode").currentLine(), lineWith(user.view("loopCode"), "sqrt"));
    user.press(Qt::Key_F3, Qt::ShiftModifier);
    user.press(Qt::Key_F3, Qt::ShiftModifier);
    const CodeView& assembly = user.view("assemblyCode");
    QVERIFY(assembly.lines().value(assembly.currentLine()).contains("sqrt"));
    QVERIFY(assembly.viewport()->rect().contains(assembly.rectOfLine(assembly.currentLine()).center()));
    user.fill("codeSearch", "no such thing");
    QCOMPARE(user.textOf("codeMatches"), "No match");
    user.press(Qt::Key_Escape);
    QVERIFY(!user.find<QWidget>("codeSearch")->isVisible());
  }

  void anEditIsCheckedTimedAndKept() {
    KernelsUser user(product_);
    const QString byDefault = user.textOf("scheduleCode");
    user.fill("scheduleCode", QString(kTiled).replace("unroll out i.1", "unroll out z"));
    user.waitUntil("the error shows", [&] { return user.editor().errorLine() >= 0; });
    QCOMPARE(user.editor().errorLine(), 3);
    QVERIFY(user.status().startsWith("Line 4") && user.status().contains("no loop 'z'"));
    QVERIFY(user.view("loopCode").isStale() && !user.isEnabled("checkSchedule") &&
            !user.isEnabled("keepSchedule"));

    user.fill("scheduleCode", kTiled);
    user.press(Qt::Key_Return, Qt::ControlModifier);  // Before the text has been read.
    user.waitUntil("it is timed", [&] { return user.status().startsWith("Correct."); });
    QVERIFY(user.editor().errorLine() < 0 && user.document().compileOptions().schedules.empty());

    user.click("keepScheduleButton");
    user.waitUntil("it is kept", [&] { return user.cell(0, TaskTableModel::Tuned) == "Kept"; });
    QVERIFY(user.document().compileOptions().schedules.at(keyOf(user.document().model()->tasks.at(0))) ==
            parseSchedule(kTiled));
    QCOMPARE(user.scheduleTitle(), "Schedule (kept)");

    user.choose("dropSchedule");
    user.waitUntil("it is dropped", [&] { return user.cell(0, TaskTableModel::Tuned) == "Default"; });
    QVERIFY(parseSchedule(user.textOf("scheduleCode").toStdString()) == parseSchedule(kTiled));
    user.click("revertScheduleButton");
    QCOMPARE(user.textOf("scheduleCode"), byDefault);
    user.editor().setFocus();
    user.press(Qt::Key_Z, Qt::ControlModifier);
    QCOMPARE(user.scheduleTitle(), "Schedule (edited)");
  }

  void anEditWaitsWhileAnotherKernelIsShown() {
    KernelsUser user(HONE_SAMPLE_MODEL);
    user.clickRow("taskTable", 0);
    user.fill("scheduleCode", "schedule 1\n# mine");
    user.press(Qt::Key_Right, Qt::AltModifier);
    QCOMPARE(user.document().selection().task(), 1);
    QCOMPARE(user.scheduleTitle(), "Schedule (default)");
    user.press(Qt::Key_Left, Qt::AltModifier);
    QCOMPARE(user.textOf("scheduleCode"), "schedule 1\n# mine");
  }

  void timingEndsOnRequestOrWithTheModel() {
    KernelsUser user(product_);
    const auto startTiming = [&] {
      user.waitUntil("nothing is being timed", [&] { return user.isEnabled("checkSchedule"); });
      user.press(Qt::Key_Return, Qt::ControlModifier);
      user.waitUntil("timing starts", [&] { return user.document().jobs().isTiming(); });
    };
    startTiming();
    user.click("cancelCheckButton");
    user.waitUntil("timing stops", [&] { return !user.document().jobs().isTiming(); });
    QCOMPARE(user.status(), "Timing was stopped.");

    startTiming();
    user.open(HONE_SAMPLE_MODEL);
    user.press(Qt::Key_2, Qt::ControlModifier);
    user.waitForListings();
    QVERIFY(!user.status().startsWith("Correct.") && user.document().messages().findings().isEmpty());
    startTiming();
    user.close();
  }

  void openFactorsGoToTheTuner() {
    KernelsUser user(product_);
    QVERIFY(!user.isEnabled("tuneFactors"));
    const QString open = QString(kTiled).replace("i 4", "i ?[2, 6]");
    user.write(open);
    QVERIFY(!user.isEnabled("keepSchedule"));
    const QSignalSpy requests(&user.document().selection(), &LinkedSelection::templateTuningRequested);
    user.click("tuneFactorsButton");
    user.waitUntil("tuning is asked for", [&] { return !requests.isEmpty(); });
    QCOMPARE(requests.first(), QVariantList({0, open}));
    user.waitUntil("the template is tuned", [&] { return user.hasRecord(0); });
    QCOMPARE(user.textOf("scheduleCode"), open);
  }

  void anyTwoSchedulesCanBeCompared() {
    constexpr int kTrials = 4;
    KernelsUser user(product_);
    Document& document = user.document();
    tune(*document.model(), {.target = document.target(),
                             .database = document.settings().tuningRecords,
                             .worker = document.worker(),
                             .budget = {.trials = kTrials},
                             .timeModel = false});
    document.notifyRecordsChanged();
    user.waitUntil("the table follows the records", [&] { return user.hasRecord(0); });
    user.press(Qt::Key_1, Qt::ControlModifier);
    document.selection().openSchedule(0, kTiled, "Run 1, trial 2");
    QVERIFY(user.editor().isVisible() && user.scheduleTitle() == "Schedule (Run 1, trial 2)");
    user.waitForListings();

    user.click("compareSchedulesButton");
    const auto* diff = user.find<DiffView>("scheduleDiff");
    user.waitUntil("the edit is compared",
                   [&] { return diff->lines(DiffView::After).contains("split out i 4"); });
    QVERIFY(user.find<QComboBox>("firstSchedule")->currentText().startsWith("Best"));
    QCOMPARE(user.find<QComboBox>("firstSchedule")->count(), 3 + kTrials);
    user.chooseItem("firstSchedule", 2 + kTrials);
    user.chooseItem("comparedLevel", 4);
    user.waitUntil("assembly is compared",
                   [&] { return !diff->lines(DiffView::Before).filter(".text").isEmpty(); });
    QVERIFY(diff->changeCount() > 0);
    user.chooseItem("secondSchedule", 2 + kTrials);
    user.waitUntil("it equals itself",
                   [&] { return user.textOf("comparisonSummary") == "They are the same."; });
  }

  void measuringFillsTheTableAndTheRoofline() {
    KernelsUser user(HONE_SAMPLE_MODEL);
    QCOMPARE(user.cell(0, TaskTableModel::Time), "–");
    user.click("measureKernelsButton");
    auto* roofline = user.find<RooflineChart>();
    user.waitUntil("the peaks are measured", [&] { return roofline->itemCount() > 0; });
    const std::vector<TaskProfile> measured = user.document().profiler().profile()->tasks;
    QCOMPARE(user.cell(1, TaskTableModel::Time), formatDuration(measured[1].seconds));
    QVERIFY(user.cell(1, TaskTableModel::OfPeak).chopped(1).toDouble() > 0);

    QHeaderView* header = user.find<QTreeView>("taskTable")->header();
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                      {header->sectionViewportPosition(TaskTableModel::Time) + 20, 8});
    const auto [fastest, slowest] = std::ranges::minmax(measured, {}, &TaskProfile::seconds);
    const bool rising = header->sortIndicatorOrder() == Qt::AscendingOrder;
    QCOMPARE(user.cell(0, TaskTableModel::Time), formatDuration((rising ? fastest : slowest).seconds));

    user.clickTab("Roofline");
    verifyIsDrawn(*roofline, 0);
    QTest::mouseClick(roofline, Qt::LeftButton, {}, roofline->rectOf(0).center().toPoint());
    QCOMPARE(user.document().selection().task(), roofline->taskOf(0));
    Project settings = user.document().settings();
    settings.threads = 1;
    user.document().setSettings(settings);
    QVERIFY(roofline->itemCount() == 0 && user.cell(0, TaskTableModel::Gflops) == "–");
  }

  void aBlockOfTheMemoryPlanSelectsItsNode() {
    KernelsUser user(HONE_SAMPLE_MODEL);
    user.clickTab("Memory plan");
    auto* memory = user.find<MemoryChart>();
    user.waitUntil("the plan is drawn", [&] { return memory->itemCount() > 0; });
    verifyIsDrawn(*memory, 0);
    QTest::mouseClick(memory, Qt::LeftButton, {}, memory->rectOf(0).center().toPoint());
    QCOMPARE(user.document().selection().node(), user.document().model()->tasks[0].nodes[0]);
    user.press(Qt::Key_Right);
    QCOMPARE(user.document().selection().node(), memory->nodeOf(1));
    QCOMPARE(memory->current(), 1);

    const QPoint inside = memory->rectOf(0).center().toPoint();
    QHelpEvent help(QEvent::ToolTip, inside, memory->mapToGlobal(inside));
    QCoreApplication::sendEvent(memory, &help);
    QVERIFY(QToolTip::text().contains(toQString(user.document().model()->tasks[0].name)));
    for (const ThemeName name : {ThemeName::Dark, ThemeName::Light}) {
      applyTheme(name);
      QCOMPARE(memory->grab().toImage().pixelColor(1, 1), theme().surface);
    }
  }
};

QTEST_MAIN(KernelsTest)
#include "kernels_test.moc"
