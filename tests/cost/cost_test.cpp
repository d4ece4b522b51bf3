#include <QTest>
#include <algorithm>
#include <filesystem>
#include <random>
#include <set>

#include "cost/cost_model.h"
#include "support/error.h"
#include "support/progress.h"

using namespace hone;

namespace {

constexpr int64_t kSize = 256;

const FeatureContext kContext{
    .target = {.vectorBytes = 32, .fusedMultiplyAdd = true}, .threads = 2, .flops = 1};

TensorType matrixType() { return {DType::Float32, {kSize, kSize}}; }

LoopProgram programOf(Stmt body) {
  return {{{"a", matrixType()}, {"b", matrixType()}, {"c", matrixType()}}, std::move(body)};
}

Stmt loop(const char* name, int64_t extent, Stmt body, LoopKind kind = LoopKind::Serial) {
  return makeFor({name, 0, extent}, kind, std::move(body));
}

Expr at(const char* matrix, const Expr& row, const Expr& column) {
  return load(matrix, DType::Float32, {row, column});
}

LoopProgram matrixProduct(int64_t rows, int64_t columns) {
  const Expr i = variable("io") * rows + variable("ii");
  const Expr j = variable("jo") * columns + variable("ji");
  const Expr k = variable("k");
  const Stmt update = makeStore("c", {i, j}, at("c", i, j) + at("a", i, k) * at("b", k, j), "c");
  const Stmt tile = loop("ii", rows, loop("ji", columns, update, LoopKind::Vectorized), LoopKind::Unrolled);
  return programOf(
      makeParallel({{"io", 0, kSize / rows}}, loop("jo", kSize / columns, loop("k", kSize, tile))));
}

double feature(const LoopProgram& program, const std::string& name, size_t row = 0) {
  const std::vector<std::string>& names = featureNames();
  const auto column = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
  expect(column < names.size(), "the feature exists");
  return extractFeatures(program, kContext).values.at(row * names.size() + column);
}

ptrdiff_t threadCount() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

// Programs of one to four rows. As in real ones, a feature gives their number. Three more decide the
// throughput, and the rest are noise.
struct SyntheticPrograms {
  SyntheticPrograms(size_t count, uint64_t seed) : features(count) {
    std::mt19937_64 random(seed);
    for (Features& program : features) {
      program.values.resize((1 + random() % 4) * featureNames().size());
      std::ranges::generate(program.values, [&] { return std::uniform_real_distribution<float>()(random); });
      float throughput = 0;
      for (size_t row = 0; row < program.rows(); ++row) {
        float* values = &program.values[row * featureNames().size()];
        values[0] = static_cast<float>(program.rows());
        throughput += (values[3] * values[10] + values[20] * values[20]) / 4;
      }
      pointers.push_back(&program);
      samples.push_back({&program, throughput});
    }
  }

  std::vector<Features> features;
  std::vector<const Features*> pointers;
  std::vector<TrainingSample> samples;
};

}  // namespace

class CostTest : public QObject {
  Q_OBJECT

 private slots:
  void everyFeatureHasItsOwnName() {
    const std::vector<std::string>& names = featureNames();
    QCOMPARE(std::set(names.begin(), names.end()).size(), names.size());
    QCOMPARE(extractFeatures(matrixProduct(4, 16), kContext).values.size(), names.size());
  }

  void describesARegisterTile() {
    const LoopProgram program = matrixProduct(4, 16);
    QCOMPARE(feature(program, "statement.iterations"), double{kSize * kSize * kSize});
    QCOMPARE(feature(program, "operations.multiplies"), 1.0);
    QCOMPARE(feature(program, "operations.adds"), 1.0);
    QCOMPARE(feature(program, "tile.stored_vectors"), 8.0);
    QCOMPARE(feature(program, "tile.loads_per_vector"), (4 + 2) / 8.0);
    QCOMPARE(feature(program, "tile.register_pressure"), (8 + 2 + 1) / 16.0);
    QCOMPARE(feature(program, "tile.reduction_steps"), double{kSize});
    QCOMPARE(feature(matrixProduct(4, 4), "tile.lane_use"), 0.5);
    QCOMPARE(feature(matrixProduct(256, 8), "statement.thread_balance"), 0.5);
  }

  void describesReuseAndMisses() {
    const LoopProgram program = matrixProduct(4, 16);
    QCOMPARE(feature(program, "buffer1.reuse_count"), 16.0);            // Four rows of a serve every jo.
    QCOMPARE(feature(program, "buffer1.reused_bytes_over_l1"), 0.125);  // They are 4 KiB.
    QCOMPARE(feature(program, "buffer2.loop_stride_bytes"), 1024.0);
    // Each of the 64 row blocks streams all of b through the first level; everything fits the second.
    QCOMPARE(feature(program, "program.l1_miss_bytes_per_flop"), 64.0 * (kSize + 4 + 4) * kSize * 4);
    QCOMPARE(feature(program, "program.l2_miss_bytes_per_flop"), 3.0 * kSize * kSize * 4);
  }

  void seesThroughDividedIndicesAndLets() {
    const Expr t = variable("t");
    const Expr row = floorDiv(t, 16);
    const Expr column = floorMod(t, 16);
    const Stmt copy = makeStore("c", {row, column}, at("a", column, row), "c");
    const Stmt body = makeLet("t", variable("o") * 8 + variable("v"), copy);
    const LoopProgram program = programOf(loop("o", 8, loop("v", 8, body, LoopKind::Vectorized)));
    QCOMPARE(feature(program, "buffer0.bytes"), 64.0 * 4);
    QCOMPARE(feature(program, "buffer0.vector_stride"), 1.0);
    QCOMPARE(feature(program, "buffer1.vector_stride"), double{kSize});
    QCOMPARE(feature(program, "tile.gathered_lanes_per_vector"), 8.0);
  }

  void weighsTheVariantsOfAnUnevenTile() {
    const Expr i = variable("o") * 5 + variable("i");
    const Stmt copy = makeStore("c", {0, i}, at("a", 0, i), "c");
    const LoopProgram program =
        programOf(loop("o", 4, makeIf(less(variable("o"), 3), loop("i", 5, copy), loop("i", 2, copy))));
    QCOMPARE(feature(program, "statement.iterations", 0), 15.0);
    QCOMPARE(feature(program, "statement.iterations", 1), 2.0);
  }

  void learnsARanking_data() {
    QTest::addColumn<QString>("name");
    for (const std::string& name : learnedCostModelNames()) {
      QTest::newRow(name.c_str()) << QString::fromStdString(name);
    }
  }

  void learnsARanking() {
    QFETCH(QString, name);
    const ptrdiff_t threadsBefore = threadCount();
    const std::unique_ptr<CostModel> model = makeCostModel({name.toStdString(), 1});
    QVERIFY(!model->isTrained());
    model->train(SyntheticPrograms(600, 1).samples, {});

    const SyntheticPrograms unseen(100, 2);
    const std::vector<double> scores = model->predict(unseen.pointers);
    double rightPairs = 0;
    for (size_t a = 0; a < 100; ++a) {
      for (size_t b = 0; b < a; ++b) {
        rightPairs +=
            (scores[a] < scores[b]) == (unseen.samples[a].throughput < unseen.samples[b].throughput);
      }
    }
    QVERIFY2(rightPairs / 4950 > 0.8, qPrintable(QString::number(rightPairs / 4950)));

    // Idle OpenMP threads would spin while the worker times.
    QCOMPARE(threadCount(), threadsBefore);
  }

  void copesWithNothingToLearn_data() { learnsARanking_data(); }

  void copesWithNothingToLearn() {
    QFETCH(QString, name);
    const std::unique_ptr<CostModel> model = makeCostModel({name.toStdString(), UINT64_MAX});
    const Features same = extractFeatures(matrixProduct(4, 16), kContext);
    const Features none;
    const std::vector<TrainingSample> samples = {{&same, 1}, {&same, 0.5}, {&none, 0}};
    model->train(samples, {});
    const double score = model->predict(std::array{&same}).at(0);
    QVERIFY(score >= 0.5 && score <= 1);
    QCOMPARE(model->predict(std::array{&none}).size(), 1U);
    QVERIFY_THROWS_EXCEPTION(Cancelled, model->train(SyntheticPrograms(9, 1).samples, [] { return true; }));
  }
};

QTEST_GUILESS_MAIN(CostTest)
#include "cost_test.moc"
