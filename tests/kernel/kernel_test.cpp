#include <QTest>
#include <array>
#include <cmath>
#include <random>

#include "kernel/conversion.h"
#include "kernel/evaluate.h"
#include "kernel/in_bounds.h"
#include "kernel/symbols.h"
#include "kernel/text.h"
#include "support/error.h"

using namespace hone;

namespace {

const std::string kOpen = "kernel 3\nestimate $0: 8\nestimate $1: 3\ninput x: f32[$0]\ninput at: i64[$1]\n";
const std::string kFixed = "kernel 1\ninput x: f32[8]\ninput at: i64[3]\n";

// Each is as toText writes it.
const std::array kSafe{
    kFixed + "y[i: 3] = x[min(max(at[i], 0), 7)]\n",
    kFixed + "y[i: 3] = select(0 <= at[i] && at[i] < 8, x[at[i]], 0.0)\n",
    kFixed + "y[i: 4] = sum(k: 2) x[i * 2 + k]\n",
    kOpen + "y[i: $0] = x[$0 - 1 - i]\n",
    kOpen + "y[i: $0 // 2] = product(k: 2) x[i * 2 + k]\n",
    kOpen + "y[i: $0] = select(i + 1 < $0, x[i + 1], 0.0)\n",
    kOpen + "y[i: $1] = select(0 <= at[i] && at[i] < $0, x[at[i]], 0.0)\n",
    kOpen + "y[i: $0] = x[i]\nupdate(i: max($0 - 1, 0)) y[i + 1] = y[i] + x[i + 1]\n",
    kOpen + "y[i: 4] = 0\nupdate(j: $1) y[at[j] % 4] = y[at[j] % 4] + 1\n",
};

std::string refusalOf(const std::string& text) {
  try {
    checkInBounds(parseKernel(text));
    return "";
  } catch (const UserError& error) {
    return error.what();
  }
}

template <typename Value>
Tensor vectorOf(DType type, const std::vector<Value>& values) {
  const Tensor tensor({type, {values.size()}});
  std::ranges::copy(values, tensor.values<Value>().begin());
  return tensor;
}

bool isQuick(const Kernel& kernel) {
  constexpr int kMostPoints = 1000;
  return std::ranges::all_of(kernel.parameters,
                             [](const Parameter& p) { return p.type.elementCount() < kMostPoints; }) &&
         std::ranges::all_of(kernel.stages, [](const Stage& s) {
           return pointCount(s.allAxes()) < kMostPoints &&
                  (!s.update || pointCount(s.update->axes) < kMostPoints);
         });
}

}  // namespace

class KernelTest : public QObject {
  Q_OBJECT

 private slots:
  void safeKernelsAreAcceptedAndKeepTheirText() {
    for (const std::string& text : kSafe) {
      QCOMPARE(refusalOf(text).c_str(), "");
      QCOMPARE(toText(parseKernel(text)).c_str(), text.c_str());
    }
  }

  void onlyNewFeaturesNeedTheSecondFormat() {
    const auto heading = [](const std::string& rest) {
      return toText(parseKernel("kernel 2\n" + rest)).substr(0, 8);
    };
    QCOMPARE(heading("input x: f32[8]\ny[i: 8] = tanh(x[i])"), std::string("kernel 1"));
    QCOMPARE(heading("input x: f32[8]\ny[i: 8] = erf(x[i])"), std::string("kernel 2"));
    QCOMPARE(heading("input x: f16[8]\ny[i: 8] = 1.0"), std::string("kernel 2"));
  }

  void estimatesChangeWithoutTheFormulas() {
    const Kernel kernel = withEstimates(parseKernel(kSafe[3]), {{"$0", 50}});
    QVERIFY(estimatesOf(kernel) == (SymbolValues{{"$0", 50}, {"$1", 3}}));
    QCOMPARE(toText(kernel), std::string(kSafe[3]).replace(kOpen.find('8'), 1, "50"));
    QCOMPARE(bindSymbols(kernel).output().type().elementCount(), 50);
  }

  void estimatesInsideNamesAreMigrated() {
    QCOMPARE(toText(parseKernel(
                 "kernel 2\ninput x: f32[$0@8]\ninput at: i64[$1@3]\ny[i: $0@8] = x[$0@8 - 1 - i]")),
             kSafe[3]);
    // Each number and estimate was a symbol of its own.
    const Kernel three = parseKernel("kernel 2\ninput x: f32[$0@8, $0@16, $1@16, $0@16]\ny[] = 0.0");
    QCOMPARE(toText(three).c_str(),
             "kernel 3\nestimate $0: 8\nestimate $1: 16\nestimate $2: 16\ninput x: f32[$0, $1, $2, $1]\ny[] "
             "= 0.0\n");
  }

  void faultsAreRefused() {
    const std::vector<std::pair<std::string, std::string>> faults{
        {"kernel 5\n", "format 5"},
        {kOpen + "y[i: $2] = 0.0", "no typical size"},
        {kOpen + "estimate $0: 8", "already has"},
        {kOpen + "estimate $2: -1", "whole number"},
        {kOpen + "estimate $2: 9999999999", "whole number"},
        {"kernel 2\ninput x: f32[$0@]", "line 2"},
        {kFixed + "y[i: 3] = x[at[i]]", "may lie outside"},
        {kFixed + "y[i: 3] = select(at[i] < 8, x[at[i]], 0.0)", "may lie outside"},
        {kOpen + "y[i: 4] = x[i]", "may lie outside"},
        {kOpen + "y[i: $1] = x[i]", "may lie outside"},
        {kOpen + "y[i: $0] = x[i + 1]", "may lie outside"},
        {kOpen + "y[i: $1] = x[max(min(at[i], $0 - 1), 0)]", "may lie outside"},  // x may be empty.
        {kOpen + "y[i: $0] = x[i]\nupdate(i: $0) y[i + 1] = 0.0", "may lie outside"},
        {kOpen + "y[i: $0 - 1] = 0.0", "may be negative"},
        {kOpen + "estimate $2: 8\ny[i: $2] = 0.0", "nothing gives"},
        {kOpen + "y[i: 2, j: i] = 0.0", "whole number"},
        {kOpen + "weight w: f32[$0]\ny[] = 0.0", "fixed shape"},
        {kOpen + "update(i: 1) x[0] = 0.0", "stage before it"},
        {kOpen + "y[i: 1] = 0.0\nupdate(j: 1) y[i] = 0.0", "no axis 'i'"},
        {kOpen + "y[i: 1] = 0.0\nupdate(j: 1) y[j] = 1", "its update is i64"},
        {kOpen + "y[i: 1] = sum(k: 2) 0.0\nupdate(j: 1) y[j] = 1.0", "no reduction"},
    };
    for (const auto& [text, reason] : faults) {
      QVERIFY2(refusalOf(text).find(reason) != std::string::npos, (text + "\n" + refusalOf(text)).c_str());
    }
  }

  void anUpdateSeesEarlierStores() {
    const std::array arguments{vectorOf<float>(DType::Float32, {1, 2, 3, 4}),
                               vectorOf<int64_t>(DType::Int64, {1, -1, 5})};
    const SymbolValues sizes{{"$0", 4}};
    const Kernel sums = bindSymbols(parseKernel(kSafe[7]), sizes);
    QVERIFY(std::ranges::equal(evaluate(sums, arguments).values<float>(), std::array{1.F, 3.F, 6.F, 10.F}));
    QCOMPARE(evaluateAt(sums, arguments, std::array<int64_t, 1>{2}).realAt(0), 6.0);
    QCOMPARE(countFlops(parseKernel(kSafe[7])), 7.0);
    const Kernel counts = bindSymbols(parseKernel(kSafe[8]), sizes);
    QVERIFY(std::ranges::equal(evaluate(counts, arguments).values<int64_t>(), std::array{0, 2, 0, 1}));
  }

  // The evaluator throws on a stray access, and a fault in the parser is anything but a UserError.
  void aConversionCopiesAndOnlyFloat16IsWidened() {
    const Tensor single({DType::Float32, {2}});
    std::ranges::copy(std::array{2049.0F, -1e5F}, single.values<float>().begin());
    const Tensor rounded = widened(converted(single, DType::Float16));
    QVERIFY(rounded.type() == single.type());
    QCOMPARE(rounded.realAt(0), 2048);
    QCOMPARE(rounded.realAt(1), -INFINITY);
    QVERIFY(converted(single, DType::Float32).data() != single.data());
    QVERIFY(widened(single).data() == single.data());
  }

  void damagedTextIsRefusedOrSafe() {
    constexpr auto kPieces = std::to_array<std::string_view>(
        {"",      "",     "0",    "1",    "9",    "i",   "-",   "+",     "*",
         "//",    "%",    "<",    "<=",   "(",    ")",   "[",   "]",     ",",
         "\n",    "$",    "@",    "$0",   "$1@3", "max", "min", "at[0]", "y",
         " + 1",  " - 1", " * 2", " % 3", "1e40", "!",   "||",  "true",  "9223372036854775807",
         "update"});
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < 6000; ++round) {
      std::string text = kSafe[random() % kSafe.size()];
      text.replace(text.size() - 1 - random() % (text.size() - 9), random() % 3,
                   kPieces[random() % kPieces.size()]);
      if (!refusalOf(text).empty()) {
        continue;
      }
      ++accepted;
      const Kernel kernel = parseKernel(text);
      QCOMPARE(toText(parseKernel(toText(kernel))).c_str(), toText(kernel).c_str());
      SymbolValues sizes;
      for (const Expr& size : symbolsOf(kernel)) {
        sizes[size->name] = static_cast<int64_t>(random() % 4);
      }
      if (const Kernel bound = bindSymbols(kernel, sizes); isQuick(bound)) {
        std::vector<Tensor> arguments;
        for (const Parameter& parameter : bound.parameters) {
          arguments.push_back(Tensor::random(parameter.type, round));
        }
        QVERIFY2(evaluate(bound, arguments).type() == bound.output().type(), text.c_str());
      }
    }
    QVERIFY(accepted > 100);
  }
};

QTEST_APPLESS_MAIN(KernelTest)
#include "kernel_test.moc"
