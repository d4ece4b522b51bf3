#include "driver/tune/graph_search.h"

#include <QTest>
#include <algorithm>

#include "codegen/targets.h"
#include "common/text_model.h"
#include "driver/compile/compile_cache.h"
#include "driver/compile/recorded_choices.h"
#include "driver/run/run_inputs.h"
#include "support/files.h"

namespace hone::testing {
namespace {

constexpr const char* kThreeLayers =
    R"((float[8,16] x, float[16,24] wa, float[24,32] wb, float[32,40] wc) => (y) {
  a = MatMul(x, wa)  b = Relu(a)  c = MatMul(b, wb)  d = MatMul(c, wc)  y = Tanh(d) })";
// With its taps whole, this has one filter and so fills no vector.
constexpr const char* kSynthesis =
    "(float[1,128,200] x, float[128,1,128] w) => (y) { y = ConvTranspose<strides=[32]>(x, w) }";

std::vector<ModelChoice> sitesOf(const Model& model, std::string_view start) {
  std::vector<ModelChoice> choices = choicesOf(model);
  std::erase_if(choices, [&](const ModelChoice& choice) { return !choice.site.name.starts_with(start); });
  return choices;
}

Change changeAt(const ModelChoice& choice) { return {choice.site.name, choice.site.origins}; }

}  // namespace

class GraphSearchTest : public QObject {
  Q_OBJECT

  const TemporaryFolder folder_;
  const Target host_ = resolveTarget("host");
  std::vector<ChoiceTrialRow> trials_;

  Model modelOf(const char* text, const ChoiceOverrides& own = {}) const {
    writeFile(folder_.path() / "model.onnx", modelBytes(text));
    return openModel(folder_.path() / "model.onnx", {}, {}, {.choices = own});
  }

  ChoiceOverrides searchedFrom(const Model& start, double deadline = INFINITY) {
    TimingWatch watch(1);
    ModelBench bench(withRecordedChoices(start, {}), host_, 1, watch, {});
    Budget budget;
    trials_.clear();
    const auto keep = [&](std::span<const ChoiceTrialRow> heat) {
      trials_.insert(trials_.end(), heat.begin(), heat.end());
    };
    return changedAnswersOf(searchGraph(bench.build(start), {bench, budget, deadline, {}, keep})->model);
  }

 private slots:
  void otherAnswersGiveWhatOpeningWithThemDoes() {
    const Model plain = modelOf(kThreeLayers);
    const ChoiceOverrides apart{{sitesOf(plain, "tail:")[1].site.name, "apart"}};
    const Model changed = withRecordedChoices(plain, apart);
    QCOMPARE(toText(changed.finalGraph()), toText(modelOf(kThreeLayers, apart).finalGraph()));
    QCOMPARE(changed.tasks.size(), 4U);
    QVERIFY(changedAnswersOf(changed) == apart);
    QCOMPARE(toText(withRecordedChoices(changed, {}).finalGraph()), toText(plain.finalGraph()));
  }

  void eachChangeHasItsOwnRegion() {
    const Model plain = modelOf(kThreeLayers);
    const std::vector<ModelChoice> tails = sitesOf(plain, "tail:");
    // The activation would otherwise join the next product.
    ChoiceOverrides answers{{tails[0].site.name, "apart"}, {tails[1].site.name, "apart"}};
    const std::vector changes{changeAt(tails[0]), changeAt(tails[1])};
    const Model moved = withRecordedChoices(plain, answers);
    const Regions spread = regionsOf(callsOf(plain, {}), callsOf(moved, {}), changes);
    QCOMPARE(spread.changed.size(), 2U);
    QCOMPARE(spread.changed[0].calls[0], (std::vector<size_t>{0, 1}));

    answers[sitesOf(moved, "operand:Relu")[0].site.name] = "stored";
    const Model rival = withRecordedChoices(plain, answers);
    const Regions regions = regionsOf(callsOf(plain, {}), callsOf(rival, {}), changes);
    QCOMPARE(regions.changed.size(), 2U);
    const auto& [first, second] = std::tie(regions.changed[0], regions.changed[1]);
    QVERIFY((first.calls == std::array<std::vector<size_t>, 2>{{{0}, {0, 1}}}));
    QVERIFY((first.followers == std::array<std::vector<size_t>, 2>{{{1}, {2}}}));
    QVERIFY((second.calls == std::array<std::vector<size_t>, 2>{{{2}, {3, 4}}}));
    QCOMPARE(second.changes, std::vector<size_t>{1});
    QVERIFY(regions.same.empty());
  }

  void neighboursDoNotChangeInOneHeat() {
    const Model model = modelOf(kThreeLayers);
    const std::vector<ModelCall> calls = callsOf(model, {});
    std::vector<Change> changes;
    std::ranges::transform(calls, std::back_inserter(changes),
                           [](const ModelCall& call) { return Change{call.task->name, call.origins}; });
    changes.push_back(changes[0]);
    QCOMPARE(independentAmong(changes, calls, Spacing::Adjacent).size(), 3U);
    const std::vector<Change> spaced = independentAmong(changes, calls, Spacing::WithFollowers);
    QCOMPARE(spaced.size(), 2U);
    QCOMPARE(spaced[1].name, changes[2].name);
  }

  // The same loops write with other strides where their Concat is joined in place.
  void aCacheGivesTheLibrariesThatCompilingAfreshDoes() {
    const Model plain = modelOf(R"((float[5,8] x, float[8,16] wa, float[8,16] wb) => (y) {
      a = MatMul(x, wa)  b = MatMul(x, wb)  y = Concat<axis=1>(a, b) })");
    const Model fused = withRecordedChoices(plain, {{sitesOf(plain, "concat:")[0].site.name, "fused"}});
    const CompileOptions options{.target = host_, .threads = 1, .cache = std::make_shared<CompileCache>()};
    Library afresh = loadCompiled(plain, {.target = host_, .threads = 1});
    const std::vector<Tensor> inputs = randomInputs(afresh.inputs());
    for (const Model* model : {&plain, &fused}) {
      Library cached = loadCompiled(*model, options);
      QCOMPARE(relativeError(cached.run(inputs)[0], afresh.run(inputs)[0]), 0.0);
    }
    const size_t generated = options.cache->code().kernels.size();
    loadCompiled(plain, options);
    QCOMPARE(options.cache->code().kernels.size(), generated);
  }

  void aSlowAnswerIsReplacedUnlessItIsTheUsers() {
    const Model plain = modelOf(kSynthesis);
    const std::string site = sitesOf(plain, "taps:")[0].site.name;
    const ChoiceOverrides slow{{site, "whole"}};
    QVERIFY(!searchedFrom(withRecordedChoices(plain, slow)).contains(site));
    const ChoiceTrialRow trial = *std::ranges::find(trials_, site, &ChoiceTrialRow::site);
    QVERIFY(trial.won && trial.answer == "split" && trial.other == "whole" &&
            trial.seconds < trial.otherSeconds);

    QCOMPARE(searchedFrom(modelOf(kSynthesis, slow)).at(site), "whole");
    QCOMPARE(std::ranges::count(trials_, site, &ChoiceTrialRow::site), 0);
  }

  void anInheritedAnswerThatLosesIsWithdrawn() {
    const Model plain = modelOf(kSynthesis);
    const std::string site = sitesOf(plain, "taps:")[0].site.name;
    QVERIFY(!searchedFrom(withRecordedChoices(plain, {{site, "whole"}}), 0).contains(site));
    QCOMPARE(std::ranges::count(trials_, site, &ChoiceTrialRow::site), 1);
    QCOMPARE(std::ranges::find(trials_, site, &ChoiceTrialRow::site)->kept(), "split");
  }

  // A site's default may depend on other answers, so a loss must not fix the answer that it then had.
  void onlyWinnersOverrideTheDefaults() {
    ChoiceOverrides answers;
    noteOutcome({.site = "a", .answer = "fused", .other = "in-place"}, answers);
    noteOutcome({.site = "b", .answer = "apart", .other = "fused", .won = true}, answers);
    QVERIFY((answers == ChoiceOverrides{{"b", "apart"}}));
    noteOutcome({.site = "b", .answer = "apart", .other = "fused"}, answers);
    QVERIFY(answers.empty());
  }

  void aDisturbedTimingIsTakenOnceMore() {
    TimingWatch watch(1);
    int runs = 0;
    watch.run([&] { return ++runs < 0; });
    QCOMPARE(runs, 1);
    for (int timing = 0; timing < 5; ++timing) {
      watch.run([&] { return ++runs > 0; });
    }
    QCOMPARE(runs, 11);
    QCOMPARE(watch.disturbed(), 5);
    QVERIFY(watch.isBusyNow());
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::GraphSearchTest)
#include "graph_search_test.moc"
