#include <QAbstractButton>
#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>
#include <QTreeView>

#include "arrays/npz.h"
#include "ops/evaluate_graph.h"
#include "studio/studio_user.h"
#include "studio/tuning_records.h"
#include "support/files.h"
#include "views/common/text.h"
#include "views/run/picture.h"

using namespace hone;

namespace {

// Its scores are the means of the three channels.
constexpr const char* kColours = R"((float[1,3,8,8] image) => (float[1,3] scores) {
  [pool] means = GlobalAveragePool(image)
  [flatten] scores = Flatten(means)
})";

Tensor filled(Shape shape, float value) {
  Tensor tensor({DType::Float32, std::move(shape)});
  std::ranges::fill(tensor.values<float>(), value);
  return tensor;
}

bool isRunning(StudioUser& user, const QString& dialog) {
  return user.find<QAbstractButton>(dialog + "Stop")->isEnabled();
}

void waitUntilFree(StudioUser& user, const QString& dialog) {
  user.waitUntil("the job ends",
                 [&] { return user.document().canStartTiming() && !isRunning(user, dialog); });
}

void startAndWait(StudioUser& user, const QString& dialog) {
  user.click(dialog + "Start");
  waitUntilFree(user, dialog);
}

}  // namespace

class RunTest : public QObject {
  Q_OBJECT

  std::optional<QTemporaryDir> folder_;

  QString path(const QString& name) const { return folder_->filePath(name); }
  std::string bytesOf(const QString& name) const { return readFile(toPath(path(name))); }

  // Red, with a green square in the middle that is under half of it.
  void writePicture() const {
    QImage picture(96, 32, QImage::Format_RGB32);
    for (int pixel = 0; pixel < 96 * 32; ++pixel) {
      picture.setPixel(pixel % 96, pixel / 96, pixel % 96 / 32 == 1 ? qRgb(0, 255, 51) : qRgb(255, 0, 0));
    }
    QVERIFY(picture.save(path("图 片.png")));
  }

  void checkThatTheCommandWritesTheSame(StudioUser& user, const QString& library) const {
    const std::string exported = bytesOf(library);
    QVERIFY(QFile::remove(path(library)));
    user.click("exportCopyButton");
    QProcess shell;
    shell.setWorkingDirectory("/");
    shell.setEnvironment({"PATH=" HONE_BIN_DIR});
    shell.start("/bin/sh", {"-c", QGuiApplication::clipboard()->text()});
    QVERIFY(shell.waitForFinished(-1));
    QVERIFY2(shell.exitCode() == 0, shell.readAllStandardError());
    QVERIFY(bytesOf(library) == exported);
  }

 private slots:
  void initTestCase() { prepareStudioTests(); }
  void init() {
    QVERIFY(folder_.emplace(QDir::temp().filePath("it's 模型 $HOME-XXXXXX")).isValid());
    writeOnnx(path("colours.onnx"), kColours);
  }
  void cleanup() {
    QLocale::setDefault(QLocale::c());
    forgetStudioState();
  }

  void aPictureIsCutNormalisedAndLaidOut() {
    writePicture();
    PictureOptions options{
        .file = toPath(path("图 片.png")), .shorterSide = 4, .mean = {0.5, 0, 0}, .deviation = {0.25, 1, 2}};
    const PictureInput first = PictureInput::of({DType::Float32, {2, 3, 4, 4}}).value();
    const Tensor floats = first.toTensor(first.read(options), options);
    for (int i = 0; i < 96; ++i) {
      QCOMPARE(floats.values<float>()[i], (std::array{-2.0F, 1.0F, 0.1F}[i / 16 % 3]));
    }
    options.blueFirst = true;
    const PictureInput last = PictureInput::of({DType::UInt8, {4, 4, 3}}).value();
    const Tensor bytes = last.toTensor(last.read(options), options);
    for (int i = 0; i < 48; ++i) {
      QCOMPARE(int{bytes.values<uint8_t>()[i]}, (std::array{51, 255, 0}[i % 3]));
    }
    QVERIFY(!PictureInput::of({DType::Float32, {1, 5, 4, 4}}));
  }

  void classifiesAPicture() {
    writePicture();
    writeFile(toPath(path("labels.txt")), "<b>red\ngreen\nblue\n");
    StudioUser user;
    user.open(path("colours.onnx"));
    user.press(Qt::Key_F9);
    const QAbstractItemModelTester tester(user.find<QTreeView>("runOutputs")->model());
    user.click("runTiming");
    user.chooseItem("runSource", 2);
    user.fill("runPicture", "labels.txt");
    startAndWait(user, "run");
    QVERIFY(user.textOf("runComplaint").contains("cannot be read as a picture"));

    user.click("runPictureBrowse");
    user.chooseInFileDialog(path("图 片.png"));
    user.fill("runLabels", "labels.txt");
    startAndWait(user, "run");
    QCOMPARE(user.textOf("runComplaint"), "");
    QCOMPARE(user.textOf("runClass0"), "green");
    QCOMPARE(user.textOf("runVerdict"), "Agrees with the unoptimised graph");
    user.fill("runSize", "0");
    startAndWait(user, "run");
    QCOMPARE(user.textOf("runClass0"), "<b>red");
  }

  void comparesWithExpectedOutputsUnderADecimalComma() {
    QLocale::setDefault(QLocale(QLocale::German));
    writeNpz(toPath(path("in.npz")), {{"image", filled({1, 3, 8, 8}, 2)}});
    writeNpz(toPath(path("expected.npz")), {{"scores", filled({1, 3}, 2.25F)}});
    StudioUser user;
    user.open(path("colours.onnx"));
    user.choose("runModel");
    user.click("runTiming");
    user.chooseItem("runSource", 1);
    user.addFile("runSamples", path("in.npz"));
    user.chooseItem("runReference", 2);
    user.fill("runExpected", "expected.npz");
    user.fill("runAbsolute", "0,3");
    startAndWait(user, "run");
    QCOMPARE(user.textOf("runVerdict"), "Agrees with the expected outputs");
    user.click("runSaveButton");
    user.chooseInFileDialog(path("out.npz"));
    user.waitUntil("it is saved", [&] { return QFile::exists(path("out.npz")); });
    QCOMPARE(readNpz(toPath(path("out.npz"))).at("output_0").realAt(2), 2.0);

    user.fill("runAbsolute", "0.200");
    startAndWait(user, "run");
    QCOMPARE(user.textOf("runVerdict"), "Differs from the expected outputs");
    QVERIFY(user.textOf("runVerdictDetails").contains("should be 2,25"));
    user.click("runVerdictNode");
    const LinkedSelection& selection = user.document().selection();
    QCOMPARE(user.document().model()->steps[selection.step()].graph.node(selection.node().value()).name,
             "flatten");
  }

  void aSeedFixesTheRandomNumbers() {
    writeOnnx(path("noise.onnx"), "(float[4] x) => (float[4] y) { y = RandomNormalLike(x) }");
    const Model model = openModel(toPath(path("noise.onnx")), {});
    const Tensor expected = evaluate(model.steps[0].graph, std::array{filled({4}, 0)}, {.seed = 7}).at(0);
    writeNpz(toPath(path("in.npz")), {{"x", filled({4}, 0)}});
    writeNpz(toPath(path("expected.npz")), {{"y", expected}});
    StudioUser user;
    user.open(path("noise.onnx"));
    user.choose("runModel");
    user.click("runTiming");
    user.chooseItem("runSource", 1);
    user.addFile("runSamples", path("in.npz"));
    user.chooseItem("runReference", 2);
    user.fill("runExpected", "expected.npz");
    user.fill("runSeed", "7");
    startAndWait(user, "run");
    QCOMPARE(user.textOf("runVerdict"), "Agrees with the expected outputs");
  }

  void timesAnEditedScheduleBesideTheDefault() {
    StudioUser user;
    user.open(path("colours.onnx"));
    user.choose("runModel");
    startAndWait(user, "run");
    QCOMPARE(user.textOf("runTuned"), "—");
    QVERIFY(user.textOf("runUntuned").endsWith('s'));
    user.document().setSchedule(user.document().model()->tasks[0].name, Schedule());
    startAndWait(user, "run");
    QVERIFY(user.textOf("runTuned").endsWith('s'));
    QVERIFY(user.textOf("runSpeedup").endsWith("×"));
  }

  void exportsWhatItsCommandWould() {
    StudioUser user;
    user.open(path("colours.onnx"));
    const int64_t run = storeRun(toPath(user.document().recordsFile()), *user.document().model(), {});
    user.document().setPassEnabled("transform-layout", false);
    user.waitUntilOpen();
    user.press(Qt::Key_E, Qt::ControlModifier);
    user.waitUntil("the run is listed", [&] { return user.find<QComboBox>("exportRun")->count() == 2; });
    user.chooseItem("exportRun", 1);
    user.fill("exportTarget", "no-such-cpu");
    startAndWait(user, "export");
    QVERIFY(user.textOf("exportComplaint").contains("no-such-cpu"));

    user.fill("exportTarget", "cortex-a53");
    QCOMPARE(user.textOf("exportCommand").contains("--check"), QSysInfo::currentCpuArchitecture() == "arm64");

    user.fill("exportTarget", "llvm -mcpu=generic");
    QVERIFY(user.textOf("exportCommand").contains("--check"));
    user.fill("exportLibrary", "my net");
    user.fill("exportPrefix", "net");
    user.fill("exportSoname", "libnet.so.7");
    user.fill("exportMaxLibraryBytes", "3");
    user.click("exportCExample");
    user.click("exportPythonLoader");
    startAndWait(user, "export");
    QCOMPARE(user.textOf("exportComplaint"), "");
    QCOMPARE(user.textOf("exportVerdict"), "Exported. It agrees with the unoptimised graph");
    QCOMPARE(user.textOf("exportFiles"), "my net.so\nmy net.h\nmy net_example.c\nmy_net_loader.py");
    QVERIFY(user.textOf("exportSystem").startsWith("glibc 2."));
    QVERIFY(user.textOf("exportLatency").endsWith('s'));
    QCOMPARE(user.textOf("exportStart"), "Replace");
    QVERIFY(bytesOf("my net.so").find("libnet.so.7") != std::string::npos);
    QCOMPARE(user.document().settings().run.value(), run);
    QVERIFY(user.textOf("exportCommand").contains("--run 1 --prefix net"));
    QVERIFY(user.textOf("exportCommand").contains("--disable-pass transform-layout"));
    QVERIFY(user.textOf("exportCommand").contains("--max-library-size 3000000"));
    QCOMPARE(user.document().settings().library.maxLibraryBytes, 3'000'000);
    checkThatTheCommandWritesTheSame(user, "my net.so");

    user.document().setSchedule(user.document().model()->tasks[0].name, Schedule());
    user.click("exportCheck");
    startAndWait(user, "export");
    QCOMPARE(user.textOf("exportVerdict"), "Exported without a check");
    QVERIFY(user.textOf("exportCommand").contains("--project"));
    checkThatTheCommandWritesTheSame(user, "my net.so");
  }

  void aStoppedExportReplacesNothing() {
    writeFile(toPath(path("sample.so")), "");
    QVERIFY(QFile::copy(HONE_SAMPLE_MODEL, path("sample.onnx")));
    StudioUser user;
    user.open(path("sample.onnx"));
    user.choose("export");
    user.click("exportStart");
    user.click("exportStop");
    waitUntilFree(user, "export");
    QCOMPARE(user.textOf("exportComplaint"), "");
    QCOMPARE(bytesOf("sample.so"), "");
    QVERIFY(!QFile::exists(path("sample.h")));
  }

  void aRunEndsWithItsModelOrWindow() {
    StudioUser user;
    user.open(HONE_SAMPLE_MODEL);
    user.choose("runModel");
    user.click("runStart");
    user.open(path("colours.onnx"));
    waitUntilFree(user, "run");
    QVERIFY(!user.find<QTreeView>("runOutputs")->isVisible());
    user.click("runStart");
    QVERIFY(isRunning(user, "run"));
    user.close();
  }
};

QTEST_MAIN(RunTest)
#include "run_test.moc"
