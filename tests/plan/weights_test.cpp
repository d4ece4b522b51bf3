// Which forms of a weight the file holds, and which the library prepares.

#include "plan/weights.h"

#include <QTest>

#include "kernel/evaluate.h"
#include "kernel/text.h"

using namespace hone;

namespace {

Tensor matrixOf(int64_t rows, int64_t columns, uint64_t seed = 1) {
  return Tensor::random({DType::Float32, {rows, columns}}, seed);
}

Tensor transposeOf(const Tensor& matrix) {
  const std::vector<int64_t> extents = matrix.type().extents();
  Tensor result({DType::Float32, {extents[1], extents[0]}});
  for (int64_t i = 0; float& value : result.values<float>()) {
    value = matrix.values<float>()[i % extents[0] * extents[1] + i / extents[0]];
    ++i;
  }
  return result;
}

// A form of a 256 by 512 matrix with that many rows.
std::shared_ptr<const Kernel> formWithRows(int rows) {
  return std::make_shared<const Kernel>(parseKernel(
      "kernel 2\ninput w: f32[256, 512]\nform[i: " + std::to_string(rows) + ", j: 512] = w[i // 4, j]"));
}

constexpr int64_t kRowBytes = 512 * sizeof(float);

}  // namespace

class WeightsTest : public QObject {
  Q_OBJECT

 private slots:
  void onePackingOfAboutItsSizeIsStored() {
    WeightPool pool;
    const Tensor weight = matrixOf(256, 512);
    const auto padded = formWithRows(264);
    QCOMPARE(pool.add({weight}, padded), pool.add({weight}, padded));
    const WeightLayout layout = pool.finish();
    QCOMPARE(layout.storedBytes, 264 * kRowBytes);
    QCOMPARE(layout.preparedBytes, 0);
  }

  void largeFormsArePreparedAndSmallOnesStored() {
    WeightPool pool;
    const Tensor weight = matrixOf(256, 512);
    const size_t large = pool.add({weight}, formWithRows(1024));
    const size_t small = pool.add({weight}, formWithRows(2));
    const size_t plain = pool.add({weight});
    const WeightLayout layout = pool.finish();
    QCOMPARE(layout.blocks[large].preparedFrom, std::vector{plain});
    QVERIFY(!layout.blocks[small].isPrepared());
    QCOMPARE(layout.storedBytes, (256 + 2) * kRowBytes);
    QCOMPARE(layout.preparedBytes, 1024 * kRowBytes);
  }

  void twoPackingsComeFromOnePlainCopy() {
    WeightPool pool;
    const Tensor weight = matrixOf(256, 512);
    pool.add({weight}, formWithRows(256));
    pool.add({weight}, formWithRows(264));
    const WeightLayout layout = pool.finish();
    QCOMPARE(layout.storedBytes, 256 * kRowBytes);
    QCOMPARE(layout.preparedBytes, (256 + 264) * kRowBytes);
  }

  void aTransposedCopyIsMadeFromTheFirst() {
    const Tensor embedding = matrixOf(512, 256);
    const Tensor head = transposeOf(embedding);
    for (const auto& form : {formWithRows(256), std::shared_ptr<const Kernel>()}) {
      WeightPool pool;
      const size_t first = pool.add({embedding});
      const size_t second = pool.add({head}, form);
      const WeightLayout layout = pool.finish();
      QCOMPARE(layout.storedBytes, 256 * kRowBytes);
      QCOMPARE(layout.blocks[second].preparedFrom, std::vector{first});
      const Tensor prepared = evaluate(*layout.blocks[second].preparation, std::vector{embedding});
      QCOMPARE(relativeError(prepared, form ? evaluate(*form, std::vector{head}) : head), 0.0);
    }
  }

  void aWidenedCopyIsMadeFromTheNarrowOne() {
    const Tensor narrow = Tensor::random({DType::Float16, {512, 256}}, 1);
    Tensor wide({DType::Float32, {512, 256}});
    for (int64_t i = 0; float& value : wide.values<float>()) {
      value = static_cast<float>(narrow.realAt(i++));
    }
    for (const Tensor& head : {wide, transposeOf(wide)}) {
      WeightPool pool;
      pool.add({narrow});
      const size_t second = pool.add({head});
      const WeightLayout layout = pool.finish();
      QCOMPARE(layout.storedBytes, narrow.type().byteCount());
      QCOMPARE(relativeError(evaluate(*layout.blocks[second].preparation, std::vector{narrow}), head), 0.0);
    }
  }

  void nothingIsPreparedFromWhatIsPrepared() {
    const Tensor embedding = matrixOf(256, 512);
    const Tensor head = transposeOf(embedding);
    WeightPool pool;
    pool.add({head.reshaped({256, 512})}, formWithRows(1024));
    pool.add({embedding});
    pool.add({head});
    const WeightLayout layout = pool.finish();
    QVERIFY(layout.blocks[0].isPrepared());
    for (const WeightBlock& block : layout.blocks) {
      for (const size_t source : block.preparedFrom) {
        QVERIFY(!layout.blocks[source].preparation);
      }
    }
  }

  void oneOtherValueKeepsMatricesApart() {
    const Tensor embedding = matrixOf(512, 256);
    const Tensor head = transposeOf(embedding);
    head.values<float>()[255 * 512 + 500] += 1;
    WeightPool pool;
    pool.add({embedding});
    pool.add({head});
    QCOMPARE(pool.finish().storedBytes, 2 * 256 * kRowBytes);
  }
};

QTEST_GUILESS_MAIN(WeightsTest)
#include "weights_test.moc"
