// The graph workspace, worked by clicks and keys.

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QMenu>
#include <QScrollBar>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>
#include <QXmlStreamReader>

#include "driver/inspect/profile.h"
#include "kernel/text.h"
#include "studio_user.h"
#include "support/files.h"
#include "views/common/diff_view.h"
#include "views/common/text.h"
#include "views/graph/graph_workspace.h"
#include "views/graph/panels/inspector.h"
#include "views/graph/scene/graph_canvas.h"

namespace hone {
namespace {

constexpr const char* kScopedModel = R"((float[1,4] x) => (y) {
  ["/block/block.0/Neg"] a = Neg(x)   ["/block/block.0/Relu"] b = Relu(a)
  ["/block/block.1/Exp"] c = Exp(b)   ["/block/block.1/Abs"] d = Abs(c)
  ["<b>头 & 尾</b>"] y = Tanh(d) })";

class GraphUser : public StudioUser {
 public:
  explicit GraphUser(const QString& file = HONE_SAMPLE_MODEL) {
    open(file);
    settle();
  }

  GraphCanvas& before() { return *find<GraphCanvas>("beforeCanvas"); }
  GraphCanvas& after() { return *find<GraphCanvas>("afterCanvas"); }
  QString pass() { return toQString(document().model()->steps[document().selection().step()].pass); }

  void settle() {
    waitUntil("the graph is drawn",
              [&] { return document().isReady() && !find<GraphWorkspace>()->isDrawing(); });
  }

  void pressAndSettle(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    press(key, modifiers);
    settle();
  }

  void stepTo(const QString& wanted) {
    for (size_t steps = document().model()->steps.size(); steps > 0 && pass() != wanted; --steps) {
      pressAndSettle(Qt::Key_Down, Qt::AltModifier);
    }
  }

  static QPoint centreOf(const GraphCanvas& side, const QString& title) {
    const auto box = std::ranges::find(side.scene()->boxes, title, &SceneBox::title);
    expect(box != side.scene()->boxes.end(), "a box has the title");
    return side.viewRectOf(static_cast<int>(box - side.scene()->boxes.begin())).center().toPoint();
  }

  static const SceneBox& selected(const GraphCanvas& side) {
    return side.scene()->boxes.at(side.mainBox().value());
  }
  static QRectF selectedRect(const GraphCanvas& side) { return side.viewRectOf(side.mainBox().value()); }

  QString titles() {
    QStringList found;
    for (const SceneBox& box : after().scene()->boxes) {
      found << box.title;
    }
    return found.join(' ');
  }

  void waitForInspector(const QString& text) {
    waitUntil("the inspector has the text", [&] { return find<Inspector>()->toPlainText().contains(text); });
  }

  static void clickInPopup(const QString& text) {
    auto* menu = qobject_cast<QMenu*>(QApplication::activePopupWidget());
    expect(menu != nullptr, "a menu is up");
    const QList<QAction*> actions = menu->actions();
    const auto action =
        std::ranges::find(actions, text, [](const QAction* entry) { return entry->text().remove('&'); });
    expect(action != actions.end(), "the menu has the entry");
    QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(*action).center());
  }

  void exportPicture(const QString& format, const QString& file) {
    click("exportGraphButton");
    clickInPopup("Export Graph as " + format + "…");
    chooseInFileDialog(file);
  }
};

}  // namespace

class GraphTest : public QObject {
  Q_OBJECT

  QTemporaryDir folder_;

  QString scopedModel() const { return folder_.filePath("scoped.onnx"); }

 private slots:
  void initTestCase() {
    prepareStudioTests();
    writeOnnx(scopedModel(), kScopedModel);
  }

  void cleanup() { forgetStudioState(); }

  void theSelectedNodeStaysPutThroughEveryPass() {
    GraphUser user;
    user.type("graphSearch", "block_conv2");
    const double top = user.selectedRect(user.after()).top();
    QVERIFY(user.after().viewRect().contains(user.selectedRect(user.after())));
    user.after().setFocus();
    const int last = static_cast<int>(user.document().model()->steps.size()) - 1;
    for (int move = 1; move <= 2 * last; ++move) {
      user.pressAndSettle(move <= last ? Qt::Key_Right : Qt::Key_Left);
      QCOMPARE(user.document().selection().step(), last - std::abs(last - move));
      for (const GraphCanvas* side : {&user.before(), &user.after()}) {
        if (side->isVisible()) {
          QCOMPARE(user.selected(*side).name, "block_conv2");
          QVERIFY(std::abs(user.selectedRect(*side).top() - top) <= 2);
          QVERIFY(side->viewRect().contains(user.selectedRect(*side).center()));
        }
      }
    }
  }

  void sidesPanAndZoomTogether() {
    GraphUser user;
    user.stepTo("fuse-operators");
    const double zoom = user.before().zoom();
    user.press(Qt::Key_Equal, Qt::ControlModifier);
    QVERIFY(user.before().zoom() > zoom);
    QCOMPARE(user.after().zoom(), user.before().zoom());

    const auto height = [&] { return user.after().verticalScrollBar()->value(); };
    const int start = height();
    QTest::mousePress(user.before().viewport(), Qt::LeftButton, {}, {5, 350});
    QTest::mouseMove(user.before().viewport(), {5, 20});
    QTest::mouseRelease(user.before().viewport(), Qt::LeftButton, {}, {5, 20});
    const int dragged = height();
    QVERIFY(dragged > start);
    QTest::mouseClick(user.find<QWidget>("beforeCanvasMap"), Qt::LeftButton, {}, {15, 5});
    QVERIFY(height() < dragged);

    user.click("fitGraphButton");
    for (const GraphCanvas* side : {&user.before(), &user.after()}) {
      QVERIFY(side->viewRect()
                  .adjusted(-1, -1, 1, 1)
                  .contains(side->sceneToView().mapRect(side->scene()->layout.bounds)));
    }
  }

  void eachRewriteLeadsToItsNodesAndItsKernel() {
    GraphUser user;
    user.stepTo("fuse-operators");
    const std::vector<Rewrite>& rewrites =
        user.document().model()->steps[user.document().selection().step()].rewrites;
    for (int row = static_cast<int>(rewrites.size()) - 1; row >= 0; --row) {
      user.clickRow("rewriteList", row);
      QCOMPARE(user.selected(user.after()).node, rewrites[row].after.back());
      QCOMPARE(user.before().emphasis().selected, user.before().scene()->boxesOf(rewrites[row].before));
      for (const GraphCanvas* side : {&user.before(), &user.after()}) {
        QVERIFY(side->viewRect().contains(user.selectedRect(*side).center()));
      }
    }
    const Task& task = user.document().model()->tasks.at(user.document().selection().task().value());
    QCOMPARE(task.nodes.at(0), rewrites[0].after.back());
    user.waitForInspector(toQString(task.name));
    QTest::mouseDClick(user.after().viewport(), Qt::LeftButton, {},
                       user.selectedRect(user.after()).center().toPoint());
    QVERIFY(!user.after().isVisible());
  }

  void idlePassesAreHiddenAndSteppedOver() {
    GraphUser user(scopedModel());
    user.click("hideIdlePassesButton");
    user.clickRow("passList", 0);
    user.pressAndSettle(Qt::Key_Down);
    QCOMPARE(user.pass(), "fuse-operators");
    user.pressAndSettle(Qt::Key_Up, Qt::AltModifier);
    QCOMPARE(user.pass(), "import");
    user.click("hideIdlePassesButton");
    user.pressAndSettle(Qt::Key_Down, Qt::AltModifier);
    QCOMPARE(user.document().selection().step(), 1);
  }

  void aPassIsSwitchedOffAndOn() {
    GraphUser user(scopedModel());
    user.stepTo("fuse-operators");
    const QString fused = user.titles();
    QCOMPARE(fused, "Input Neg + Relu + Exp + Abs + Tanh Output");
    user.clickRow("passList", user.document().selection().step());
    user.pressAndSettle(Qt::Key_Space);
    QCOMPARE(user.titles(), "Input Neg Relu Exp Abs Tanh Output");
    QVERIFY(user.textOf("passOutcome").startsWith("Kernel calls: 5"));
    QVERIFY(user.textOf("passOutcome").contains("With every pass: 1"));
    user.pressAndSettle(Qt::Key_Space);
    QCOMPARE(user.titles(), fused);

    user.pressAndSettle(Qt::Key_Down);
    user.pressAndSettle(Qt::Key_Space);
    QCOMPARE(user.pass(), "plan-memory");
    QVERIFY(user.document().settings().opening.disabledPasses.empty());
  }

  void searchStepsThroughItsMatches() {
    GraphUser user;
    user.press(Qt::Key_F, Qt::ControlModifier);
    QTest::keyClicks(user.window().focusWidget(), "block_conv");
    QCOMPARE(user.textOf("graphSearchCount"), "1 of 2");
    QCOMPARE(user.after().emphasis().matches.size(), 2U);
    user.press(Qt::Key_Return);
    QCOMPARE(user.selected(user.after()).name, "block_conv2");
    user.waitForInspector("FLOPs: 18.9 M");
    user.waitForInspector("Standard deviation");
    user.press(Qt::Key_F3, Qt::ShiftModifier);
    QCOMPARE(user.selected(user.after()).name, "block_conv1");
    user.type("graphSearch", "7x7");
    QCOMPARE(user.textOf("graphSearchCount"), "No match");
  }

  void scopesFoldAndUnfold() {
    GraphUser user(scopedModel());
    QTest::keyClick(user.find<QComboBox>("foldDepth"), Qt::Key_Down);
    user.settle();
    QCOMPARE(user.titles(), "Input block Tanh Output");
    QTest::mouseDClick(user.after().viewport(), Qt::LeftButton, {}, user.centreOf(user.after(), "block"));
    user.settle();
    QCOMPARE(user.titles(), "Input block/0 block/1 Tanh Output");
    user.after().setFocus();
    user.press(Qt::Key_Up);
    user.pressAndSettle(Qt::Key_BracketRight, Qt::ControlModifier);
    QCOMPARE(user.titles(), "Input Neg Relu block/1 Tanh Output");
    user.pressAndSettle(Qt::Key_BracketLeft, Qt::ControlModifier);
    QCOMPARE(user.titles(), "Input block/0 block/1 Tanh Output");

    QContextMenuEvent rightClick(QContextMenuEvent::Mouse, user.centreOf(user.after(), "block/1"), {});
    QApplication::sendEvent(user.after().viewport(), &rightClick);
    user.clickInPopup("Fold block");
    user.settle();
    QCOMPARE(user.titles(), "Input block Tanh Output");
  }

  void theImportedGraphIsDrawnBeforeThePassesEnd() {
    GraphUser user(scopedModel());
    int listedInPreview = 0;
    connect(&user.document(), &Document::modelChanged, &user.window(), [&] {
      if (user.document().preview() && user.find<GraphWorkspace>()->isDrawing()) {
        listedInPreview = user.find<QTreeView>("passList")->model()->rowCount();
      }
    });
    user.open(HONE_SAMPLE_MODEL);
    QCOMPARE(listedInPreview, 1);
    user.settle();
    QVERIFY(user.after().viewRect().contains(user.after().viewRectOf(0)));
    user.close();
  }

  void aKernelFileIsOneStep() {
    writeFile(toPath(folder_.filePath("twice.hk")),
              toText(*openModel(toPath(scopedModel())).tasks.at(0).kernel));
    GraphUser user(folder_.filePath("twice.hk"));
    user.after().setFocus();
    user.pressAndSettle(Qt::Key_Right);
    QCOMPARE(user.pass(), "import");
    user.press(Qt::Key_Down);
    user.press(Qt::Key_Down);
    QCOMPARE(user.selected(user.after()).kind, SceneBox::Kind::Kernel);
    user.waitForInspector("FLOPs");
  }

  void theTextDiffSharesTheSelection() {
    GraphUser user;
    user.stepTo("eliminate-no-ops");
    user.click("showAsTextButton");
    auto* diff = user.find<DiffView>("graphDiff");
    user.waitUntil("the texts are compared", [&] { return diff->changeCount() > 0; });
    QVERIFY(diff->isVisible());
    diff->setFocus();
    user.press(Qt::Key_N);
    const DiffRow row = diff->rows().at(diff->currentRow());
    QCOMPARE(row.kind, DiffRow::Kind::Removed);
    QVERIFY(diff->lines(DiffView::Before)
                .at(row.before)
                .startsWith(QStringLiteral("%%1:").arg(user.document().selection().node().value())));

    user.type("graphSearch", "stem_relu");
    diff->setFocus();
    user.press(Qt::Key_C, Qt::ControlModifier);
    QVERIFY(QApplication::clipboard()->text().endsWith("# \"stem_relu\"\n"));
  }

  void measuredTimeIsOverlaidOrCancelled() {
    GraphUser user;
    user.click("showHeatButton");
    user.waitUntil("the measurement can be cancelled",
                   [&] { return user.find<QWidget>("cancelProfileButton")->isVisible(); });
    user.click("cancelProfileButton");
    user.waitUntil("the overlay is off", [&] { return !user.find<QAction>("showHeat")->isChecked(); });
    QVERIFY(!user.document().profiler().profile());

    user.click("showHeatButton");
    user.waitUntil("times are drawn", [&] { return user.after().scene()->mostSeconds > 0; });
    QCOMPARE(user.after().scene()->totalSeconds, user.document().profiler().profile()->seconds);
    user.click("showHeatButton");
    user.settle();
    QCOMPARE(user.after().scene()->mostSeconds, 0);
  }

  void picturesAreExported() {
    GraphUser user(scopedModel());
    const QString stem = folder_.filePath("my 图");
    user.exportPicture("SVG", stem);
    user.waitUntil("the SVG is written", [&] { return QFile::exists(stem + ".svg"); });
    QXmlStreamReader svg(QByteArray::fromStdString(readFile(toPath(stem + ".svg"))));
    QStringList texts;
    while (!svg.atEnd()) {
      if (svg.readNext() == QXmlStreamReader::Characters && !svg.isWhitespace()) {
        texts << svg.text().toString();
      }
    }
    QVERIFY(!svg.hasError());
    QVERIFY(texts.contains("Relu") && texts.join(QString()).contains("<b>头 & 尾</b>"));

    user.exportPicture("PNG", stem);
    user.waitUntil("the PNG is written", [&] { return QFile::exists(stem + ".png"); });
    const QImage image(stem + ".png");
    const GraphLayout& layout = user.after().scene()->layout;
    QCOMPARE(image.size(), (2 * layout.bounds.size()).toSize());
    const QPointF inBox = layout.boxes[1].topRight() + QPointF(-8, 8) - layout.bounds.topLeft();
    QCOMPARE(image.pixelColor((2 * inBox).toPoint()), theme().surface);
    QCOMPARE(image.pixelColor(0, 0), theme().canvas);

    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(
        Cancelled, exportImage(*user.after().scene(), {stem + ".png", ImageFormat::Png}, {stop.get_token()}));
    QCOMPARE(QImage(stem + ".png"), image);
    QVERIFY_THROWS_EXCEPTION(UserError, exportImage(*user.after().scene(), {stem + "/missing/graph.svg"}));
  }

  void anUnsupportedNodeIsMarkedAndCanBeCutOff() {
    const QString file = folder_.filePath("unsupported.onnx");
    writeOnnx(file, "(float[n,4] x) => (y) { a = Neg(x) b = Relu(a) [odd] c = lab.Odd(b) y = Abs(c) }");
    GraphUser user;
    user.open(file);
    const auto showsWholeFile = [&] { return user.after().scene() && user.titles().contains("lab.Odd"); };
    user.waitUntil("the graph is drawn", showsWholeFile);
    QVERIFY(!user.document().model());
    QCOMPARE(user.selected(user.after()).title, "lab.Odd");
    for (const SceneBox& box : user.after().scene()->boxes) {
      QCOMPARE(box.mark == Mark::Unsupported, box.title == "lab.Odd");
    }

    QTest::mouseClick(user.after().viewport(), Qt::LeftButton, {}, user.centreOf(user.after(), "Relu"));
    user.choose("cutModel");
    user.settle();
    QCOMPARE(user.titles(), "Input Neg Relu Output");
    QCOMPARE(user.document().settings().opening.outputTensors, std::vector<std::string>{"b"});

    user.choose("restoreOutputs");
    user.waitUntil("the whole file is back", showsWholeFile);
  }

  void whatFollowsAnUnsupportedNodeCanBeKept() {
    const QString file = folder_.filePath("unsupported.onnx");
    writeOnnx(file, "(float[n,4] x) => (y) <float[n,2] c> { a = Neg(x) c = lab.Odd(a) y = Abs(c) }");
    GraphUser user;
    user.open(file);
    const auto showsWholeFile = [&] { return user.after().scene() && user.titles().contains("lab.Odd"); };
    user.waitUntil("the graph is drawn", showsWholeFile);
    user.choose("makeInput");
    user.settle();
    QCOMPARE(user.titles(), "Input Abs Output");
    QCOMPARE(user.document().settings().opening.inputTensors, std::vector<std::string>{"c"});

    user.choose("restoreInputs");
    user.waitUntil("the whole file is back", showsWholeFile);
  }

  void branchesAndOpenShapesAreDrawnAtEveryPass() {
    const QString file = folder_.filePath("branches.onnx");
    writeOnnx(file, R"((bool c, float[batch,4] x) => (y) {
      y = If(c) <then_branch = t () => (a) { a = Exp(x) }, else_branch = e () => (b) { b = Neg(x) }> })");
    GraphUser user(file);
    QVERIFY(user.titles().contains("Exp") && user.titles().contains("Neg"));
    QTest::mouseClick(user.after().viewport(), Qt::LeftButton, {}, user.centreOf(user.after(), "Exp"));
    user.waitForInspector("f32[batch, 4]");
    user.stepTo("plan-memory");
    QCOMPARE(user.document().model()->tasks.at(user.document().selection().task().value()).name, "exp");
  }

  void anotherFileReplacesEverything() {
    GraphUser user;
    user.type("graphSearch", "stem");
    user.click("showAsTextButton");
    user.click("showHeatButton");
    user.press(Qt::Key_Down, Qt::AltModifier);
    user.open(scopedModel());
    user.settle();
    QCOMPARE(user.titles(), "Input Neg Relu Exp Abs Tanh Output");
    QCOMPARE(user.textOf("graphSearchCount"), "No match");
    QVERIFY(user.find<Inspector>()->toPlainText().isEmpty());
    user.waitUntil("the text follows", [&] { return user.find<DiffView>("graphDiff")->rows().size() == 7; });
    user.press(Qt::Key_Down, Qt::AltModifier);
    user.close();
  }
};

}  // namespace hone

QTEST_MAIN(hone::GraphTest)
#include "graph_test.moc"
