#include <fmt/format.h>

#include <QTest>
#include <cmath>

#include "common/text_model.h"
#include "kernel/text.h"
#include "ops/evaluate_graph.h"

namespace hone::testing {
namespace {

constexpr const char* kOperands = R"(
  float[4] x = {-2, -0.5, 0, 3}, float[2,3] m = {1, 2, 3, 4, 5, 6}, float[3] v = {1, 0, -1},
  float[1,1,5] line = {1, 2, 3, 4, 5}, float[1,1,3,3] image = {1, 2, 3, 4, 5, 6, 7, 8, 9},
  int64[4] a = {7, -7, 7, -7}, int64[4] b = {2, 2, -2, -2}, float zero = {0}, float two = {2},
  int64[1] i0 = {0}, int64[1] i1 = {1}, int64[1] last = {-1}, float[0] none = {})";

// Runs `nodes` on the operands above and on `extra` ones, and expects y to be `type` with `values`.
void row(const char* name, const char* extra, const char* nodes, const char* type,
         const QList<double>& values, int opset = kOpset) {
  const std::string text =
      fmt::format("() => (y) <{}{}{}> {{ {} }}", kOperands, *extra != 0 ? ", " : "", extra, nodes);
  QTest::newRow(name) << QByteArray::fromStdString(text) << opset << QByteArray(type) << values;
}

// clang-format off
void elementWiseRows() {
  row("broadcast", "", "y = Sub(m, v)", "f32[2, 3]", {0, 2, 4, 3, 5, 7});
  row("sum of three", "", "y = Sum(v, v, two)", "f32[3]", {4, 2, 0});
  row("integer division truncates", "", "y = Div(a, b)", "i64[4]", {3, -3, -3, 3});
  row("mod has the divisor's sign", "", "y = Mod(a, b)", "i64[4]", {1, 1, -1, -1});
  row("fmod has the dividend's sign", "", "y = Mod<fmod=1>(a, b)", "i64[4]", {1, -1, 1, -1});
  row("pow with an integer exponent", "", "y = Pow(two, b)", "f32[4]", {4, 4, 0.25, 0.25});
  row("where", "", "c = Greater(x, zero) y = Where(c, x, two)", "f32[4]", {2, 2, 2, 3});
  row("cast truncates", "", "y = Cast<to=6>(x)", "i32[4]", {-2, 0, 0, 3});
  row("sign", "", "y = Sign(x)", "f32[4]", {-1, -1, 0, 1});
  row("relu keeps NaN", "", "q = Div(x, zero) y = Relu(q)", "f32[4]", {0, 0, NAN, INFINITY});
  row("leaky relu", "", "y = LeakyRelu<alpha=0.5>(x)", "f32[4]", {-1, -0.25, 0, 3});
  row("clip skips an empty name", "", "y = Clip(x, , two)", "f32[4]", {-2, -0.5, 0, 2});
  row("clip by attributes", "", "y = Clip<min=-1.0>(x)", "f32[4]", {-1, -0.5, 0, 3}, 9);
  row("hard swish", "", "y = HardSwish(x)", "f32[4]", {-1.0 / 3, -5.0 / 24, 0, 3});
  row("softplus does not overflow", "float[3] big = {-200, 0, 200}", "y = Softplus(big)", "f32[3]", {0, M_LN2, 200});
  row("sigmoid saturates", "float[3] big = {-200, 0, 200}", "y = Sigmoid(big)", "f32[3]", {0, 0.5, 1});
  row("batch norm", "float[3] var = {3, 3, 15}", "y = BatchNormalization<epsilon=1.0>(m, var, v, v, var)",
      "f32[2, 3]", {1, 3, 14, 5.5, 7.5, 25.25});
}

void movementRows() {
  row("reshape copies and infers", "int64[3] s = {0, -1, 1}", "y = Reshape(m, s)", "f32[2, 3, 1]", {1, 2, 3, 4, 5, 6});
  row("reshape allows zero", "int64[2] s = {3, 0}", "y = Reshape<allowzero=1>(none, s)", "f32[3, 0]", {});
  row("unsqueeze by attribute", "", "y = Unsqueeze<axes=[-1, 0]>(v)", "f32[1, 3, 1]", {1, 0, -1}, 11);
  row("transpose reverses by default", "", "y = Transpose(m)", "f32[3, 2]", {1, 4, 2, 5, 3, 6});
  row("slice steps back", "int64[1] far = {-9223372036854775807}, int64[1] step = {-2}",
      "y = Slice(line, last, far, last, step)", "f32[1, 1, 3]", {5, 3, 1});
  row("slice by attributes", "", "y = Slice<starts=[1], ends=[99]>(m)", "f32[1, 3]", {4, 5, 6}, 9);
  row("uneven split", "", "p, y = Split<axis=2, num_outputs=2>(line)", "f32[1, 1, 2]", {4, 5});
  row("concat skips empties", "", "y = Concat<axis=0>(v, none, x, v)", "f32[10]", {1, 0, -1, -2, -0.5, 0, 3, 1, 0, -1});
  row("gather", "int32[3] at = {-1, 0, 0}", "y = Gather<axis=1>(m, at)", "f32[2, 3]", {3, 1, 1, 6, 4, 4});
  row("expand", "int64[2] s = {2, 1}", "y = Expand(v, s)", "f32[2, 3]", {1, 0, -1, 1, 0, -1});
  row("tile", "int64[1] n = {2}", "y = Tile(v, n)", "f32[6]", {1, 0, -1, 1, 0, -1});
  row("pad and crop", "int64[2] p = {2, -1}", "y = Pad(v, p, two)", "f32[4]", {2, 2, 1, 0});
  row("reflect", "int64[2] p = {3, 1}", "y = Pad<mode=\"reflect\">(v, p)", "f32[7]", {0, -1, 0, 1, 0, -1, 0});
  row("edge", "int64[2] p = {1, 2}", "y = Pad<mode=\"edge\">(v, p)", "f32[6]", {1, 1, 0, -1, -1, -1});
  row("shape", "", "y = Shape<start=-3>(image)", "i64[3]", {1, 3, 3});
  row("range", "float step = {-0.75}", "y = Range(two, zero, step)", "f32[3]", {2, 1.25, 0.5});
  row("constant of shape", "", "s = Shape(v) y = ConstantOfShape<value=int64[1] {5}>(s)", "i64[3]", {5, 5, 5});
}

void resizeRows() {
  row("upsample", "", "y = Upsample<scales=[2.0]>(v)", "f32[6]", {1, 1, 0, 0, -1, -1}, 7);
  row("nearest uses the given scale", "float[3] s = {1, 1, 0.7}", "y = Resize(line, , s)", "f32[1, 1, 3]", {1, 3, 4});
  row("nearest ties go down", "float[1] s = {0.5}", "y = Resize(x, , s)", "f32[2]", {-2, 0});
  row("nearest ties go up", "float[1] s = {0.5}", "y = Resize<nearest_mode=\"round_prefer_ceil\">(x, , s)",
      "f32[2]", {-0.5, 3});
  row("linear", "int64[1] s = {6}", "y = Resize<mode=\"linear\">(v, none, none, s)", "f32[6]",
      {1, 0.75, 0.25, -0.25, -0.75, -1}, 11);
  row("linear on corners", "int64[2] s = {3, 2}",
      "y = Resize<mode=\"linear\", coordinate_transformation_mode=\"align_corners\">(m, , , s)", "f32[3, 2]",
      {1, 3, 2.5, 4.5, 4, 6});
}

void windowRows() {
  const char* taps = "float[1,1,2] k = {1, 10}";
  row("conv", "float[1,1,2,2] k = {1, 0, 0, -1}, float[1] c = {10}", "y = Conv<strides=[2,2], pads=[1,1,0,0]>(image, k, c)",
      "f32[1, 1, 2, 2]", {9, 7, 3, 6});
  row("same counts the dilation", taps, "y = Conv<auto_pad=\"SAME_UPPER\", dilations=[3]>(line, k)", "f32[1, 1, 5]",
      {30, 41, 52, 3, 4});
  row("same lower", taps, "y = Conv<auto_pad=\"SAME_LOWER\">(line, k)", "f32[1, 1, 5]", {10, 21, 32, 43, 54});
  row("groups", "float[1,4,1] c = {1, 2, 3, 4}, float[2,2,1] k = {1, 10, 100, 1000}", "y = Conv<group=2>(c, k)",
      "f32[1, 2, 1]", {21, 4300});
  row("depth multiplier", "float[1,2,1] c = {1, 2}, float[4,1,1] k = {1, 10, 100, 1000}", "y = Conv<group=2>(c, k)",
      "f32[1, 4, 1]", {1, 10, 200, 2000});
  row("transposed same", "float[1,1,2] c = {1, 2}, float[1,1,3] k = {1, 10, 100}",
      "y = ConvTranspose<strides=[2], auto_pad=\"SAME_UPPER\">(c, k)", "f32[1, 1, 4]", {1, 10, 102, 20});
  row("max pool ignores padding", "", "n = Neg(line) y = MaxPool<kernel_shape=[2], strides=[2], pads=[1,0]>(n)",
      "f32[1, 1, 3]", {-1, -2, -4});
  row("ceil mode drops an empty window", "", "y = MaxPool<kernel_shape=[2], strides=[2], pads=[1,1], ceil_mode=1>(line)",
      "f32[1, 1, 3]", {1, 3, 5});
  row("average without padding", "", "y = AveragePool<kernel_shape=[3], strides=[2], pads=[1,1]>(line)",
      "f32[1, 1, 3]", {1.5, 3, 4.5});
  row("average counts padding but not overhang", "",
      "y = AveragePool<kernel_shape=[3], strides=[2], pads=[1,0], count_include_pad=1, ceil_mode=1>(line)",
      "f32[1, 1, 3]", {1, 3, 4.5});
  row("global pool", "", "y = GlobalAveragePool(image)", "f32[1, 1, 1, 1]", {5});
}

void reductionRows() {
  row("gemm", "", "y = Gemm<transB=1, alpha=2.0, beta=0.5>(m, m, two)", "f32[2, 2]", {29, 65, 65, 155});
  row("matmul by a vector", "", "y = MatMul(m, v)", "f32[2]", {-2, -2});
  row("matmul broadcasts batches", "float[2,1,2] c = {1, 0, 1, 1}", "y = MatMul(c, m)", "f32[2, 1, 3]", {1, 2, 3, 5, 7, 9});
  row("mean", "", "y = ReduceMean<keepdims=0>(m, last)", "f32[2]", {2, 5});
  row("max of all", "", "y = ReduceMax(m)", "f32[1, 1]", {6});
  row("sum of nothing", "", "y = ReduceSum(none, i0)", "f32[1]", {0});
  row("no axes", "", "y = ReduceSum<noop_with_empty_axes=1>(v)", "f32[3]", {1, 0, -1});
  const char* level = "float[1,2,2] c = {900, 900, 900, 900}";
  row("softmax on one axis", level, "y = Softmax<axis=1>(c)", "f32[1, 2, 2]", {0.5, 0.5, 0.5, 0.5}, 13);
  row("old softmax flattens", level, "y = Softmax<axis=1>(c)", "f32[1, 2, 2]", {0.25, 0.25, 0.25, 0.25}, 11);
}
// clang-format on

std::string stagesOf(std::string_view text) {
  const Graph graph = importText(text);
  const Node& node = graph.node(graph.outputs()[0].node);
  return toText(kernelOf(node, std::bind_front(&Graph::node, &graph)).kernel);
}

}  // namespace

class OperatorsTest : public QObject {
  Q_OBJECT

 private slots:
  void values_data() {
    QTest::addColumn<QByteArray>("text");
    QTest::addColumn<int>("opset");
    QTest::addColumn<QByteArray>("type");
    QTest::addColumn<QList<double>>("values");
    for (auto addRows : {elementWiseRows, movementRows, resizeRows, windowRows, reductionRows}) {
      addRows();
    }
  }

  void values() {
    QFETCH(QByteArray, text);
    QFETCH(int, opset);
    QFETCH(QByteArray, type);
    QFETCH(QList<double>, values);
    const Tensor result = evaluate(importText(text.toStdString(), opset), {}).at(0);
    QCOMPARE(toText(result.type()).c_str(), type);
    QCOMPARE(result.type().elementCount(), values.size());
    for (int i = 0; i < values.size(); ++i) {
      QCOMPARE(static_cast<float>(result.realAt(i)), static_cast<float>(values[i]));
    }
  }

  void convolutionPadsThenSumsThenAddsBias() {
    QCOMPARE(stagesOf("(float[1,4,5,5] x, float[4,1,3,3] w, float[4] wb) => (y)"
                      "{ y = Conv<group=4, pads=[1,0,1,0]>(x, w, wb) }")
                 .c_str(),
             "kernel 1\n"
             "input in0: f32[1, 4, 5, 5]\n"
             "weight w0: f32[4, 1, 3, 3]\n"
             "weight w1: f32[4]\n"
             "pad[n: 1, c: 4, y: 7, x: 5] = select(1 <= y && y < 6, in0[n, c, y - 1, x], 0.0)\n"
             "conv[n: 1, k: 4, y: 5, x: 3] = sum(r: 3, s: 3) pad[n, k, y + r, x + s] * w0[k, 0, r, s]\n"
             "bias[n: 1, k: 4, y: 5, x: 3] = conv[n, k, y, x] + w1[k]\n");
  }

  void resizeByAWholeFactorIsOneDivision() {
    const Graph graph = importText("(float[4] x) => (y) <float[1] s = {3}> { y = Resize(x, , s) }");
    const Kernel kernel = kernelOf(firstNode(graph, "Resize"), std::bind_front(&Graph::node, &graph)).kernel;
    QVERIFY(kernel.output().body[0] == floorDiv(variable("i"), 3));
  }

  void kernelsHoldNoNamesOrWeightValues() {
    QCOMPARE(stagesOf("(float[2] a) => (b) <float c = {2}> { b = Mul(a, c) }"),
             stagesOf("(float[2] p) => (q) <float r = {5}> { q = Mul(p, r) }"));
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::OperatorsTest)
#include "operators_test.moc"
