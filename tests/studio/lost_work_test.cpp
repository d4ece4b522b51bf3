// Nothing that the user typed, measured or owns is lost through the window.

#include <QAbstractButton>
#include <QComboBox>
#include <QFileDialog>
#include <QFileSystemModel>
#include <QSpinBox>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>

#include "arrays/npz.h"
#include "driver/project/project_file.h"
#include "studio/studio_user.h"
#include "studio/tuning_records.h"
#include "support/files.h"
#include "views/common/settings.h"
#include "views/common/text.h"
#include "views/kernels/task_table_model.h"
#include "views/run/layers_model.h"

using namespace hone;

namespace {

constexpr const char* kModel = "(float[n,8] x) => (float[n,8] y) { e = Exp(x)  y = Relu(e) }";
constexpr const char* kNetwork =
    "[net]\nwidth=16\nheight=16\nchannels=3\nmosaic=1\n"
    "[convolutional]\nbatch_normalize=1\nfilters=16\nsize=3\npad=1\nactivation=leaky\n";
constexpr int64_t kWeights = 4 * 16 + 16 * 27;
constexpr const char* kWrong = "schedule 1\nsplit 四 ?[2,\n# Half done";
constexpr const char* kTemplate = "schedule 1\nsplit relu i1 ?\n";

class User : public StudioUser {
 public:
  explicit User(const QString& file) { openKernels(file); }

  void openKernels(const QString& file) {
    open(file);
    press(Qt::Key_2, Qt::ControlModifier);
  }

  QString schedule() { return textOf("scheduleCode"); }

  void waitForProject(const QString& name) {
    waitUntil("the project is saved", [&] { return textOf("modelName").startsWith(name + ' '); });
  }

  void saveAs(const QString& file) {
    press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier);
    chooseInFileDialog(file);
    waitForProject(QFileInfo(file).fileName());
  }

  void runJob(const QString& dialog) {
    click(dialog + "Start");
    waitUntil("the job ends", [&] { return document().canStartTiming(); });
  }

  // Qt's own question, whether to replace the file, would hide Hone's refusal.
  void chooseExistingFile(const QString& file) {
    find<QFileDialog>()->setOption(QFileDialog::DontConfirmOverwrite);
    chooseInFileDialog(file);
  }

  void waitForRefusal(const QString& file, const QString& label = "bannerDetails") {
    waitUntil("it is refused",
              [&] { return textOf(label).contains(file) && textOf(label).contains("overwrite"); });
  }
};

}  // namespace

class LostWorkTest : public QObject {
  Q_OBJECT

  std::optional<QTemporaryDir> folder_;

  QString path(const QString& name) const { return folder_->filePath(name); }
  std::string bytesOf(const QString& name) const { return readFile(toPath(path(name))); }
  void write(const QString& name, const std::string& bytes) const { writeFile(toPath(path(name)), bytes); }

  QString writeNetwork() const {
    write("NET.CFG", kNetwork);
    const Tensor weights = Tensor::random({DType::Float32, {kWeights}}, 1);
    std::ranges::for_each(weights.values<float>(), [](float& value) { value = std::abs(value); });
    write("NET.Weights", std::string(16, '\0') + std::string(reinterpret_cast<const char*>(weights.data()),
                                                             weights.bytes().size()));
    writeNpz(toPath(path("samples.npz")), {{"image", Tensor::random({DType::Float32, {4, 3, 16, 16}}, 2)}});
    return path("NET.CFG");
  }

 private slots:
  void initTestCase() { prepareStudioTests(); }
  void init() {
    folder_.emplace();
    writeOnnx(path("m.onnx"), kModel);
    writeOnnx(path("other.onnx"), kModel);
  }
  void cleanup() { forgetStudioState(); }

  void draftsAreSavedWithTheProjectAndClosingAsks() {
    User user(path("m.onnx"));
    user.document().setPassEnabled("fuse-operators", false);
    user.waitUntilOpen();
    user.clickRow("taskTable", 0);
    user.fill("scheduleCode", kWrong);
    user.saveAs(path("P.HONE"));
    user.clickRow("taskTable", 1);
    user.fill("scheduleCode", kTemplate);
    QVERIFY(user.textOf("modelName").startsWith("P.HONE*"));
    user.press(Qt::Key_Q, Qt::ControlModifier);
    user.click("keepEditing");
    user.press(Qt::Key_S, Qt::ControlModifier);
    user.close();
    forgetStudioState();

    User later(path("P.HONE"));
    QCOMPARE(later.find<QTreeView>("taskTable")->model()->index(1, TaskTableModel::Name).data(), "relu*");
    later.clickRow("taskTable", 1);
    QCOMPARE(later.schedule(), kTemplate);
    later.clickRow("taskTable", 0);
    QCOMPARE(later.schedule(), kWrong);
    QVERIFY(later.document().compileOptions().schedules.empty());
    later.close();
  }

  void aModelWithNoProjectAsksAboutItsDrafts() {
    User user(path("m.onnx"));
    const QString byDefault = user.schedule();
    user.fill("scheduleCode", "given up");
    user.window().openFile(path("other.onnx"));
    user.click("discardChanges");
    user.waitUntilOpen();
    QCOMPARE(user.schedule(), byDefault);
    user.openKernels(path("m.onnx"));
    QCOMPARE(user.schedule(), byDefault);

    user.fill("scheduleCode", kWrong);
    user.press(Qt::Key_Q, Qt::ControlModifier);
    user.click("saveChanges");
    user.press(Qt::Key_Escape);
    QVERIFY(user.window().isVisible());
    user.press(Qt::Key_Q, Qt::ControlModifier);
    user.click("saveChanges");
    user.chooseInFileDialog(path("p"));
    user.waitUntil("the window closes", [&] { return !user.window().isVisible(); });
    QCOMPARE(readProject(toPath(path("p.hone"))).work.drafts.at("exp_relu"), kWrong);
    QVERIFY(!loadModelSettings(path("m.onnx")).work.hasDrafts());
  }

  void aWindowThatIsKilledLeavesItsChanges() {
    {
      User user(path("m.onnx"));
      user.fill("scheduleCode", kTemplate);
      user.waitUntil("it is remembered", [&] { return loadModelSettings(path("m.onnx")).work.hasDrafts(); });
    }
    {
      User user(path("m.onnx"));
      QCOMPARE(user.schedule(), kTemplate);
      user.saveAs(path("p.hone"));
      user.fill("scheduleCode", kWrong);
      user.waitUntil("it is remembered", [&] { return loadUnsavedChanges(path("p.hone")).has_value(); });
    }
    User user(path("p.hone"));
    QCOMPARE(user.schedule(), kWrong);
    QVERIFY(user.textOf("bannerHeadline").contains("restored"));
    user.press(Qt::Key_W, Qt::ControlModifier);
    user.click("discardChanges");
    user.openKernels(path("p.hone"));
    QCOMPARE(user.schedule(), kTemplate);
  }

  void aKilledWindowsWorkIsSetAsideIfTheProjectHasChanged() {
    const std::string kept = "schedule 1\n# Why it is so.\n";
    const Project saved{.model = toPath(path("m.onnx"))};
    Project changed = saved;
    changed.work = {
        .drafts = {{"exp_relu", kWrong}}, .setAside = {{"a", "shared"}}, .tuningBudget = {.trials = 9}};
    changed.work.noteKeptText("exp_relu", kept, changed.schedules["exp_relu"]);
    storeUnsavedChanges(path("p.hone"), saved, changed);
    Project newer = saved;
    newer.threads = 1;
    newer.work = {.drafts = {{"exp_relu", kTemplate}}, .setAside = {{"a", "shared"}}};
    writeProject(newer, toPath(path("p.hone")));

    const std::vector<ScheduleDraft> expected{{"a", "shared"}, {"exp_relu", kept}, {"exp_relu", kWrong}};
    {
      User user(path("p.hone"));
      QVERIFY(user.textOf("bannerDetails").contains("Set-Aside"));
      QCOMPARE(user.schedule(), kTemplate);
      QVERIFY(user.document().work().setAside == expected);
    }
    User user(path("p.hone"));  // After another kill.
    user.press(Qt::Key_S, Qt::ControlModifier);
    const Project merged = readProject(toPath(path("p.hone")));
    QVERIFY(merged.work.setAside == expected);
    QCOMPARE(merged.threads, 1);
    QCOMPARE(merged.work.tuningBudget.trials, 9);
  }

  void anExportKeepsTheWorkInItsProjectAndAnEditedHeader() {
    const std::filesystem::path file = toPath(path("m_export.hone"));
    Project earlier{.model = toPath(path("m.onnx")), .work = {.drafts = {{"exp_relu", kWrong}}}};
    earlier.schedules["gone"] = Schedule();
    writeProject(earlier, file);
    User user(path("m.onnx"));
    user.document().setSchedule("exp_relu", Schedule());
    user.choose("export");
    user.runJob("export");
    const Project written = readProject(file);
    QVERIFY(written.schedules == user.document().settings().schedules);
    QVERIFY(written.work.drafts == earlier.work.drafts);
    QCOMPARE(written.work.setAside.at(0).task, "gone");
    user.click("exportClose");

    const std::string edited = bytesOf("m.h") + "#define MINE 1\n";
    write("m.h", edited);
    user.open(path("m_export.hone"));
    user.choose("export");
    user.fill("exportPrefix", "other");
    user.runJob("export");
    QCOMPARE(user.textOf("exportComplaint"), "");
    QVERIFY(readProject(file) == written);
    QVERIFY(user.textOf("exportCommand").contains("m_export_2.hone"));
    QCOMPARE(readProject(toPath(path("m_export_2.hone"))).library.prefix, "other");
    QVERIFY(user.textOf("exportFiles").contains("kept as m.h.kept-1"));
    QCOMPARE(bytesOf("m.h.kept-1"), edited);
  }

  void aDraftOutlastsReloadsOtherShapesAndItsKernel() {
    User user(path("m.onnx"));
    user.press(Qt::Key_I, Qt::ControlModifier);
    user.type("shape:x", "6");
    user.waitUntilOpen();
    user.fill("scheduleCode", kWrong);
    user.click("bannerRemedy");
    user.type("shape:x", "6 8");
    user.waitUntilOpen();
    user.press(Qt::Key_R, Qt::ControlModifier);
    user.waitUntilOpen();
    QCOMPARE(user.document().settings().opening.inputShapes, "x:[6,8]");
    QCOMPARE(user.schedule(), kWrong);

    user.document().setPassEnabled("fuse-operators", false);
    user.waitUntilOpen();
    QVERIFY(user.document().messages().findings().last().problem.message.contains("exp_relu"));
    user.saveAs(path("p.hone"));
    user.openKernels(path("p.hone"));
    user.clickRow("taskTable", 1);
    user.choose("showSetAside");
    QCOMPARE(user.textOf("setAsideText"), kWrong);
    user.click("setAsideEdit");
    QCOMPARE(user.schedule(), kWrong);
    QCOMPARE(user.document().work().drafts.begin()->first, "relu");
    QVERIFY(user.document().messages().findings().isEmpty());
  }

  void aKeptScheduleStaysWithItsKernel() {
    const QString commented = "schedule 1\n# Why it is so.\n";
    Project byName{.model = toPath(path("m.onnx"))};
    byName.work.noteKeptText("exp_relu", commented.toStdString(), byName.schedules["exp_relu"]);
    writeProject(byName, toPath(path("p.hone")));
    User user(path("p.hone"));
    const auto sourceWithShapes = [&](const std::string& shapes) {
      Project changed = user.document().settings();
      changed.opening.inputShapes = shapes;
      user.document().setSettings(changed);
      user.waitUntilOpen();
      return user.document().schedules().at(0).source;
    };
    QCOMPARE(sourceWithShapes(""), ScheduleSource::User);
    QCOMPARE(sourceWithShapes("x:[6,8]"), ScheduleSource::NoRecord);
    user.choose("showSetAside");
    QCOMPARE(user.textOf("setAsideText"), commented);
    QCOMPARE(sourceWithShapes(""), ScheduleSource::User);
    QCOMPARE(user.schedule(), commented);
  }

  void aScheduleThatMakesWayIsSetAside() {
    const QString commented = "schedule 1\n# Why it is so.\n";
    User user(path("m.onnx"));
    user.document().selection().openSchedule(0, kTemplate, "Run 1, trial 1");
    QCOMPARE(user.textOf("modelName"), "m.onnx");  // A trial is in the records, and needs no saving.
    user.fill("scheduleCode", commented);
    user.press(Qt::Key_K, Qt::ControlModifier);
    user.waitUntil("it is kept",
                   [&] { return user.document().schedules().at(0).source == ScheduleSource::User; });
    user.saveAs(path("p.hone"));
    user.openKernels(path("p.hone"));
    QCOMPARE(user.schedule(), commented);

    user.fill("scheduleCode", kWrong);
    user.choose("dropSchedule");
    user.document().selection().openSchedule(0, kTemplate, "Run 1, trial 1");
    QCOMPARE(user.schedule(), kTemplate);
    user.choose("showSetAside");
    QCOMPARE(user.textOf("setAsideText"), commented);
    user.click("setAsideDelete");
    user.click("setAsideEdit");
    QCOMPARE(user.schedule(), kWrong);
    QVERIFY(user.document().work().setAside.empty());
  }

  void aProjectKeepsItsCalibrationRunInputBudgetAndFormula() {
    QString figures;
    {
      User user(writeNetwork());
      QVERIFY(user.textOf("modelSummary").contains("YOLOv4 fork"));
      user.press(Qt::Key_I, Qt::ControlModifier);
      QVERIFY(user.textOf("settingsBatchNormInUse").contains("line 5 sets mosaic=1"));
      user.chooseItem("settingsDarknetBatchNorm", static_cast<int>(DarknetBatchNorm::Original));
      user.click("settingsOk");
      user.waitUntilOpen();
      user.saveAs(path("p.hone"));

      user.choose("precision");
      user.click("precisionCalibrate");
      user.addFile("quantizeSamples", path("samples.npz"));
      user.click("quantizeLayerTiming");
      user.runJob("quantize");
      auto* table = user.find<QTreeView>("quantizeLayers");
      table->setCurrentIndex(table->model()->index(0, LayersModel::Name));
      QTest::keyClick(table, Qt::Key_Space);
      figures = table->model()->index(0, LayersModel::SignalToNoise).data().toString();
      user.click("quantizeClose");
      user.choose("runModel");
      user.chooseItem("runSource", static_cast<int>(RunRequest::Source::Picture));
      user.fill("runPicture", "cat.png");
      user.fill("runSize", "0");
      user.fill("runAbsolute", "0.25");
      user.click("runClose");
      user.press(Qt::Key_3, Qt::ControlModifier);
      user.fill("trials", "640");  // With no Return.
      user.press(Qt::Key_S, Qt::ControlModifier);
      user.close();
    }
    forgetStudioState();

    User user(path("p.hone"));
    QVERIFY(user.textOf("modelSummary").contains("original Darknet"));
    QCOMPARE(user.find<QSpinBox>("trials")->value(), 640);
    user.choose("runModel");
    QVERIFY(user.find<QWidget>("runPicture")->isVisible());
    QCOMPARE(user.textOf("runPicture"), "cat.png");
    QCOMPARE(user.find<QSpinBox>("runSize")->value(), 0);
    QCOMPARE(user.textOf("runAbsolute"), "0.25");
    user.choose("precision");
    user.click("precisionCalibrate");
    QCOMPARE(user.find<QAbstractItemView>("quantizeSamples")->currentIndex().data().toString(),
             "samples.npz");
    const QAbstractItemModel& layers = *user.find<QTreeView>("quantizeLayers")->model();
    QCOMPARE(layers.index(0, LayersModel::SignalToNoise).data().toString(), figures);
    QCOMPARE(layers.index(0, LayersModel::RunsIn).data().toString(), "Float: your choice");
    QVERIFY(user.textOf("modelName").startsWith("p.hone ") &&
            !user.textOf("quantizeSummary").contains("other"));

    user.document().setPassEnabled("fuse-operators", false);
    user.waitUntilOpen();
    QVERIFY(user.find<QWidget>("quantizeLayers")->isVisible());
    QVERIFY(user.textOf("quantizeSummary").contains("other settings"));
    user.window().openFile(path("m.onnx"));
    user.click("discardChanges");
    user.waitUntilOpen();
    QCOMPARE(user.find<QSpinBox>("trials")->value(), 0);
    QVERIFY(user.textOf("runPicture").isEmpty() && layers.rowCount() == 0);
  }

  void aCostlyJobIsNotEndedUnasked() {
    User user(path("m.onnx"));
    Job job;
    user.document().jobs().track({&job, "cancelOther", "Training", {}, {}, TrackedJob::LostWith::Window});
    job.start(
        [](const JobContext& context) {
          while (!context.progress.stop.stop_requested()) {
            QThread::msleep(2);
          }
          return 0;
        },
        [](int) {});
    user.open(path("other.onnx"));
    user.press(Qt::Key_Q, Qt::ControlModifier);
    user.click("keepEditing");
    QVERIFY(user.window().isVisible() && job.isRunning());
    user.press(Qt::Key_Q, Qt::ControlModifier);
    user.click("abandonJob");
    QVERIFY(!user.window().isVisible() && !job.isRunning());
  }

  void theOpenDialogListsFilesInEitherCase() {
    write("K.HK", "kernel 1\ninput a: f32[4]\nout[i: 4] = a[i] + 1.0\n");
    write("notes.txt", "not a model");
    User user(path("K.HK"));
    QVERIFY(user.document().model()->isLoopProgram());
    user.press(Qt::Key_O, Qt::ControlModifier);
    const auto* list = user.find<QAbstractItemView>("listView");
    user.waitUntil("the three models are listed",
                   [&] { return list->model()->rowCount(list->rootIndex()) == 3; });
    // A desktop's own dialog may heed case.
    QVERIFY(user.find<QFileDialog>()->nameFilters().first().contains("*.[hH][kK]"));
    QCOMPARE(user.find<QComboBox>("fileTypeCombo")->currentText(),
             "Models and projects (*.onnx *.cfg *.hk *.hone)");
  }

  void aProjectReplacesOnlyAProjectAndAsksFirst() {
    write("notes.hone", "mine");
    write("net-1.5.hone", R"({"hone_project": 1, "model": "other.onnx"})");
    User user(path("m.onnx"));
    user.press(Qt::Key_S, Qt::ControlModifier);
    user.chooseExistingFile(path("notes.hone"));
    user.waitForRefusal("notes.hone");
    QCOMPARE(bytesOf("notes.hone"), "mine");
    QCOMPARE(user.textOf("modelName"), "m.onnx");

    for (const QString answer : {"keepEditing", "replaceProject"}) {
      QCOMPARE(readProject(toPath(path("net-1.5.hone"))).model.filename(), "other.onnx");
      user.press(Qt::Key_S, Qt::ControlModifier);
      user.chooseInFileDialog(path("net-1.5"));
      user.click(answer);
    }
    user.waitForProject("net-1.5.hone");
    QCOMPARE(readProject(toPath(path("net-1.5.hone"))).model.filename(), "m.onnx");

    const std::string edited = R"({"hone_project": 1, "model": "m.onnx", "threads": 7})";
    write("net-1.5.hone", edited);
    user.press(Qt::Key_S, Qt::ControlModifier);
    user.click("keepEditing");
    QCOMPARE(bytesOf("net-1.5.hone"), edited);
  }

  void anExportReplacesOnlyItsOwnFiles() {
    User user(writeNetwork());
    user.document().setSchedule(user.document().model()->tasks[0].name, Schedule());
    write("broken_export.hone", R"({"hone_project": 2, "drafts": )");
    write("header.h", "mine");
    write("bare.so", "mine");
    write("notes_export.hone", "mine");
    user.choose("export");
    for (const auto& [library, victim] : {std::pair<QString, QString>("header.so", "header.h"),
                                          {"bare", "bare.so"},
                                          {"NET.Weights", "NET.Weights"},
                                          {"notes.so", "notes_export.hone"}}) {
      const std::string before = bytesOf(victim);
      user.fill("exportLibrary", library);
      user.waitForRefusal(victim, "exportReplaced");
      user.runJob("export");
      user.waitForRefusal(victim, "exportComplaint");
      QVERIFY(bytesOf(victim) == before);
    }
    user.fill("exportLibrary", "broken.so");
    user.runJob("export");
    QVERIFY(user.textOf("exportComplaint").contains("broken_export.hone"));
    QCOMPARE(QDir(folder_->path()).entryList({"*.so"}), QStringList{"bare.so"});
  }

  void picturesTablesAndOutputsReplaceOnlyTheirOwnKind() {
    QImage picture(32, 32, QImage::Format_RGB32);
    picture.fill(Qt::red);
    QVERIFY(picture.save(path("cat.png")));
    User user(writeNetwork());
    storeRun(toPath(user.document().recordsFile()), *user.document().model(), {});
    user.document().notifyRecordsChanged();
    const auto checkThatItIsSpared = [&](const QString& file, const QString& label) {
      const std::string before = bytesOf(file);
      user.chooseExistingFile(path(file));
      user.waitForRefusal(file, label);
      QVERIFY(bytesOf(file) == before);
    };
    user.choose("runModel");
    user.chooseItem("runSource", static_cast<int>(RunRequest::Source::Picture));
    user.fill("runPicture", "cat.png");
    user.click("runTiming");
    user.runJob("run");
    user.click("runSaveButton");
    checkThatItIsSpared("samples.npz", "runComplaint");
    user.click("runClose");

    user.press(Qt::Key_1, Qt::ControlModifier);
    user.waitUntil("the graph is drawn", [&] { return user.find<QAction>("exportPng")->isEnabled(); });
    user.choose("exportPng");
    checkThatItIsSpared("cat.png", "bannerDetails");
    user.choose("exportSvg");
    checkThatItIsSpared("other.onnx", "bannerDetails");

    user.press(Qt::Key_3, Qt::ControlModifier);
    user.waitUntil("the run is shown", [&] { return user.find<QAction>("exportSummary")->isEnabled(); });
    user.find<QAction>("exportSummary")->trigger();
    checkThatItIsSpared("m.onnx", "bannerDetails");

    user.choose("trainCostModel");
    user.chooseItem("trainingWork", 2);
    user.fill("trainingDataset", "data.db");
    user.fill("trainingOutput", "NET.Weights");
    user.runJob("training");
    user.waitForRefusal("NET.Weights", "trainingComplaint");
  }
};

QTEST_MAIN(LostWorkTest)
#include "lost_work_test.moc"
