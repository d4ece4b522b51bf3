#include "driver/tune/stored_options.h"

#include <QTest>

#include "codegen/targets.h"
#include "store/records.h"
#include "store/run_log.h"
#include "support/files.h"
#include "tests/common/other_value.h"

namespace hone::testing {

class StoredOptionsTest : public QObject {
  Q_OBJECT

  Model model_;

  RunSettings settingsFor(const TuneOptions& options) const {
    return settingsOf(model_, options, costModelOptionsOf(options, {}));
  }

  void change(const Field& field) const {
    field.setValue(field.name == "tasks" ? FieldValue{model_.tasks[1].name, model_.tasks[0].name}
                                         : otherValueFor(field));
  }

 private slots:
  void initTestCase() { model_ = openModel(HONE_SAMPLE_MODEL); }

  void everyStoredOptionComesBackAndOnlyLimitsMayChange() {
    const TemporaryFolder folder;
    const std::filesystem::path database = folder.path() / "records.db";
    TuneOptions options{.target = resolveTarget("x86-64-v2"), .threads = 1};
    RunSummary earlier{settingsFor(options)};
    QStringList changeable;
    for (const Field& field : fieldsOf(options)) {
      if (field.inRun == Field::InRun::Apart) {
        continue;
      }
      change(field);
      try {
        requireSameRun(earlier, settingsFor(options));
        changeable << field.flag.data();
      } catch (const UserError& error) {
        QVERIFY2(QString(error.what()).contains(QString("another %1.").arg(field.flag.data())), error.what());
      }
      const int64_t run = RunLog(database, settingsFor(options)).run();
      TuneOptions resumed = optionsToResume(model_, database, run);
      QVERIFY2(differingFields(fieldsOf(resumed), fieldsOf(options)).empty(), field.flag.data());
      earlier = TuningRecords(database).run(run);
    }
    QCOMPARE(changeable,
             QStringList({"--time", "--trials", "--early-stopping", "--timeout", "--no-model-timing"}));
  }

  void optionsAreStoredAsEarlierReleasesStoredThem() {
    const RunSettings settings =
        settingsFor({.target = resolveTarget("x86-64-v2"),
                     .budget = {.seconds = 300, .trials = 60},
                     .loss = Loss::Ranking,
                     .tasks = {"a", "b"},
                     .maxLibraryBytes = 60'000'000,
                     .measuring = {.timeoutSeconds = 2.5, .cache = CacheState::Cold, .runners = {"ssh pi"}},
                     .timeModel = false});
    QCOMPARE(settings.options, (std::map<std::string, std::string>{{"time", "300"},
                                                                   {"trials", "60"},
                                                                   {"loss", "ranking"},
                                                                   {"tasks", "a,b"},
                                                                   {"max-library-size", "60000000"},
                                                                   {"timeout", "2.5"},
                                                                   {"cache-state", "cold"},
                                                                   {"no-model-timing", "true"}}));
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::StoredOptionsTest)
#include "stored_options_test.moc"
