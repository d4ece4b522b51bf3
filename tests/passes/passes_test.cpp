#include <fmt/format.h>

#include <QTest>

#include "common/text_model.h"
#include "ops/verify_graph.h"
#include "pass_checks.h"
#include "plan/memory.h"

using Pass = hone::PassResult (*)(const hone::Graph&);
Q_DECLARE_METATYPE(Pass)

namespace hone::testing {
namespace {

constexpr Pass kFuse = withDefaults<fuseOperators>;
constexpr Pass kLayOut = withDefaults<transformLayout>;

// A graph with the outputs `outputs`, whose nodes may use any of these tensors.
Graph graphOf(std::string_view nodes, std::string_view outputs = "y") {
  constexpr const char* kInputs = R"(
    float[1,4,6,6] x, float[2,3] m, int32[3] n, float[0,3] empty, float[4,4,3,3] w, float[4,4,1,1] w1,
    float[4] wb, float[4,1,1] wc, float[1,4,4,4] wmap, float[3,4] wm, float[4,3] wt)";
  constexpr const char* kConstants = R"(
    float zero = {0}, float one = {1}, float two = {2}, float half = {0.5}, float vast = {3e38},
    float[4] var = {1, 2, 3, 4}, float[2,1,1] ones = {1, 1}, float[4] twice = {1, 1, 2, 2},
    int64[1] i0 = {0}, int64[1] i1 = {1}, int64[1] i2 = {2}, int64[1] last = {-1}, int64[1] far = {-9},
    int64[2] space = {2, 3}, int64[2] wide = {1000, 100}, int64[3] mixed = {0, 2, 1},
    int64[8] border = {0, 0, 1, 2, 0, 0, 0, 1})";
  return importText(fmt::format("({}) => ({}) <{}> {{ {} }}", kInputs, outputs, kConstants, nodes));
}

void row(Pass pass, const char* name, const char* nodes, const char* expected, const char* outputs = "y") {
  QTest::newRow(name) << pass << QByteArray(nodes) << QByteArray(outputs) << QByteArray(expected);
}

// clang-format off
void cleaningRows() {
  row(foldConstants, "shape arithmetic", "s = Shape<end=1>(x) t = Concat<axis=0>(s, last) y = Reshape(x, t)", "Reshape");
  row(foldConstants, "weights", "a = Transpose(wt) b = Mul(a, two) y = MatMul(m, b)", "MatMul");
  row(foldConstants, "no huge constant", "y = Expand(two, wide)", "Expand");
  row(eliminateEmptyTensors, "empty operand", "e = Relu(empty) y = Concat<axis=0>(m, e, m)", "Concat");
  row(eliminateEmptyTensors, "empty output", "a = Exp(m) y = Slice(a, i0, i0)", "");
  row(eliminateNoOps, "no-ops",
      "a = Dropout(x) b = Cast<to=1>(a) c = AveragePool<kernel_shape=[1,1]>(b) d = Concat<axis=0>(c) y = Relu(d)", "Relu");
  row(eliminateNoOps, "a reversal is not idle", "y = Slice(m, last, far, i0, last)", "Slice");
  row(eliminateNoOps, "a square transpose is not idle", "y = Transpose<perm=[0,1,3,2]>(x)", "Transpose");
  row(eliminateNoOps, "dead nodes are left alone", "a = Exp(m) y = Identity(m)", "Exp");
  row(eliminateDeadCode, "dead chain", "a = Exp(m) b = Neg(a) y = Relu(m)", "Relu");
  row(eliminateCommonSubexpressions, "equal constants",
      "k = Constant<value_float=2.0>() a = Mul(m, k) b = Mul(m, two) y = Add(a, b)", "Mul Add");
  row(eliminateCommonSubexpressions, "unequal attributes",
      "a = Elu<alpha=1.0>(m) b = Elu<alpha=1.0000001>(m) y = Add(a, b)", "Elu Elu Add");
}

void batchNormRows() {
  row(foldBatchNorm, "into conv", "c = Conv(x, w, wb) y = BatchNormalization(c, wb, var, wb, var)", "Conv");
  row(foldBatchNorm, "shared weight", "c = Conv(x, w) y = BatchNormalization(c, wb, var, wb, var) z = Conv(x, w)",
      "Conv Conv", "y, z");
  row(foldBatchNorm, "shared result", "c = Conv(x, w) y = BatchNormalization(c, wb, var, wb, var)", "Conv Mul Add", "y, c");
  row(foldBatchNorm, "into gemm", "g = Gemm<alpha=2.0, beta=3.0>(m, wm, wb) y = BatchNormalization(g, wb, var, wb, var)",
      "Gemm");
  row(foldBatchNorm, "into transposed gemm", "g = Gemm<transB=1>(m, wt) y = BatchNormalization(g, wb, var, wb, var)", "Gemm");
}

void algebraRows() {
  row(simplifyAlgebra, "neutral operands", "a = Mul(one, m) b = Sub(a, zero) c = Relu(b) y = Relu(c)", "Relu");
  row(simplifyAlgebra, "adding zero changes -0", "a = Add(m, zero) y = Reciprocal(a)", "Add Reciprocal");
  row(simplifyAlgebra, "a sum has no -0", "a = Add(m, zero) b = MatMul(a, wm) y = Add(zero, b)", "MatMul");
  row(simplifyAlgebra, "division before a root", "a = Div(m, two) b = Sub(one, a) y = Sqrt(b)", "Div Sub Sqrt");
  row(simplifyAlgebra, "the root of either sign", "y = Pow(m, half)", "HalfPower");
  row(simplifyAlgebra, "a neutral operand that broadcasts", "y = Mul(m, ones)", "Mul");
  row(simplifyAlgebra, "times zero keeps NaN", "a = Log(m) y = Mul(a, zero)", "Log Mul");
  row(simplifyAlgebra, "division before a pool that rounds nothing",
      "a = Div(x, two) p = MaxPool<kernel_shape=[2,2]>(a) b = Sub(one, p) y = Sqrt(b)", "Div MaxPool Sub Sqrt");
  row(simplifyAlgebra, "division", "y = Div(m, two)", "Mul");
  row(simplifyAlgebra, "subnormal reciprocal", "y = Div(m, vast)", "Div");
  row(simplifyAlgebra, "division before rounding", "a = Div(m, two) b = Neg(a) y = Floor(b)", "Div Neg Floor");
  row(simplifyAlgebra, "powers", "a = Pow(m, two) y = Pow(a, half)", "Mul Sqrt");
  row(simplifyAlgebra, "lossless cast", "a = Cast<to=7>(n) y = Cast<to=6>(a)", "");
  row(simplifyAlgebra, "lossy cast", "a = Cast<to=7>(m) y = Cast<to=1>(a)", "Cast Cast");
  row(simplifyAlgebra, "floats lose integers", "a = Cast<to=1>(n) y = Cast<to=6>(a)", "Cast Cast");
  row(simplifyAlgebra, "transposes cancel", "a = Transpose(m) y = Transpose(a)", "");
  row(simplifyAlgebra, "transposes merge", "a = Transpose<perm=[0,2,3,1]>(x) y = Transpose<perm=[0,2,1,3]>(a)", "Transpose");
  row(simplifyAlgebra, "unit transpose", "a = Transpose<perm=[1,0,2,3]>(x) y = Flatten(a)", "Reshape");
  row(simplifyAlgebra, "pad into conv", "p = Pad(x, border) y = Conv<pads=[1,0,0,1]>(p, w)", "Conv");
  row(simplifyAlgebra, "pad with a value", "p = Pad(x, border, one) y = Conv(p, w)", "Pad Conv");
  row(simplifyAlgebra, "even gather", "y = Gather<axis=1>(x, space)", "Slice");
  row(simplifyAlgebra, "uneven gather", "y = Gather<axis=1>(x, mixed)", "Gather");
}

void layoutRows() {
  row(kLayOut, "element-wise", "a = Conv(x, w) b = Mul(a, wc) c = Add(b, wmap) y = MaxPool<kernel_shape=[2,2]>(c)",
      "Transpose Conv Mul Add MaxPool Transpose");
  row(kLayOut, "one way in", "a = Conv(x, w1) b = Add(a, x) y = Conv(b, w)", "Transpose Conv Add Conv Transpose");
  row(kLayOut, "movement",
      "a = Conv(x, w) b = Resize(a, , twice) c = Pad(b, border) d = Slice(c, i0, i2, i1) y = Concat<axis=1>(c, d)",
      "Transpose Conv Resize Pad Slice Concat Transpose");
  row(kLayOut, "global pool", "a = Conv(x, w) y = ReduceMean<keepdims=0>(a, space)", "Transpose Conv ReduceMean");
  row(kLayOut, "the model's own transpose", "a = Conv(x, w) y = Transpose<perm=[0,2,3,1]>(a)", "Transpose Conv");
}

void fusionRows() {
  row(kFuse, "diamond", "c = Conv(x, w1) s = Sigmoid(c) p = Mul(c, s) y = Add(p, x)", "Conv+Sigmoid+Mul+Add");
  row(kFuse, "one anchor each", "a = Conv(x, w) b = Conv(x, w) c = Add(a, b) y = Relu(c)", "Conv Conv+Add+Relu");
  row(kFuse, "an output ends a kernel", "c = Conv(x, w) y = Relu(c)", "Conv Relu", "y, c");
  row(kFuse, "a second user ends a kernel", "c = Conv(x, w1) r = Relu(c) d = Conv(r, w1) y = Add(c, d)",
      "Conv Relu+Conv+Add");
  row(kFuse, "a tail keeps its shape", "p = GlobalAveragePool(x) y = Mul(p, x)", "ReduceMean Mul");
  row(kFuse, "no prologue for weights", "t = Transpose(m) r = Relu(m) y = MatMul(r, t)", "Transpose Relu+MatMul");
  row(kFuse, "movement", "a, b = Split<num_outputs=2>(m) e = Exp(a) y = Concat<axis=1>(e, b)",
      "Slice+Slice+Exp+Concat");
  row(kFuse, "a broadcast is not recomputed", "e = Exp(wc) y = Mul(x, e)", "Exp Mul");
  row(kFuse, "reshape is a barrier", "a = Relu(x) f = Flatten(a) y = Exp(f)", "Relu Reshape Exp");
  row(kFuse, "borrowed outputs are copied", "y = Flatten(x)", "Reshape Identity Identity Identity", "y, m, wb");
  row(kFuse, "empty operands are not read", "y = ReduceSum(empty, i0)", "ReduceSum");
}
// clang-format on

// `count` nodes in a row, each written by `link` from the name before it.
std::string chainOf(int count, fmt::format_string<std::string&> link) {
  std::string nodes;
  std::string previous = "m";
  for (int i = 0; i < count; ++i) {
    const std::string next = i + 1 == count ? "y" : fmt::format("t{}", i);
    nodes += next + " = " + fmt::format(link, previous) + " ";
    previous = next;
  }
  return nodes;
}

}  // namespace

class PassesTest : public QObject {
  Q_OBJECT

 private slots:
  void rewrites_data() {
    QTest::addColumn<Pass>("pass");
    QTest::addColumn<QByteArray>("nodes");
    QTest::addColumn<QByteArray>("outputs");
    QTest::addColumn<QByteArray>("expected");
    for (auto addRows : {cleaningRows, batchNormRows, algebraRows, layoutRows, fusionRows}) {
      addRows();
    }
  }

  void rewrites() {
    QFETCH(Pass, pass);
    QFETCH(QByteArray, nodes);
    QFETCH(QByteArray, outputs);
    QFETCH(QByteArray, expected);
    const Graph before = graphOf(nodes.constData(), outputs.constData());
    const PassResult result = pass(before);
    verify(result.graph);
    QCOMPARE(operatorsOf(result.graph).c_str(), expected);
    QCOMPARE(recordFault(before, result).c_str(), "");
    // Imported afresh, in case the pass wrote to a weight that the two graphs share.
    QCOMPARE(numberFault(graphOf(nodes.constData(), outputs.constData()), result.graph).c_str(), "");
  }

  void aFoldedLayerStandsForBothNodes() {
    const Graph before =
        graphOf("[layer] c = Conv(x, w) b = BatchNormalization(c, wb, var, wb, var) y = Relu(b)");
    const PassResult result = foldBatchNorm(before);
    const Node& conv = firstNode(result.graph, "Conv");
    QCOMPARE(conv.name.c_str(), "layer");
    QCOMPARE(conv.origins,
             (std::vector{firstNode(before, "Conv").id, firstNode(before, "BatchNormalization").id}));
    QCOMPARE(firstNode(result.graph, "Relu").id, firstNode(before, "Relu").id);
    QCOMPARE(result.rewrites.size(), 1U);
    QCOMPARE(result.rewrites[0].rule.c_str(), "batch-norm-into-weights");
    QCOMPARE(result.rewrites[0].before.size(), 5U);  // With w, wb and var.
    QCOMPARE(result.rewrites[0].after.size(), 3U);
  }

  void originsDoNotTravelWithTheLayout() {
    const Graph before = graphOf("a = Conv(x, w1) b = Relu(a) y = MaxPool<kernel_shape=[2,2]>(b)");
    const Graph after = kLayOut(before).graph;
    for (const char* op : {"Conv", "Relu", "MaxPool"}) {
      QCOMPARE(firstNode(after, op).origins, firstNode(before, op).origins);
    }
  }

  void aChainOfFoldsEndsInItsLastConstant() {
    const PassResult result = foldConstants(graphOf("a = Neg(two) y = Exp(a)"));
    const Node& value = firstNode(result.graph, "Constant");
    QCOMPARE(value.origins.size(), 3U);
    QCOMPARE(result.rewrites.at(0).after, std::vector{value.id});
  }

  void untouchedNodesAreShared() {
    const Graph before = graphOf("a = Relu(m) y = Identity(x) z = Exp(a)", "y, z");
    QCOMPARE(&firstNode(eliminateNoOps(before).graph, "Exp"), &firstNode(before, "Exp"));
  }

  void kernelsStaySmall() {
    QCOMPARE(kFuse(graphOf(chainOf(70, "Neg({})"))).rewrites.size(), 3U);
    // Each of these loads its operand twice, so 8 of them inlined are 255 operators.
    QCOMPARE(kFuse(graphOf(chainOf(14, "Softsign({})"))).rewrites.size(), 2U);
  }

  void aChainNeedsTwoBuffers() {
    const Graph graph = kFuse(graphOf(chainOf(9, "Softmax({})"))).graph;
    QCOMPARE(memoryFault(graph).c_str(), "");
    for (const auto& [owner, offset] : planMemory(graph).offsets) {
      QVERIFY(offset <= 64);
    }
  }

  void aReshapeKeepsItsSourceAlive() {
    const Graph graph = graphOf("a = Softmax(m) r = Flatten(a) b = Softmax(m) c = Softmax(b) y = Add(r, c)");
    QCOMPARE(memoryFault(kFuse(graph).graph).c_str(), "");
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::PassesTest)
#include "passes_test.moc"
