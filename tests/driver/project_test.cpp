#include <QTest>

#include "driver/project/project_file.h"
#include "support/files.h"

using namespace hone;

namespace {

namespace fs = std::filesystem;

Project withEveryKindOfWork(const fs::path& folder) {
  Project project{.model = folder / "net.cfg",
                  .opening = {.darknetBatchNorm = DarknetBatchNorm::Fork,
                              .samples = {folder / "data/samples.npz", folder / "in.npz"}},
                  .library = {.soname = "libnet.so.1"}};
  const std::string typed = "schedule 1\n# Why.\nunroll out i\n";
  project.work.noteKeptText("out", typed, project.schedules["out"] = parseSchedule(typed));
  project.work.drafts = {{"empty", ""}, {"wrong", "split \"四\" ?[2,\n\n\t\\"}, {"whole", "schedule 1\n"}};
  project.work.setAside = {{"out", "first"}, {"out", "second\n"}};
  project.work.calibration = {
      .options = {{}, CalibrationMethod::Divergence, 99.5, 7, -3.5, {}, false},
      .report =
          {.layers = {{"a", "Conv", 0, {-0.1, 1e30}, 41.25, 1e-3 / 3, 2e-4, LayerReport::Choice::ByUser}, {}},
           .weightBits = 7,
           .weightHashes = {1, uint64_t{1} << 47},
           .samples = 12,
           .signalToNoise = 0,
           .floatSeconds = 0.5,
           .chosenSeconds = 0.25},
      .measuredLayers = {"a"},
      .measuredWith = fingerprintOf(project)};
  project.work.runRequest = {RunRequest::Source::Picture,
                             folder / "in.npz",
                             {folder / "cat.png", 0, {0, 0.5, 1}, {1, 1, 0.1}, true},
                             folder / "labels.txt",
                             uint64_t{1} << 40,
                             RunRequest::Reference::None,
                             folder / "out.npz",
                             0,
                             1e-7,
                             false};
  project.work.tuningBudget = {.trials = 640, .earlyStopping = 50};
  return project;
}

}  // namespace

class ProjectTest : public QObject {
  Q_OBJECT

 private slots:
  void workComesBackWholeWhereverItsFolderMoves() {
    const TemporaryFolder temporary;
    const fs::path first = fs::canonical(temporary.path()) / "first";
    const fs::path second = first.parent_path() / "second";
    fs::create_directory(first);
    writeProject(withEveryKindOfWork(first), first / "p.hone");
    fs::rename(first, second);
    QVERIFY(readProject(second / "p.hone") == withEveryKindOfWork(second));
  }

  void aProjectThatCouldNotBeReadIsNotWritten() {
    const TemporaryFolder folder;
    Project project{.model = folder.path() / "net.onnx"};
    writeProject(project, folder.path() / "p.hone");
    project.work.drafts["out"] = std::string(5 << 20, 'x');
    QVERIFY_THROWS_EXCEPTION(UserError, writeProject(project, folder.path() / "p.hone"));
    QVERIFY(!readProject(folder.path() / "p.hone").work.hasDrafts());
  }

  void earlierFormatsAreMigrated() {
    const auto parse = [](int format, std::string_view fields) {
      return parseProject(fmt::format(R"({{"hone_project": {}, "model": "/m.onnx", {}}})", format, fields),
                          {});
    };
    for (const int format : {1, 2}) {
      QCOMPARE(parse(format, R"("threads": 4096)").threads, 1024);
      QCOMPARE(parse(format, R"("threads": 7)").threads, 7);
      QVERIFY_THROWS_EXCEPTION(UserError, parse(format, R"("threads": "all")"));
    }
    QVERIFY_THROWS_EXCEPTION(UserError, parse(3, R"("threads": 1025)"));

    const Project unlimited =
        parse(2, R"("tuning_budget": {"seconds": 0, "trials": 640, "early_stopping": 0})");
    QVERIFY(unlimited.work.tuningBudget == TuningBudget{.trials = 640});
    QVERIFY(parseProject(toText(unlimited, {}), {}) == unlimited);
    QCOMPARE(parse(2, R"("tuning_budget": {"trials": 5})").work.tuningBudget.seconds, 300.0);
    QVERIFY_THROWS_EXCEPTION(UserError, parse(2, R"("tuning_budget": 0)"));
    QVERIFY_THROWS_EXCEPTION(UserError, parse(0, R"("threads": 1)"));

    const Project sampled = parse(3, R"("run_input": {"source": "arrays", "arrays": "/run.npz"},
                                        "calibration": {"options": {"samples": "/all.npz", "max_samples": 9}})");
    QVERIFY(sampled.opening.samples == std::vector<fs::path>({"/all.npz", "/run.npz"}));
    QVERIFY(sampled.work.runRequest.inputs == "/run.npz" &&
            sampled.work.calibration.options.mostSamples == 9);
    QVERIFY(!sampled.opening.plansForSamples && fingerprintOf(sampled) == fingerprintOf({}));
    QVERIFY(parseProject(toText(sampled, {}), {}) == sampled);
    QVERIFY_THROWS_EXCEPTION(UserError, parse(3, R"("calibration": {"options": {"samples": 1}})"));
  }

  void theFirstFormatOpensWhole() {
    const fs::path released = HONE_SHARED_DIR "/released/0216b4c";
    if (!fs::exists(released)) {
      QSKIP("the released files are absent");
    }
    const fs::path folder = fs::canonical(released);
    const Project project = readProject(folder / "net.hone");
    QVERIFY(project == Project({.model = folder / "net.onnx",
                                .opening = {.disabledPasses = {"merge-products"}},
                                .target = "x86-64-v3",
                                .threads = 1,
                                .tuningRecords = folder / "records.db",
                                .schedules = project.schedules}));
    QCOMPARE(project.schedules.at("conv_relu_2").steps.size(), 13U);
    QVERIFY(findUnfitSchedules(project, openModelOf(project, {})).empty());
    QVERIFY(parseProject(toText(project, folder), folder) == project);
  }
};

QTEST_MAIN(ProjectTest)
#include "project_test.moc"
