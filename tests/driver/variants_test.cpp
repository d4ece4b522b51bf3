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
#include "lower/lower.h"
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

bool haveEqualBits(const Tensor& a, const Tensor& b) { return std::ranges::equal(a.bytes(), b.bytes()); }

}  // namespace

class VariantsTest : public QObject {
  Q_OBJECT

  TemporaryFolder folder_;
  int databases_ = 0;

  Model product() const {
    writeFile(
        folder_.path() / "product.onnx",
        testing::modelBytes(fmt::format(
            "(float[rows,{0}] x, float[{0},64] w) => (float[rows,64] y) {{ y = MatMul(x, w) }}", kDepth)));
    return openModel(folder_.path() / "product.onnx", {}, {}, {.typicalShapes = {{"x", {32, kDepth}}}});
  }

  static Model withVariantForFewRows(Model model) {
    std::vector<Variant>& variants = model.tasks.at(0).variants;
    variants.insert(variants.begin(),
                    {lessEqual(symbolsOf(*model.tasks[0].general).at(0), kFewRows), {{"$0", 1}}});
    return model;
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
