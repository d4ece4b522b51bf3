#include <QTest>
#include <algorithm>
#include <filesystem>
#include <random>

#include "cost/evaluation/metrics.h"
#include "cost/evaluation/validation.h"
#include "cost/trees/boosted_trees.h"
#include "support/error.h"
#include "support/files.h"

using namespace hone;

namespace {

using Values = std::vector<double>;

ptrdiff_t threadCount() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

// Programs of one to four rows. As in real ones, a feature gives their number. Three more decide the
// throughput, and the rest are noise or constant.
struct SyntheticPrograms {
  SyntheticPrograms(size_t count, uint64_t seed) : features(count) {
    std::mt19937_64 random(seed);
    for (Features& program : features) {
      program.values.resize((1 + random() % 4) * featureNames().size());
      std::ranges::generate(program.values, [&] { return std::uniform_real_distribution<float>()(random); });
      float throughput = 0;
      for (size_t row = 0; row < program.rows(); ++row) {
        float* values = &program.values[row * featureNames().size()];
        std::fill(values + 40, values + featureNames().size(), 0);
        values[0] = static_cast<float>(program.rows());
        throughput += (values[3] * values[10] + values[20] * values[20]) / 4;
      }
      pointers.push_back(&program);
      samples.push_back({&program, throughput});
      throughputs.push_back(throughput);
    }
  }

  std::vector<Features> features;
  std::vector<const Features*> pointers;
  std::vector<TrainingSample> samples;
  Values throughputs;
};

CostModelOptions fetchOptions() {
  QFETCH(QString, name);
  QFETCH(QString, loss);
  return {name.toStdString(), 1, lossNamed(loss.toStdString())};
}

}  // namespace

class CostTest : public QObject {
  Q_OBJECT

 private slots:
  void measuresRankCorrelation() {
    QCOMPARE(spearman(Values{1, 2, 3}, Values{1, 10, 1000}).value(), 1.0);
    QCOMPARE(spearman(Values{1, 2, 3}, Values{3, 2, 1}).value(), -1.0);
    // The ranks are 1, 2.5, 2.5, 4 and 1, 3, 2, 4.
    QCOMPARE(spearman(Values{1, 5, 5, 9}, Values{1, 3, 2, 4}).value(), 4.5 / std::sqrt(4.5 * 5));
    QVERIFY(!spearman(Values{2, 2, 2}, Values{1, 2, 3}));
    QVERIFY(!spearman({}, {}));
  }

  void measuresErrorAndTheTop() {
    QCOMPARE(rmse(Values{1, 2}, Values{4, 6}).value(), std::sqrt(12.5));
    QVERIFY(!rmse({}, {}));
    QCOMPARE(topScore(Values{3, 2, 1}, Values{0.2, 0.4, 0.8}, 2).value(), 0.5);
    QVERIFY(!topScore(Values{1}, Values{0}, 1));
  }

  void learnsARanking_data() {
    QTest::addColumn<QString>("name");
    QTest::addColumn<QString>("loss");
    for (const std::string& name : treeModelNames()) {
      for (const char* loss : {"squared", "ranking"}) {
        QTest::addRow("%s %s", name.c_str(), loss) << name.c_str() << loss;
      }
    }
  }

  void learnsARanking() {
    const ptrdiff_t threadsBefore = threadCount();
    const std::unique_ptr<CostModel> model = makeCostModel(fetchOptions());
    QVERIFY(!model->isTrained() && model->featureImportance().empty());
    const SyntheticPrograms seen(600, 1);
    model->train(seen.samples, {});

    const SyntheticPrograms unseen(100, 2);
    const Values scores = model->predict(unseen.pointers);
    QVERIFY(spearman(scores, unseen.throughputs).value() > 0.8);
    const double mean = std::accumulate(seen.throughputs.begin(), seen.throughputs.end(), 0.0) / 600;
    QVERIFY(rmse(scores, unseen.throughputs).value() <
            0.6 * rmse(Values(100, mean), unseen.throughputs).value());

    double total = 0;
    std::map<std::string, double> importance = model->featureImportance();
    for (const auto& [name, share] : importance) {
      total += share;
    }
    QCOMPARE(total, 1.0);
    QVERIFY(importance[featureNames()[20]] > 3 * importance[featureNames()[21]]);

    // Idle OpenMP threads would spin while the worker times.
    QCOMPARE(threadCount(), threadsBefore);

    model->train(seen.samples, {});
    QCOMPARE(model->predict(unseen.pointers), scores);
    QVERIFY_THROWS_EXCEPTION(Cancelled, model->train(seen.samples, [] { return true; }));
    QVERIFY(!model->isTrained());
  }

  void copesWithLittleToLearn_data() { learnsARanking_data(); }

  void copesWithLittleToLearn() {
    CostModelOptions options = fetchOptions();
    options.seed = UINT64_MAX;
    const std::unique_ptr<CostModel> model = makeCostModel(options);
    const Features same{std::vector<float>(featureNames().size(), 1)};
    const Features none;
    model->train(std::vector<TrainingSample>{{&same, 1}, {&same, 0.5}, {&none, 0}}, {});
    const double score = model->predict(std::array{&same}).at(0);
    QVERIFY(score >= 0.5 && score <= 1);
    QCOMPARE(model->predict(std::array{&none}).size(), 1U);

    for (size_t count = 1; count < 8; ++count) {
      SyntheticPrograms few(count, count);
      model->train(few.samples, {});
      QVERIFY(std::isfinite(model->predict(few.pointers).at(0)));
      std::ranges::for_each(few.samples, [](TrainingSample& sample) { sample.throughput = 0; });
      model->train(few.samples, {});
      QVERIFY(std::abs(model->predict(few.pointers).at(0)) < 0.01);
    }
  }

  // Within each task a feature raises the throughput, but it is higher throughout the slower task.
  void ranksWithinATaskOnly() {
    std::vector<Features> features(200, {std::vector<float>(featureNames().size())});
    std::vector<TrainingSample> samples;
    for (int i = 0; i < 200; ++i) {
      features[i].values[0] = static_cast<float>(i);
      samples.push_back({&features[i], (i < 100 ? 0.6 : 0) + 0.004 * (i % 100), i / 100});
    }
    const std::unique_ptr<CostModel> model = makeCostModel({.loss = Loss::Ranking});
    model->train(samples, {});
    const Values scores = model->predict(
        std::array<const Features*, 4>{&features[10], &features[90], &features[110], &features[190]});
    QVERIFY(scores[0] < scores[1] && scores[2] < scores[3] && scores[0] < scores[3]);
  }

  // No bagging is asked for, so only gradient-based sampling can make the step differ from that on every row.
  // It reweights the rows that it draws, so the step stays near.
  void lightGbmSamplesByGradient() {
    constexpr size_t kRows = 1000;
    FeatureMatrix rows{.columns = 1};
    std::vector<float> gradients;
    for (size_t i = 0; i < kRows; ++i) {
      rows.values.push_back(static_cast<float>(i % 2));
      // The even rows have a few large gradients among small ones that differ.
      gradients.push_back(i % 2 == 1 ? 0 : (i % 20 == 0 ? -1000 : -1 - static_cast<float>(i) / kRows));
    }
    const auto stepOf = [&](double rowShare) {
      const auto booster =
          kLightGbm.grow(rows, {.learningRate = 1, .featureShare = 1, .rowShare = rowShare}, 1);
      std::vector<float> hessians(kRows, 1);
      const double first = booster->addTree(gradients, hessians)[0];  // This one sees every row.
      return booster->addTree(gradients, hessians)[0] - first;
    };
    QVERIFY(stepOf(0.6) != stepOf(1));
    QVERIFY(std::abs(stepOf(0.6) / stepOf(1) - 1) < 0.2);
  }

  // The true time is the first part plus twice a second. Training sees no program under half the best's
  // speed.
  void reachesBeyondTheTrainingTrials_data() { learnsARanking_data(); }

  void reachesBeyondTheTrainingTrials() {
    const auto programOf = [](double flops, double core, double stalls) {
      Features program{std::vector<float>(featureNames().size())};
      for (const auto& [name, value] :
           {std::pair("program.flops", flops), {"cycles.bottleneck", core}, {"cycles.l2_stalls", stalls}}) {
        program.values.at(std::ranges::find(featureNames(), name) - featureNames().begin()) =
            static_cast<float>(value);
      }
      return program;
    };
    std::vector<Features> features(200);
    std::vector<TrainingSample> samples;
    for (int i = 0; i < 200; ++i) {
      const int task = i / 100;
      const double best = task == 0 ? 1 : 10;
      const double core = 1 + 0.04 * (i % 10);
      const double stalls = 0.03 * std::floor(i % 100 / 10.0);
      features[i] = programOf(task, best * core, best * stalls);
      samples.push_back({&features[i], 1 / (core + 2 * stalls), task});
    }
    const std::unique_ptr<CostModel> model = makeCostModel(fetchOptions());
    model->train(samples, {});
    const std::array slow = {programOf(0, 4, 0), programOf(0, 1, 2), programOf(1, 80, 0)};
    const Values scores = model->predict(std::array{&slow[0], &slow[1], &slow[2]});
    QVERIFY(scores[0] > scores[1] && scores[1] > scores[2]);
    if (fetchOptions().loss == Loss::Squared) {  // The other learns order alone.
      QVERIFY(rmse(scores, Values{1 / 4.0, 1 / 5.0, 1 / 8.0}).value() < 0.05);
    }
  }

  void givesSeededRandomScores() {
    const SyntheticPrograms programs(300, 1);
    const auto scoresOf = [&](uint64_t seed) {
      const std::unique_ptr<CostModel> model = makeCostModel({"random", seed});
      model->train(programs.samples, {});
      return model->predict(programs.pointers);
    };
    QCOMPARE(scoresOf(1), scoresOf(1));
    QVERIFY(scoresOf(1) != scoresOf(2));
    QVERIFY(std::abs(spearman(scoresOf(1), programs.throughputs).value()) < 0.2);
  }

  void neverTestsOnWhatItTrainedOn() {
    SyntheticPrograms programs(120, 1);
    std::vector<uint64_t> groups;
    for (size_t i = 0; i < 120; ++i) {
      programs.samples[i].task = static_cast<int>(i / 60);
      groups.push_back(i / 2);
    }
    const std::vector<Fold> folds = makeFolds(programs.samples, groups, 3);
    const auto groupOf = [&](const TrainingSample& sample) {
      return (sample.features - programs.features.data()) / 2;
    };
    for (const Fold& fold : folds) {
      QCOMPARE(fold.test.size(), 40U);
      QCOMPARE(fold.training.size(), 80U);
      for (const TrainingSample& sample : fold.test) {
        QCOMPARE(std::ranges::count(fold.training, groupOf(sample), groupOf), 0);
      }
    }
    const Validation validation = validate({}, folds, {});
    QCOMPARE(validation.tasks.size(), 2U);
    QCOMPARE(validation.tasks[1].samples, 60);
    QCOMPARE(*validation.mean.spearman, (*validation.tasks[0].spearman + *validation.tasks[1].spearman) / 2);
    QVERIFY_THROWS_EXCEPTION(UserError, makeFolds(programs.samples, groups, 61));
  }

  void readsTheOptionsThatItWrote() {
    const TemporaryFolder folder;
    for (const TreeParameters& parameters : parameterGrid()) {
      const CostModelOptions options{"lgb", UINT64_MAX, Loss::Ranking, parameters};
      writeCostModelOptions(folder.path() / "options.json", options);
      QVERIFY(readCostModelOptions(folder.path() / "options.json") == options);
    }
    QVERIFY(parameterGrid().front() == TreeParameters());
    const CostModelOptions typed = parseCostModelOptions(
        "\xEF\xBB\xBF{\"format\": \"hone-cost-model\",\r\n\"version\": 1, \"parameters\": {\"trees\": 9.0}}");
    QVERIFY(typed == CostModelOptions{.parameters = {.trees = 9}});
  }

  void refusesBadOptions_data() {
    QTest::addColumn<QString>("text");
    QTest::addColumn<QString>("message");
    const QString start = "{\"format\": \"hone-cost-model\", \"version\": 1, ";
    QTest::newRow("empty") << "" << "not JSON";
    QTest::newRow("deep") << QString(5000, '[') << "nested";
    QTest::newRow("foreign") << "[1]" << "format";
    QTest::newRow("newer") << QString(start).replace("1", "2") + "\"seed\": 0}" << "version is 2";
    QTest::newRow("model") << start + "\"cost_model\": \"cat\"}" << "xgb, lgb";
    QTest::newRow("loss") << start + "\"loss\": 3}" << "'loss' must be a name";
    QTest::newRow("seed") << start + "\"seed\": -1}" << "'seed'";
    QTest::newRow("field") << start + "\"trees\": 1}" << "no field 'trees'";
    QTest::newRow("name") << start + "\"parameters\": {\"eta\": 1}}" << "learning_rate";
    QTest::newRow("range") << start + "\"parameters\": {\"trees\": 1e30}}" << "from 1 to 10000";
    QTest::newRow("fraction") << start + "\"parameters\": {\"bins\": 8.5}}" << "whole number";
    QTest::newRow("text") << start + "\"parameters\": {\"row_share\": \"1\"}}" << "'row_share' must be";
  }

  void refusesBadOptions() {
    QFETCH(QString, text);
    QFETCH(QString, message);
    try {
      parseCostModelOptions(text.toStdString());
      QFAIL("it was accepted");
    } catch (const UserError& error) {
      QVERIFY2(QString(error.what()).contains(message), error.what());
    }
  }
};

QTEST_GUILESS_MAIN(CostTest)
#include "cost_test.moc"
