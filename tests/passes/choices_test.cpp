#include <fmt/format.h>

#include <QTest>
#include <algorithm>
#include <array>

#include "common/overrides.h"
#include "common/text_model.h"
#include "kernel/chain.h"
#include "pass_checks.h"

namespace hone::testing {
namespace {

// In these texts, @ is added to the name of each tensor. A weight's values are seeded by its name.
struct Case {
  const char* kind;  // The start of the site's name.
  const char* text;
  const char* byDefault;
  const char* overridden;
};

constexpr const char* kTwoConvolutions =
    R"((float[1,8,6,6] x@, float[8,8,1,1] w@, float[8,1,3,3] wd@) => (y@) {
    [first@] a@ = Conv(x@, w@)  b@ = Relu(a@)  y@ = Conv<group=8, pads=[1,1,1,1]>(b@, wd@) })";

const std::array kCases{
    Case{"tail:",
         "(float[2,3] x@, float[3,4] w@) => (y@) { a@ = MatMul(x@, w@)  b@ = Neg(a@)  y@ = Relu(b@) }",
         "MatMul+Neg+Relu", "MatMul Neg+Relu"},
    Case{"operand:", "(float[2,3] x@, float[3,4] w@) => (y@) { a@ = Exp(x@)  y@ = MatMul(a@, w@) }",
         "Exp+MatMul", "Exp MatMul"},
    Case{"operand:", "(float[3] x@, float[9,3] w@) => (y@) { a@ = Exp(x@)  y@ = Mul(a@, w@) }", "Exp Mul",
         "Exp+Mul"},
    Case{"concat:", R"((float[2,3] x@, float[3,4] w@) => (y@) {
           a@ = MatMul(x@, w@)  b@ = Exp(x@)  y@ = Concat<axis=1>(a@, b@) })",
         "MatMul Exp Concat", "MatMul Exp+Concat"},
    Case{"chain:", kTwoConvolutions, "Transpose+Conv+Relu Conv Transpose",
         "Transpose+Conv+Relu+Conv Transpose"},
    Case{"chain:", R"((float[1,8,6,6] x@, float[8,8,3,3] w@) => (y@) {
           a@ = Conv(x@, w@)  y@ = MaxPool<kernel_shape=[2,2], strides=[2,2]>(a@) })",
         "Transpose+Conv+MaxPool Transpose", "Transpose+Conv MaxPool Transpose"},
    Case{"layout:", "(float[1,4,5,5] x@, float[4,4,3,3] w@) => (y@) { a@ = Conv(x@, w@)  y@ = Relu(a@) }",
         "Transpose+Conv+Relu Transpose", "Conv+Relu"},
    Case{"layout:", "(float[1,4,6,6] x@) => (y@) { y@ = MaxPool<kernel_shape=[2,2]>(x@) }", "MaxPool",
         "Transpose+MaxPool Transpose"},
    Case{"taps:", "(float[1,1,6] x@, float[1,1,3] w@) => (y@) { y@ = ConvTranspose<strides=[2]>(x@, w@) }",
         "Reshape Conv OverlapAdd Reshape", "Reshape ConvTranspose Reshape"},
    Case{"gate:", R"((float[5,4] x@, float[4,6] wg@, float[4,6] wu@) => (y@) {
           g@ = MatMul(x@, wg@)  s@ = Sigmoid(g@)  u@ = MatMul(x@, wu@)  y@ = Mul(s@, u@) })",
         "MatMul+MatMul+Sigmoid+Mul", "MatMul MatMul+Sigmoid+Mul"},
    Case{"results:", R"((float[5,4] x@, float[5,4] z@, float[4] wn@, float[4,4] w@) => (y@) {
           s@ = Add(x@, z@)  n@ = LayerNormalization(s@, wn@)  p@ = MatMul(n@, w@)  y@ = Add(p@, s@) })",
         "Add+LayerNormalization+Stack Part Part MatMul+Add", "Add LayerNormalization MatMul+Add"},
    Case{"products:", R"((float[5,4] x@, float[4,4] wq@, float[4,4] wk@, float[4,4] wv@) => (y@) {
           q@ = MatMul(x@, wq@)  k@ = MatMul(x@, wk@)  v@ = MatMul(x@, wv@)  t@ = Transpose(k@)
           s@ = MatMul(q@, t@)  p@ = Softmax(s@)  y@ = MatMul(p@, v@) })",
         "MatMul FusedAttention", "MatMul MatMul MatMul FusedAttention"},
};

Graph graphOf(const QString& text, const char* suffix = "") {
  return importText(QString(text).replace('@', suffix).toStdString());
}

std::vector<GraphChoice> choicesOf(const std::vector<PassStep>& steps, std::string_view kind = {}) {
  std::vector<GraphChoice> choices;
  for (const PassStep& step : steps) {
    std::ranges::copy_if(step.choices, std::back_inserter(choices),
                         [&](const GraphChoice& choice) { return choice.site.name.starts_with(kind); });
  }
  return choices;
}

std::vector<std::string> namesOf(const std::vector<GraphChoice>& choices) {
  std::vector<std::string> names;
  std::ranges::transform(choices, std::back_inserter(names),
                         [](const GraphChoice& choice) { return choice.site.name; });
  return names;
}

}  // namespace

class ChoicesTest : public QObject {
  Q_OBJECT

  static void addCases() {
    QTest::addColumn<size_t>("position");
    for (size_t position = 0; position < kCases.size(); ++position) {
      QTest::addRow("%s %s", kCases[position].kind, kCases[position].byDefault) << position;
    }
  }

 private slots:
  void anOverrideChangesTheGraphButNotItsResults_data() { addCases(); }

  void anOverrideChangesTheGraphButNotItsResults() {
    QFETCH(size_t, position);
    const Case& example = kCases[position];
    const std::vector<PassStep> usual = runPipeline(graphOf(example.text));
    QCOMPARE(operatorsOf(usual.back().graph).c_str(), example.byDefault);
    const GraphChoice asked = choicesOf(usual, example.kind).at(0);
    QCOMPARE(asked.answer, asked.byDefault);

    // The answer is carried over to a model with other weights and names.
    const std::vector<PassStep> steps = runPipeline(graphOf(example.text, "_retrained"),
                                                    {.choices = {{asked.site.name, otherAnswer(asked)}}});
    QCOMPARE(operatorsOf(steps.back().graph).c_str(), example.overridden);
    QCOMPARE(numberFault(steps.front().graph, steps.back().graph).c_str(), "");
    const GraphChoice answered = choicesOf(steps, asked.site.name).at(0);
    QCOMPARE(answered.answer, otherAnswer(asked));
    QCOMPARE(answered.byDefault, asked.byDefault);
  }

  void namesSurviveOtherWeightsNamesAndIds_data() { addCases(); }

  void namesSurviveOtherWeightsNamesAndIds() {
    QFETCH(size_t, position);
    const QString text = kCases[position].text;
    // One more input shifts every id.
    const Graph other = graphOf("(float[m] unused, " + text.mid(1), "_retrained");
    QCOMPARE(namesOf(choicesOf(runPipeline(other))), namesOf(choicesOf(runPipeline(graphOf(text)))));
  }

  void aNameIgnoresWhichSymbolsAreOpen() {
    const auto namesWith = [](const char* inputs) {
      return namesOf(choicesOf(runPipeline(
          importText(fmt::format("({}, float[3,4] w) => (y) {{ a = MatMul(x, w)  y = Relu(a) }}", inputs)))));
    };
    QCOMPARE(namesWith("float[rows,3] x").size(), 1U);
    QCOMPARE(namesWith("float[m] unused, float[batch,3] x"), namesWith("float[rows,3] x"));
  }

  void aNameFollowsShapesButNoTrainedNumber() {
    const auto nameWith = [](int columns, double bound) {
      const Graph graph =
          importText(fmt::format("(float[2,3] x, float[3,{}] w) => (y) <float high = {{{}}}> {{ a = "
                                 "MatMul(x, w)  y = Clip(a, , high) }}",
                                 columns, bound));
      return choicesOf(runPipeline(graph), "tail:MatMul+Clip:").at(0).site.name;
    };
    QCOMPARE(nameWith(4, 5.5), nameWith(4, 2.25));
    QVERIFY(nameWith(4, 5.5) != nameWith(5, 5.5));
  }

  void aSiteNamesNodesOfThePassesInput() {
    for (const Case& example : kCases) {
      const std::vector<PassStep> steps = runPipeline(graphOf(example.text));
      for (size_t i = 1; i < steps.size(); ++i) {
        for (const GraphChoice& choice : steps[i].choices) {
          QVERIFY(
              std::ranges::all_of(choice.site.nodes, std::bind_front(&Graph::contains, &steps[i - 1].graph)));
        }
      }
    }
  }

  void aSiteMayDependOnAnEarlierAnswer() {
    const Graph graph = graphOf(kTwoConvolutions);
    const std::vector<std::string> usual = namesOf(choicesOf(runPipeline(graph), "layout:"));
    const std::vector<std::string> names =
        namesOf(choicesOf(runPipeline(graph, {.choices = {{usual.at(0), "channels-first"}}}), "layout:"));
    QCOMPARE(names.at(0), usual.at(0));
    QVERIFY(names.at(1) != usual.at(1));
  }

  void anAnswerThatIsNotOfferedLeavesTheDefault() {
    const Graph graph = graphOf(kCases[0].text);
    const std::string site = choicesOf(runPipeline(graph), "tail:").at(0).site.name;
    QCOMPARE(choicesOf(runPipeline(graph, {.choices = {{site, "sideways"}}}), site).at(0).answer.c_str(),
             "fused");
  }

  void onlyWhatTheSchedulerCanChainIsOffered() {
    const Graph graph = graphOf(kTwoConvolutions);
    const std::string site = choicesOf(runPipeline(graph), "chain:").at(0).site.name;
    const Graph chained = runPipeline(graph, {.choices = {{site, "chained"}}}).back().graph;
    QCOMPARE(linksOf(*firstNode(chained, kKernelOp).call().kernel).size(), 2U);
    for (const char* text : {"(float[1,8,h,6] x, float[8,8,1,1] w) => (y) { a = Conv(x, w)  y = Conv(a, w) }",
                             "(float[2,3] x, float[3,3] w) => (y) { a = MatMul(x, w)  y = MatMul(a, w) }"}) {
      QVERIFY2(choicesOf(runPipeline(importText(text)), "chain:").empty(), text);
    }
  }

  void subgraphsHaveSitesToo() {
    const Graph graph = importText(R"((bool c, float[2,3] x, float[3,4] w) => (y) {
        y = If(c) <then_branch = t () => (float[2,4] r) { a = MatMul(x, w)  r = Relu(a) },
                   else_branch = e () => (float[2,4] s) { s = MatMul(x, w) }> })");
    const std::string site = choicesOf(runPipeline(graph), "tail:").at(0).site.name;
    const Graph apart = runPipeline(graph, {.choices = {{site, "apart"}}}).back().graph;
    QCOMPARE(operatorsOf(*firstNode(apart, kIfOp).subgraphs()[0]).c_str(), "MatMul Relu");
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::ChoicesTest)
#include "choices_test.moc"
