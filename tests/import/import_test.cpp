#include <fmt/format.h>

#include <QTest>

#include "common/text_model.h"
#include "expr/symbol.h"
#include "ops/evaluate_graph.h"
#include "support/files.h"

namespace hone::testing {
namespace {

namespace fs = std::filesystem;

#define VERIFY_REFUSED(action, expected)                                    \
  do {                                                                      \
    const std::string message = refusalOf([&] { action; });                 \
    QVERIFY2(message.find(expected) != std::string::npos, message.c_str()); \
  } while (false)

constexpr const char* kOpenModel = "(float[N,3,H,8] image, int64[2] size) => (y) { y = Relu(image) }";

// Writes a model whose output is two floats, read from `location` at byte 4.
fs::path writeExternalModel(const fs::path& folder, const std::string& location) {
  fs::create_directories(folder);
  writeFile(
      folder / "model.onnx",
      modelBytes(fmt::format(
          R"(() => (y) <float[2] k = ["location": "{}", "offset": "4"]> {{ y = Identity(k) }})", location)));
  return folder / "model.onnx";
}

void writeFloats(const fs::path& file, const std::vector<float>& values) {
  writeFile(file, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)});
}

}  // namespace

class ImportTest : public QObject {
  Q_OBJECT

 private slots:
  void usedInitializersBecomeConstantsEvenIfListedAsInputs() {
    const Graph graph =
        importText("(float[2] w, float[2] x, float[2] w_unused) => (y) { [sum] y = Add(x, w) }");
    QCOMPARE(graph.nodes().size(), 3U);
    QCOMPARE(graph.inputs().size(), 1U);
    QCOMPARE(firstNode(graph, "Add").name.c_str(), "sum");
    for (const NodePtr& node : graph.nodes()) {
      QCOMPARE(node->origins, std::vector{node->id});
    }
  }

  void shapeArithmeticIsEvaluatedAndStays() {
    const Graph graph = importText(R"((float[2,3,4] x) => (y) <int64[1] rest = {-1}> {
      s = Shape<end=1>(x)  t = Concat<axis=0>(s, rest)  y = Reshape(x, t) })");
    QCOMPARE(operatorsOf(graph).c_str(), "Shape Concat Reshape");
    QCOMPARE(toText(firstNode(graph, "Reshape").type).c_str(), "f32[2, 12]");
  }

  void unsortedNodesImport() {
    QCOMPARE(operatorsOf(importText("(float[2] x) => (y) { y = Exp(b) b = Neg(a) a = Abs(x) }")).c_str(),
             "Abs Neg Exp");
  }

  void aDeepShapeChainNeedsNoDeepStack() {
    constexpr int kDepth = 20000;
    std::string nodes = "y = Reshape(x, s0) ";
    for (int i = 0; i < kDepth; ++i) {
      nodes += fmt::format("s{} = Identity(s{}) ", i, i + 1);
    }
    const Graph graph = importText(fmt::format("(float[2] x) => (y) {{ {} s{} = Shape(x) }}", nodes, kDepth));
    QCOMPARE(std::ssize(graph.nodes()), kDepth + 3);
  }

  void clipWithRunTimeBoundsIsMaxAndMin() {
    QCOMPARE(operatorsOf(importText("(float[2] x, float a, float b) => (y) { y = Clip(x, a, b) }")).c_str(),
             "Max Min");
  }

  void parsesInputShapes() {
    QCOMPARE(parseInputShapes(" a:[1,3, 224],  input:0 : [7] b[0]:[] "),
             (InputShapes{{"a", {1, 3, 224}}, {"input:0", {7}}, {"b[0]", {}}}));
    QVERIFY(parseInputShapes("").empty());
    for (const char* text : {"1x3x-1", "(1, 3, ?)", "[1 3 None]", "1 × 3 × ?", "1,3,-1"}) {
      QCOMPARE(parseInputShapes(text), (InputShapes{{"", {1, 3, -1}}}));
    }
    QCOMPARE(parseInputShapes("in:0:1x3 x1:(2,),x:4,5; past + 1=9"),
             (InputShapes{{"in:0", {1, 3}}, {"x1", {2}}, {"x", {4, 5}}, {"past + 1", {9}}}));
    VERIFY_REFUSED(parseInputShapes("a:[1] [1,2]"), "stands alone");
    VERIFY_REFUSED(parseInputShapes("a:[1,2"), "needs sizes");
    VERIFY_REFUSED(parseInputShapes("a:1xb"), "needs sizes");
    VERIFY_REFUSED(parseInputShapes("a:[1,-2]"), "'-2' is not a size");
    VERIFY_REFUSED(parseInputShapes("a:[1] a:[2]"), "has a shape already");
  }

  void inputShapesFixOpenDimensions() {
    const TensorType open = firstNode(importText(kOpenModel), "Relu").type;
    QCOMPARE(toText(open).c_str(), "f32[$0, 3, $2, 8]");
    QVERIFY(bindSymbols(open.shape) == shapeOf({1, 3, 224, 8}));
    VERIFY_REFUSED(importText(kOpenModel, kOpset, {{"img", {1}}}),
                   "'img', but the model's inputs are: 'image', 'size'");
    VERIFY_REFUSED(importText(kOpenModel, kOpset, {{"image", {1, 3}}}), "gives 'image' 2 dimensions");
    const Graph graph = importText(kOpenModel, kOpset, {{"image", {2, 3, 5, 8}}});
    QCOMPARE(toText(firstNode(graph, "Relu").type).c_str(), "f32[2, 3, 5, 8]");
  }

  void namesWhatIsWrongWithAFile() {
    const TemporaryFolder folder;
    VERIFY_REFUSED(importOnnx(folder.path() / "absent.onnx"), "absent.onnx");
    VERIFY_REFUSED(importOnnx(folder.path()), folder.path().string());
    VERIFY_REFUSED(importBytes(""), "model.onnx: the file is empty");
    VERIFY_REFUSED(importBytes("<html>Not found</html>"), "not an ONNX model");
    VERIFY_REFUSED(importText("(float[2] x) => (x) {}", 0), "opset 0");
    VERIFY_REFUSED(importText("(float[2] x) => (x) {}", 99), "opset 99");
    const std::string whole = modelBytes("(float[2] x, float[2] w) => (y) { y = Add(x, w) }");
    for (size_t length = 1; length < whole.size(); ++length) {
      VERIFY_REFUSED(importBytes(whole.substr(0, length)), "truncated");
    }
  }

  void listsEveryUnsupportedOperator() {
    VERIFY_REFUSED(importText("(float[N] x) => (y) { [p] a = Mix(x) [q] b = my.Relu(a) [r] y = Mix(b) }"),
                   "\n  Mix: nodes 'p', 'r'\n  my.Relu: node 'q'");
  }

  void refusesANode_data() {
    QTest::addColumn<QByteArray>("nodes");
    QTest::addColumn<QByteArray>("reason");
    const auto row = [](const char* nodes, const char* reason) {
      QTest::newRow(reason) << QByteArray(nodes) << QByteArray(reason);
    };
    row("[sum] y = Add(x, image)", "node 'sum' (Add): the shapes [2, 3] and [1, 2, 4, 4] do not broadcast");
    row("y = Add(x, at)", "are f32 and i64");
    row("y = Add(x)", "needs 2 inputs");
    row("y = Relu(x, x)", "takes at most 1");
    row("y = Relu<slope=2.0>(x)", "attribute 'slope' is not supported");
    row("y = LeakyRelu<alpha=\"high\">(x)", "'alpha' has the wrong type");
    row("y = Relu(ghost)", "nothing defines the tensor 'ghost'");
    row("y = Relu(x) y = Neg(x)", "'y' is defined twice");
    row("y = Relu(z) z = Relu(y)", "cycle");
    row("y = Cast<to=17>(x)", "FLOAT8E4M3FN is not supported");
    row("y = Gather(x, five)", "index 5 is out of range");
    row("y = ReduceSum(x, at)", "'at', its axes, must be known at compile time");
    row("y = Reshape(x, five)", "cannot reshape [2, 3] to [5]");
    row("y = Softmax<axis=2>(x)", "axis 2 is out of range");
    row("y = Transpose<perm=[0, 0]>(x)", "not an order");
    row("y = Concat<axis=0>(x, image)", "may differ only on axis 0");
    row("y = MatMul(x, x)", "cannot multiply [2, 3] by [2, 3]");
    row("y = Conv<group=2>(image, w)", "does not fit 2 input channels in 2 group");
    row("y = Conv<strides=[0, 1]>(image, w)", "'strides' holds 0");
    row("y = Conv<dilations=[2, 2]>(image, w)", "window of 5 does not fit an input of 4");
    row("p, y = Relu(image)", "output 1, 'y', is not supported");
    row("y = Resize<mode=\"sinc\", axes=[0]>(x, , , five)", "'sinc'");
    row("y = ConstantOfShape(huge)", "past the limit");
    row("y = Tile(x, huge)", "limit of 2147483648 elements");
    row("y = Relu(short)", "initializer 'short': it has 1 values");
  }

  void refusesANode() {
    QFETCH(QByteArray, nodes);
    QFETCH(QByteArray, reason);
    const std::string text = fmt::format(
        "(float[2,3] x, int64[1] at, float[1,2,4,4] image, float[2,2,3,3] w) => (y)"
        "<int64[1] five = {{5}}, int64[2] huge = {{4000000000000, 4000000000000}}, float[2] short = {{1}}> "
        "{{ {} }}",
        nodes.constData());
    VERIFY_REFUSED(importText(text), reason.toStdString());
  }

  void readsExternalDataOnlyFromTheModelsFolder() {
    const TemporaryFolder root;
    const fs::path folder = root.path() / "model";
    VERIFY_REFUSED(importOnnx(writeExternalModel(folder, "k.data")), "'k.data' is missing");
    writeFloats(folder / "k.data", {1, 2});
    VERIFY_REFUSED(importOnnx(folder / "model.onnx"), "'k.data' is truncated");
    writeFloats(folder / "k.data", {1, 2, 3});
    QCOMPARE(evaluate(importOnnx(folder / "model.onnx"), {}).at(0).realAt(1), 3.0);

    writeFloats(root.path() / "outside", {1, 2, 3});
    fs::create_symlink(root.path() / "outside", folder / "link");
    for (const std::string& location :
         {std::string("../outside"), std::string("link"), (root.path() / "outside").string()}) {
      VERIFY_REFUSED(importOnnx(writeExternalModel(folder, location)), "outside the model's folder");
    }
  }

  void followsACachesLinksToModelAndData() {
    const TemporaryFolder root;
    const fs::path blobs = root.path() / "blobs";
    fs::create_directory(root.path() / "snapshot");
    fs::create_symlink(writeExternalModel(blobs, "k.data"), root.path() / "snapshot" / "model.onnx");
    writeFloats(blobs / "0123", {1, 2, 3});
    fs::create_symlink(blobs / "0123", root.path() / "snapshot" / "k.data");
    QCOMPARE(evaluate(importOnnx(root.path() / "snapshot" / "model.onnx"), {}).at(0).realAt(0), 2.0);
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::ImportTest)
#include "import_test.moc"
