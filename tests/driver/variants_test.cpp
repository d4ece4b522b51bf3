#include <fmt/format.h>

#include <QTest>
#include <algorithm>
#include <array>

#include "codegen/targets.h"
#include "common/text_model.h"
#include "driver/compile/compile.h"
#include "driver/compile/task_sketches.h"
#include "driver/inspect/listing.h"
#include "driver/inspect/profile.h"
#include "driver/model/kernel_key.h"
#include "driver/run/library.h"
#include "driver/verify/verify.h"
#include "kernel/text.h"
#include "loops/traverse.h"
#include "lower/lower.h"
#include "schedule/steps/fuse.h"
#include "schedule/steps/split.h"
#include "store/run_log.h"
#include "support/files.h"

using namespace hone;

namespace {

constexpr int64_t kDepth = 256;
constexpr int64_t kFewRows = 4;

// Both read the weights in blocks of eight columns. They add in different orders, so their last bits differ.
const std::string kPacked = "schedule 1\npack w0 1/8 0 1\n";
const std::string kInLanes = kPacked + "rfactor matmul k 4\n";
const std::string kPackedOtherwise = "schedule 1\npack w0 1/16 0 1\n";

// Its ring holds one row, which cannot be shown to be enough unless the count of images is known.
const char* const kWindows = R"(kernel 3
estimate $0: 1
input a: f32[$0, 9]
twice[n: $0, y: 9] = a[n, y] * 2.0
out[n: $0, y: 8] = twice[n, y] + twice[n, y + 1])";
const char* const kFoldedForOneImage = R"(schedule 1
reorder out y n
compute_at twice out y
fold_storage twice y
)";

const char* const kLayer =
    "(float[batch,rows,200] x, float[200,300] w) => (float[batch,rows,300] y) { y = MatMul(x, w) }";

const ChosenSchedule& pickedAt(const std::vector<ChosenSchedule>& variants, const SymbolValues& sizes) {
  return *std::find_if(variants.begin(), variants.end() - 1,
                       [&](const ChosenSchedule& chosen) { return chosen.variant.admits(sizes); });
}

// The product of the innermost tiles along the result's axes other than its last.
int64_t rowsInTile(const Schedule& schedule) {
  int64_t rows = 1;
  for (const Step& step : schedule.steps) {
    const auto* split = step.as<SplitStep>();
    rows *= split != nullptr && split->axis != "j" && split->axis != "k" ? split->sizes.back() : 1;
  }
  return rows;
}

bool haveEqualBits(const Tensor& a, const Tensor& b) { return std::ranges::equal(a.bytes(), b.bytes()); }

}  // namespace

class VariantsTest : public QObject {
  Q_OBJECT

  TemporaryFolder folder_;
  int databases_ = 0;

  Model modelOf(const std::string& text, const InputShapes& typical = {}) const {
    writeFile(folder_.path() / "model.onnx", testing::modelBytes(text));
    return openModel(folder_.path() / "model.onnx", {}, {}, {.typicalShapes = typical});
  }

  // With its typical variant alone.
  Model product() const {
    Model model = modelOf(
        fmt::format("(float[rows,{0}] x, float[{0},64] w) => (float[rows,64] y) {{ y = MatMul(x, w) }}",
                    kDepth),
        {{"x", {32, kDepth}}});
    model.tasks = tasksOf(model.finalGraph());
    return model;
  }

  static Model withVariantForFewRows(Model model) {
    std::vector<Variant>& variants = model.tasks.at(0).variants;
    variants.insert(
        variants.begin(),
        {lessEqual(symbolsOf(*model.tasks[0].general).at(0), kFewRows), {{"$0", 1}}, VariantKind::Sample});
    return model;
  }

  static std::vector<ChosenSchedule> variantsOfFirstTask(const Model& model) {
    return chooseVariants(model, {.target = resolveTarget("x86-64-v3")}).at(0);
  }

  // With a record for each variant of the first task, at its own sizes.
  CompileOptions tunedTo(const Model& model, const std::vector<std::string>& schedules) {
    const CompileOptions options{.target = resolveTarget("host"),
                                 .tuningRecords = folder_.path() / fmt::format("{}.db", ++databases_),
                                 .threads = 1};
    RunLog log(options.tuningRecords, {.target = options.target.name()});
    const Task& task = model.tasks.at(0);
    for (size_t i = 0; i < schedules.size(); ++i) {
      log.addTrial({.task = log.addTask(bindSymbols(task.kernelOf(task.variants.at(i))), task.name, 1),
                    .schedule = schedules[i],
                    .seconds = 1,
                    .relativeTime = 0.5});
    }
    return options;
  }

 private slots:
  void oneQueryIsPlannedForManyKeysAfterAnEmptyCache() {
    const Kernel kernel = parseKernel(R"(kernel 3
estimate $0: 60
estimate $1: 1
input q: f32[$0, 64]
input k: f32[$0 + $1, 64]
scores[i: $0, j: $0 + $1] = sum(c: 64) q[i, c] * k[j, c]
out[i: $0, c: 64] = sum(j: $0 + $1) scores[i, j] * k[j, c])");
    const std::vector<Variant> variants = variantsOf(kernel, {});
    const auto isForOne = [](const Variant& variant) { return variant.sizes.at("$0") == 1; };
    QVERIFY(std::ranges::any_of(variants, isForOne));
    QVERIFY(std::ranges::find_if(variants, isForOne)->sizes.at("$1") >= 1000);
  }

  void eachSizeRunsTheVariantThatItsGuardPicks() {
    const Model single = product();
    QCOMPARE(single.tasks.at(0).variants.size(), 1U);
    const Model model = withVariantForFewRows(single);
    Library both = loadCompiled(model, tunedTo(model, {kInLanes, kPacked}));
    Library forFew = loadCompiled(single, tunedTo(single, {kInLanes}));
    Library forMany = loadCompiled(single, tunedTo(single, {kPacked}));
    for (const int64_t rows : {kFewRows + 1, kFewRows, int64_t{1}, int64_t{70}, int64_t{2}}) {
      const std::array inputs{Tensor::random({DType::Float32, {rows, kDepth}}, rows)};
      const Tensor result = both.run(inputs).at(0);
      QCOMPARE(haveEqualBits(result, forFew.run(inputs).at(0)), rows <= kFewRows);
      QCOMPARE(haveEqualBits(result, forMany.run(inputs).at(0)), rows > kFewRows);
      QVERIFY(verifyLibrary(both, inputs, {}, &model, {}).agrees());
      QCOMPARE(profileLibrary(both, inputs, 1).tasks.at(0).uses, 1);
    }
    QCOMPARE(both.run(std::array{Tensor({DType::Float32, {0, kDepth}})}).at(0).type().elementCount(), 0);
  }

  void eachVariantIsScheduledForItsOwnSizes() {
    const Model model = withVariantForFewRows(product());
    const Target target = resolveTarget("x86-64-v3");
    const std::vector<ChosenSchedule> variants = chooseVariants(model, {.target = target}).at(0);
    QCOMPARE(variants.size(), 2U);
    QCOMPARE(variants[0].variant.sizes.at("$0"), 1);
    QCOMPARE(variants[1].variant.sizes.at("$0"), 32);
    QVERIFY(variants[0].schedule != variants[1].schedule);
    QVERIFY(variants[1].schedule == defaultScheduleOf(model.tasks[0], target));
  }

  void noTypicalSizeLeavesAnotherSizeWithoutItsKindOfTile() {
    for (const int64_t typical : {1, 3, 40, 3000}) {
      const Model model = modelOf(kLayer, {{"x", {1, typical, 200}}});
      const std::vector<ChosenSchedule> variants = variantsOfFirstTask(model);
      QCOMPARE(rowsInTile(pickedAt(variants, {{"$0", 1}, {"$1", 1}}).schedule), 1);
      QVERIFY(rowsInTile(pickedAt(variants, {{"$0", 1}, {"$1", 500}}).schedule) >= 4);
      // A batch of single rows is many rows too.
      const Schedule& forBatch = pickedAt(variants, {{"$0", 64}, {"$1", 1}}).schedule;
      QVERIFY(rowsInTile(forBatch) >= 4);
      QVERIFY(std::ranges::any_of(forBatch.steps, [](const Step& step) { return step.is<FuseStep>(); }));
      QVERIFY(variants.size() <= 5);
    }
  }

  void addedVariantsAreRightAndHoldTheWeightsOnce() {
    const Model model = modelOf(kLayer, {{"x", {1, 1, 200}}});
    const CompileReport report =
        compile(model, {.target = resolveTarget("host")}, folder_.path() / "layer.so");
    QVERIFY(report.variants >= 3);
    QCOMPARE(report.preparedBytes, 0);
    Library library = loadCompiled(model, {.target = resolveTarget("host")});
    for (const auto& [batch, rows] :
         {std::pair(1, 1), {1, 2}, {1, 7}, {1, 37}, {5, 1}, {3, 11}, {0, 4}, {2, 0}}) {
      const std::array inputs{Tensor::random({DType::Float32, {batch, rows, 200}}, rows)};
      QVERIFY(verifyLibrary(library, inputs, {}, &model, {}).agrees());
    }
  }

  void aVariantIsAddedOnlyWhereTheSchedulesDiffer() {
    const std::string relu = "(float[rows,512] x) => (float[rows,512] y) { y = Relu(x) }";
    QCOMPARE(variantsOfFirstTask(modelOf(relu, {{"x", {300, 512}}})).size(), 1U);
    // One row is not worth threads, and many are.
    QCOMPARE(variantsOfFirstTask(modelOf(relu)).size(), 2U);
    QCOMPARE(modelOf("(float[9,512] x) => (float[9,512] y) { y = Relu(x) }").tasks.at(0).variants.size(), 1U);
  }

  void aSampleAddsAVariantAndTakesNoneAway() {
    const Model model = modelOf(kLayer);
    std::vector<Task> tasks = model.tasks;
    const SymbolValues sample{{"$0", 1}, {"$1", 200}};
    addVariants(tasks, model.finalGraph(), std::array{sample});
    const std::vector<Variant>& variants = tasks.at(0).variants;
    QCOMPARE(variants.size(), model.tasks[0].variants.size() + 1);
    QVERIFY(std::ranges::find_if(variants, [&](const Variant& v) { return v.admits(sample); })->sizes ==
            sample);
  }

  void scratchDoesNotOutgrowTheResult() {
    const Model model = modelOf(R"((float[m,64] x, float[n,64] y) => (float[m,n] z) {
                                     t = Transpose(y)
                                     z = MatMul(x, t) })");
    const std::vector<ChosenSchedule> variants = variantsOfFirstTask(model);
    for (const auto& [rows, columns] : {std::pair(4000, 4000), {1, 1000000}, {1000000, 1}}) {
      const SymbolValues sizes{{"$0", rows}, {"$1", columns}};
      int64_t bytes = 0;
      forEachStatement(pickedAt(variants, sizes).lowered->program.body, [&](const Stmt& statement) {
        if (statement->kind == StmtKind::Allocate) {
          bytes += TensorType{statement->type.dtype, bindSymbols(statement->type.shape, sizes)}.byteCount();
        }
      });
      QVERIFY2(bytes < int64_t{rows} * columns, qPrintable(QString::number(bytes)));
    }
  }

  void aUsersScheduleIsForOneVariant() {
    const Model model = withVariantForFewRows(product());
    const Task& task = model.tasks[0];
    const auto sourcesWith = [&](const std::string& key) {
      const auto variants =
          chooseVariants(model, {.target = resolveTarget("host"), .schedules = {{key, {}}}}).at(0);
      return std::pair(variants.at(0).source, variants.at(1).source);
    };
    using enum ScheduleSource;
    QVERIFY(sourcesWith(keyOf(task, task.variants[0])) == std::pair(User, NoRecord));
    QVERIFY(sourcesWith(keyOf(task)) == std::pair(NoRecord, User));
    QVERIFY(sourcesWith(task.name) == std::pair(NoRecord, User));
  }

  void variantsShareEqualWeights() {
    const Model model = withVariantForFewRows(product());
    const auto bytesWith = [&](const std::string& forFew) {
      const CompileReport report =
          compile(model, tunedTo(model, {forFew, kPacked}), folder_.path() / "product.so");
      return report.libraryBytes + report.preparedBytes;
    };
    constexpr int64_t kWeightBytes = kDepth * 64 * sizeof(float);
    QVERIFY(bytesWith(kPackedOtherwise) - bytesWith(kInLanes) > kWeightBytes / 2);
  }

  void aRecordThatHoldsOnlyAtItsOwnSizeIsNotCountedAsTuned() {
    writeFile(folder_.path() / "windows.hk", kWindows);
    const Model model = openModel(folder_.path() / "windows.hk");
    const Schedule folded = parseSchedule(kFoldedForOneImage);
    lower(*model.tasks[0].kernel, folded);
    QVERIFY_THROWS_EXCEPTION(UserError, lower(*model.tasks[0].general, folded));

    const CompileReport report =
        compile(model, tunedTo(model, {kFoldedForOneImage}), folder_.path() / "windows.so");
    QCOMPARE(report.tunedKernels, 0);
    QCOMPARE(report.schedules.at(0).passedOver.at(0).reason, PassedOver::Reason::NoLongerLowers);
  }

  void aDefaultScheduleSaysWhichStepsItLeavesOut() {
    const auto defaultFrom = [](const std::vector<std::string>& guesses) {
      std::vector<Sketch> sketches;
      for (const std::string& text : guesses) {
        sketches.push_back({.instantiate = [text](const Decisions&) { return parseSchedule(text); }});
      }
      return toText(withGeneralDefault(sketches, parseKernel(kWindows)).at(0).instantiate({}));
    };
    const std::string illegal = "schedule 1\nvectorize out n\n";
    QCOMPARE(defaultFrom({kFoldedForOneImage}).c_str(),
             "schedule 1\nreorder out y n\ncompute_at twice out y\n");
    QCOMPARE(defaultFrom({illegal, "schedule 1\ninline twice\n"}).c_str(), "schedule 1\ninline twice\n");
    QCOMPARE(defaultFrom({illegal}).c_str(), "schedule 1\n");
  }

  void listingsShowTheCodeForEverySize() {
    const Model model = product();
    const Target target = resolveTarget("host");
    const Kernel& kernel = *model.tasks[0].general;
    const Schedule schedule = defaultScheduleOf(model.tasks[0], target);
    const KernelListing listing = listKernel(kernel, schedule, target);
    QVERIFY(listing.loweredLoops.find("$0") != std::string::npos);
    QCOMPARE(traceCode(traceLoops(kernel, schedule, target), target).assembly.text, listing.assembly);
    QCOMPARE(std::ssize(traceKernel(kernel).originOfLine), std::ranges::count(listing.kernel, '\n'));
  }
};

QTEST_GUILESS_MAIN(VariantsTest)
#include "variants_test.moc"
